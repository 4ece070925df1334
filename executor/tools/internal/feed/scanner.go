package feed

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// maxDepth is the maximum nesting depth of elements.
const maxDepth = 256

// A scanner is a pull parser for XML elements. After an error it returns no more elements.
type scanner struct {
	doc     []byte
	offset  int
	err     error
	scratch []byte // decoded text of the current item
	// collecting makes readChild append the character data that it consumes to scratch.
	collecting bool
	// Cached offsets of the next '&' and '\r'. Text that contains either must be decoded into
	// scratch.
	nextAmpersand, nextCarriageReturn int
	entities                          map[string][]byte
	expandedBytes                     int
}

// A tag is an element's start tag.
type tag struct {
	name, attributes []byte
	depth            int
	selfClosing      bool
}

func (s *scanner) setError(offset int, cause string) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", 1+bytes.Count(s.doc[:offset], []byte("\n")), cause)
	}
	s.offset = len(s.doc)
}

// readChild reads the start tag of parent's next child into element. If there is none, it consumes
// parent's end tag and returns false. A nil parent is the document.
func (s *scanner) readChild(parent, element *tag) bool {
	for parent == nil || !parent.selfClosing {
		rest := s.doc[s.offset:]
		if len(rest) == 0 || rest[0] != '<' {
			length := bytes.IndexByte(rest, '<')
			if length < 0 {
				if parent != nil {
					s.setError(len(s.doc), fmt.Sprintf("the document ends inside <%.40s>", parent.name))
				}
				return false
			}
			if s.collecting {
				s.appendDecoded(rest[:length], true)
			}
			if s.err != nil {
				return false
			}
			s.offset, rest = s.offset+length, rest[length:]
		}
		switch {
		case len(rest) == 1:
			s.setError(s.offset, "the document ends inside a tag")
		case rest[1] == '/':
			s.readEndTag(parent)
			return false
		case rest[1] == '!' || rest[1] == '?':
			s.readNonElement()
		default:
			return s.readStartTag(parent, element)
		}
	}
	return false
}

// nameDelimiters is a bit set of the bytes that end a name. All are below 64.
const nameDelimiters uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\r' | 1<<'/' | 1<<'>' | 1<<'<' | 1<<'=' | 1<<'"' | 1<<'\'' | 1<<'&'

func measureName(text []byte) int {
	for i, char := range text {
		if char < 64 && nameDelimiters>>char&1 != 0 {
			return i
		}
	}
	return len(text)
}

func (s *scanner) readStartTag(parent, element *tag) bool {
	rest := s.doc[s.offset+1:]
	nameEnd := measureName(rest)
	end := nameEnd
	if end == len(rest) || rest[end] != '>' {
		end += findTagEnd(rest[end:])
	}
	if element.depth = 1; parent != nil {
		element.depth += parent.depth
	}
	switch {
	case nameEnd == 0 || end < len(rest) && rest[end] != '>':
		s.setError(s.offset, `malformed tag; in text, write "<" as "&lt;"`)
	case end == len(rest):
		s.setError(s.offset, "the document ends inside a tag")
	case element.depth > maxDepth:
		s.setError(s.offset, fmt.Sprintf("nested deeper than the limit of %d", maxDepth))
	default:
		element.name, element.attributes, element.selfClosing = rest[:nameEnd], rest[nameEnd:end], rest[end-1] == '/'
		s.offset += end + len("<>")
		return true
	}
	return false
}

// findTagEnd returns the offset of the first angle bracket outside quotes, or len(text).
func findTagEnd(text []byte) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '>', '<':
			return i
		case '"', '\'':
			length := bytes.IndexByte(text[i+1:], text[i])
			if length < 0 {
				return len(text)
			}
			i += length + 1
		}
	}
	return len(text)
}

func (s *scanner) readEndTag(open *tag) {
	rest := s.doc[s.offset+len("</"):]
	if open != nil && hasNamePrefix(rest, open.name) {
		end := len(open.name)
		for end < len(rest) && isSpace(rest[end]) {
			end++
		}
		if end < len(rest) && rest[end] == '>' {
			s.offset += end + len("</>")
			return
		}
	}
	switch name := rest[:measureName(rest)]; {
	case bytes.IndexByte(rest, '>') < 0:
		s.setError(s.offset, "the document ends inside a tag")
	case open == nil:
		s.setError(s.offset, fmt.Sprintf("</%.40s> has no matching start tag", name))
	default:
		s.setError(s.offset, fmt.Sprintf("<%.40s> is closed by </%.40s>", open.name, name))
	}
}

// hasNamePrefix is equivalent to bytes.HasPrefix, with a fast path for names of up to 16 bytes.
func hasNamePrefix(text, name []byte) bool {
	if len(name) > 16 || len(text) < 16 || cap(name) < 16 {
		return bytes.HasPrefix(text, name)
	}
	difference := func(offset int) uint64 {
		return binary.LittleEndian.Uint64(text[offset:]) ^ binary.LittleEndian.Uint64(name[offset:16])
	}
	if len(name) <= 8 {
		return bits.TrailingZeros64(difference(0))/8 >= len(name)
	}
	return difference(0) == 0 && 8+bits.TrailingZeros64(difference(8))/8 >= len(name)
}

// readNonElement consumes a CDATA section, comment, processing instruction or declaration.
func (s *scanner) readNonElement() {
	switch rest := s.doc[s.offset:]; {
	case bytes.HasPrefix(rest, []byte("<![CDATA[")):
		if content := s.readDelimited("<![CDATA[", "]]>"); s.collecting {
			s.appendDecoded(content, false)
		}
	case bytes.HasPrefix(rest, []byte("<!--")):
		s.readDelimited("<!--", "-->")
	case rest[1] == '?':
		s.readDelimited("<?", "?>")
	default:
		// A DOCTYPE is consumed only up to its first nested declaration, which the next call
		// reads.
		end := 1 + findTagEnd(rest[1:])
		s.offset += end
		if declaration, ok := bytes.CutPrefix(rest[:end], []byte("<!ENTITY")); ok {
			s.declareEntity(declaration)
		}
	}
}

func (s *scanner) readDelimited(opener, closer string) []byte {
	content, _, closed := bytes.Cut(s.doc[s.offset+len(opener):], []byte(closer))
	if !closed {
		s.setError(s.offset, fmt.Sprintf("%s is never closed by %s", opener, closer))
		return nil
	}
	s.offset += len(opener) + len(content) + len(closer)
	return content
}

// skipElement consumes the content and end tag of element.
func (s *scanner) skipElement(element *tag) {
	var inner tag
	for s.readChild(element, &inner) {
		breaks := s.collecting && isBlockElement(inner.name)
		if breaks {
			s.scratch = append(s.scratch, ' ')
		}
		s.skipElement(&inner)
	}
}

// isBlockElement reports whether name is an XHTML element whose text is separated from the
// preceding text.
func isBlockElement(name []byte) bool {
	switch string(name[bytes.IndexByte(name, ':')+1:]) {
	case "p", "br", "div", "li", "td", "th", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6":
		return true
	}
	return false
}

func isSpace(char byte) bool { return char == ' ' || char == '\n' || char == '\t' || char == '\r' }
