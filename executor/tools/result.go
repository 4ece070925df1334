package tools

import (
	"unicode/utf8"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
)

// Error codes that these tools add to those of package executor.
const (
	NoMatch   executor.Code = "no_match"    // a selector or old_string matched nothing
	Ambiguous executor.Code = "ambiguous"   // old_string matched more than once
	Stale     executor.Code = "stale"       // the file to edit is unread, or has changed since
	Malformed executor.Code = "malformed"   // the input is not in the format that the tool reads
	TooLarge  executor.Code = "too_large"   // the input exceeds a limit
	HTTPError executor.Code = "http_error"  // the HTTP status is not 2xx, or there were too many redirects
	ExitError executor.Code = "exit_status" // the command exited with a status other than 0
)

// buildJSONResult calls write to add members to a new JSON object, and returns the encoded object.
func (s *Set) buildJSONResult(write func(*jsonout.Object) error) (string, error) {
	buffer := s.acquireBuffer()
	defer s.releaseBuffer(buffer)
	result := jsonout.Object{Buffer: (*buffer)[:0]}
	result.BeginObject()
	err := write(&result)
	result.EndObject()
	if *buffer = result.Buffer; err != nil {
		return "", err
	}
	return string(result.Buffer), nil
}

// truncateChars returns at most count characters of text.
func truncateChars(text []byte, count int) []byte {
	if len(text) <= count {
		return text
	}
	end := 0
	for ; count > 0 && end < len(text); count-- {
		_, width := utf8.DecodeRune(text[end:])
		end += width
	}
	return text[:end]
}

// truncateBytes returns at most size bytes of text, without splitting a character.
func truncateBytes(text []byte, size int) []byte {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:max(size, 0)]
}
