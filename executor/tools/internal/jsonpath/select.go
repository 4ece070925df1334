package jsonpath

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"unicode/utf8"
)

// maxDepth is the maximum nesting depth of arrays and objects.
const maxDepth = 1000

// Select returns the values at the path as subslices of doc, in document order. doc must be UTF-8,
// and Select fails unless it is exactly one JSON value. If an object has duplicate keys, a named
// step selects the last and a wildcard selects all.
func (p Path) Select(doc []byte) ([][]byte, error) {
	s := selection{doc: doc}
	end := s.selectValue(skipSpace(doc, 0), p, 0)
	if end >= 0 {
		if end = skipSpace(doc, end); end == len(doc) {
			return s.found, nil
		}
		return nil, s.newSyntaxError(end, "more text after the JSON value")
	}
	switch offset := ^end; {
	case s.tooDeep:
		return nil, s.newSyntaxError(offset, fmt.Sprintf("nested deeper than the limit of %d", maxDepth))
	case offset >= len(doc):
		return nil, s.newSyntaxError(len(doc), "the JSON ends too early")
	default:
		char, _ := utf8.DecodeRune(doc[offset:])
		return nil, s.newSyntaxError(offset, fmt.Sprintf("invalid JSON: unexpected %q", char))
	}
}

// A selection is the state of one Select call. Its methods take the start offset of a value and
// return its end offset, or the bitwise complement of the offset of a syntax error.
type selection struct {
	doc     []byte
	found   [][]byte
	tooDeep bool
}

func (s *selection) newSyntaxError(offset int, cause string) error {
	before := s.doc[:offset]
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("line %d, column %d: %s", 1+bytes.Count(before, []byte("\n")), column, cause)
}

func (s *selection) selectValue(offset int, path Path, depth int) int {
	if len(path) == 0 {
		end := s.skipValue(offset, depth)
		if end >= 0 {
			s.found = append(s.found, s.doc[offset:end])
		}
		return end
	}
	if offset >= len(s.doc) || s.doc[offset] != '[' && s.doc[offset] != '{' || depth == maxDepth {
		return s.skipValue(offset, depth)
	}
	return s.selectMembers(offset, path, depth+1)
}

// selectMembers applies path to the array or object that starts at offset.
func (s *selection) selectMembers(offset int, path Path, depth int) int {
	doc, next, initialCount := s.doc, path[0], len(s.found)
	closer := doc[offset] + 2 // in ASCII, ] and } are two past [ and {
	if offset = skipSpace(doc, offset+1); offset < len(doc) && doc[offset] == closer {
		return offset + 1
	}
	for index := 0; ; index++ {
		selected := index == next.index
		if closer == '}' {
			keyEnd, valueStart := skipKey(doc, offset)
			if valueStart < 0 {
				return valueStart
			}
			if selected = !next.wildcard && matchesKey(doc[offset:keyEnd], next.key); selected {
				s.found = s.found[:initialCount]
			}
			offset = valueStart
		}
		if selected || next.wildcard {
			offset = s.selectValue(offset, path[1:], depth)
		} else {
			offset = s.skipValue(offset, depth)
		}
		if offset < 0 {
			return offset
		}
		switch offset = skipSpace(doc, offset); {
		case offset < len(doc) && doc[offset] == ',':
			offset = skipSpace(doc, offset+1)
		case offset < len(doc) && doc[offset] == closer:
			return offset + 1
		default:
			return ^offset
		}
	}
}

func matchesKey(quoted []byte, key string) bool {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1:len(quoted)-1]) == key
	}
	unquoted, _ := jsontext.AppendUnquote(nil, quoted) // skipKey has validated it; a lone surrogate becomes U+FFFD
	return string(unquoted) == key
}
