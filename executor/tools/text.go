package tools

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"unicode/utf8"

	"github.com/org/fathom-bench/executor"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decodeText converts data to UTF-8 with decoder, or as its byte order mark specifies.
func decodeText(data []byte, decoder transform.Transformer) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(decoder), data) // decoders replace invalid input and never fail
	return text
}

// decodeBOM converts data to UTF-8 if it starts with a byte order mark, and otherwise returns it
// unchanged.
func decodeBOM(data []byte) []byte {
	// transform.Bytes always copies, which makes grep about 35% slower and extract_json 20%.
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data
	}
	return decodeText(data, transform.Nop)
}

// decodeHTML converts the document to UTF-8 from the encoding that the HTML standard selects.
func (d document) decodeHTML() []byte {
	encoding, _, _ := charset.DetermineEncoding(d.data, d.contentType)
	return decodeText(d.data, encoding.NewDecoder())
}

// decodeDeclaredCharset converts the document to UTF-8. The encoding is that of the byte order mark,
// the Content-Type header or documentLabel, in order of precedence, and UTF-8 by default.
func (d document) decodeDeclaredCharset(documentLabel string) ([]byte, error) {
	_, parameters, _ := mime.ParseMediaType(d.contentType) // a file has no content type
	label := cmp.Or(parameters["charset"], documentLabel, "utf-8")
	switch encoding, name := charset.Lookup(label); name {
	case "":
		return nil, d.newMalformedError(fmt.Errorf("unknown encoding %q; convert it to UTF-8", label))
	case "utf-8":
		return decodeBOM(d.data), nil // the UTF-8 decoder would hide invalid bytes from checkUTF8
	default:
		return decodeText(d.data, encoding.NewDecoder()), nil
	}
}

// normalizeText applies decodeBOM to data, and converts CR line endings to LF if the text has no
// LF.
func normalizeText(data []byte) []byte {
	text := decodeBOM(data)
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// checkUTF8 returns an error with name and the line number if text is not valid UTF-8.
func checkUTF8(name string, text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	number := 1
	for line := range bytes.Lines(text) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return executor.Errorf(Malformed, "%s: line %d is not UTF-8 text; convert it to UTF-8", name, number)
}

func isBinary(text []byte) bool { return bytes.IndexByte(text, 0) >= 0 }
