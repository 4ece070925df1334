package feed

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"golang.org/x/net/html"
)

const (
	// maxExpansionBytes limits the total size of the expansions of entities declared in the
	// document.
	maxExpansionBytes = 1 << 20
	maxReferenceBytes = 64
)

// readText consumes the content and end tag of element, and returns its text, including that of
// descendants.
func (s *scanner) readText(element *tag) []byte {
	if element.selfClosing {
		return nil
	}
	start := s.offset
	end := s.findByte('<')
	if s.nextAmpersand < start {
		s.nextAmpersand = s.findByte('&')
	}
	if s.nextCarriageReturn < start {
		s.nextCarriageReturn = s.findByte('\r')
	}
	if end < min(s.nextAmpersand, s.nextCarriageReturn) && end+1 < len(s.doc) && s.doc[end+1] == '/' {
		s.offset = end
		s.readEndTag(element)
		return trimSpace(s.doc[start:end])
	}
	start, s.collecting = len(s.scratch), true
	s.skipElement(element)
	s.collecting = false
	return trimSpace(s.scratch[start:])
}

// findByte returns the offset of the next occurrence of char, or len(s.doc).
func (s *scanner) findByte(char byte) int {
	if length := bytes.IndexByte(s.doc[s.offset:], char); length >= 0 {
		return s.offset + length
	}
	return len(s.doc)
}

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// appendDecoded appends text to s.scratch with line endings normalized to LF. If references is
// set, it also expands character and entity references.
func (s *scanner) appendDecoded(text []byte, references bool) {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	for references && s.err == nil {
		plain := bytes.IndexByte(text, '&')
		if plain < 0 {
			break
		}
		s.scratch, text = append(s.scratch, text[:plain]...), text[plain+1:]
		if name, _, ok := bytes.Cut(text[:min(len(text), maxReferenceBytes)], []byte(";")); ok && s.expandReference(name) {
			text = text[len(name)+1:]
		} else {
			s.scratch = append(s.scratch, '&')
		}
	}
	s.scratch = append(s.scratch, text...)
}

// expandReference appends the value of &name; to s.scratch, and reports whether the reference is
// defined.
func (s *scanner) expandReference(name []byte) bool {
	char := rune(-1)
	switch string(name) {
	case "lt":
		char = '<'
	case "gt":
		char = '>'
	case "amp":
		char = '&'
	case "quot":
		char = '"'
	case "apos":
		char = '\''
	default:
		digits, numeric := bytes.CutPrefix(name, []byte("#"))
		if !numeric {
			return s.expandEntity(name)
		}
		base := 10
		if len(digits) > 0 && digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		if number, err := strconv.ParseUint(string(digits), base, 21); err == nil {
			char = rune(number)
		}
	}
	if char > 0 {
		s.scratch = utf8.AppendRune(s.scratch, char)
	}
	return char > 0
}

// expandEntity appends the value of the entity name, as declared in the document or else by HTML,
// and reports whether it is defined.
func (s *scanner) expandEntity(name []byte) bool {
	if value, declared := s.entities[string(name)]; declared {
		if s.expandedBytes += len(value); s.expandedBytes > maxExpansionBytes {
			s.setError(s.offset, fmt.Sprintf("entities expand to more than the limit of %d bytes", maxExpansionBytes))
		}
		s.scratch = append(s.scratch, value...)
		return true
	}
	// UnescapeString also expands a prefix, such as &copy in "&copyright;". Reject that case.
	value := html.UnescapeString("&" + string(name) + ";")
	if len(value) > 1 && value[len(value)-1] == ';' {
		return false
	}
	s.scratch = append(s.scratch, value...)
	return true
}

// declareEntity parses a declaration of the form ` name "value"`. External entities are never
// fetched, so references to them are not expanded.
func (s *scanner) declareEntity(declaration []byte) {
	declaration = trimSpace(declaration)
	name := declaration[:measureName(declaration)]
	if value, _, ok := cutQuoted(declaration[len(name):]); ok {
		if s.entities == nil {
			s.entities = map[string][]byte{}
		}
		start := len(s.scratch)
		s.appendDecoded(value, true)
		s.entities[string(name)], s.scratch = bytes.Clone(s.scratch[start:]), s.scratch[:start]
	}
}

// getAttribute returns the decoded value of the attribute name of element, or an empty slice.
func (s *scanner) getAttribute(element *tag, name string) []byte {
	start := len(s.scratch)
	s.appendDecoded(findRawAttribute(element.attributes, name), true)
	return trimSpace(s.scratch[start:])
}

func findRawAttribute(attributes []byte, targetName string) []byte {
	for {
		name, rest, _ := bytes.Cut(attributes, []byte("="))
		value, rest, ok := cutQuoted(rest)
		if !ok || string(trimSpace(name)) == targetName {
			return value
		}
		attributes = rest
	}
}

func cutQuoted(text []byte) (value, rest []byte, ok bool) {
	if text = trimSpace(text); len(text) == 0 || text[0] != '"' && text[0] != '\'' {
		return nil, nil, false
	}
	return bytes.Cut(text[1:], text[:1])
}

// ParseDeclaredEncoding returns the encoding label in the XML declaration of doc, or "".
func ParseDeclaredEncoding(doc []byte) string {
	_, declaration, _ := bytes.Cut(doc[:min(len(doc), 1024)], []byte("<?xml "))
	declaration, _, _ = bytes.Cut(declaration, []byte("?>"))
	label := findRawAttribute(declaration, "encoding")
	if bytes.HasPrefix(bytes.ToLower(label), []byte("utf-16")) {
		return "" // the label is wrong, because the declaration was just parsed as single-byte text
	}
	return string(label)
}
