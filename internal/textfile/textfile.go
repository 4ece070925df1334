// Package textfile decodes text input files, and limits their size.
package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns a reader of r's text in UTF-8, without a byte order mark. It yields at
// most limit+1 bytes, so that the caller can detect a file that exceeds limit.
func NewReader(r io.Reader, limit int64) io.Reader {
	return io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1)
}

// Read returns the whole output of [NewReader].
func Read(r io.Reader, limit int64) ([]byte, error) { return io.ReadAll(NewReader(r, limit)) }

// FindJSONErrorLine returns the line of data at which decoding it failed with err, or 0 if err has no offset.
func FindJSONErrorLine(data []byte, err error) int {
	var bytesRead int64 // includes the invalid byte
	if syntaxError, ok := errors.AsType[*json.SyntaxError](err); ok {
		bytesRead = syntaxError.Offset
	} else if typeError, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		bytesRead = typeError.Offset
	} else {
		return 0
	}
	return 1 + bytes.Count(data[:min(max(0, bytesRead-1), int64(len(data)))], []byte("\n"))
}
