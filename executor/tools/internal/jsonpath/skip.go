package jsonpath

import (
	"encoding/binary"
	"math/bits"
)

// skipValue validates and skips the value at offset.
//
// It is hand-written because it dominates the time of extract_json: validating with
// jsontext.Decoder, before selecting anything, makes BenchmarkExtractJSON about 20% slower.
func (s *selection) skipValue(offset, depth int) int {
	doc := s.doc
	if offset >= len(doc) {
		return ^offset
	}
	switch doc[offset] {
	case '"':
		return skipString(doc, offset)
	case '[', '{':
	case 't':
		return skipLiteral(doc, offset, "true")
	case 'f':
		return skipLiteral(doc, offset, "false")
	case 'n':
		return skipLiteral(doc, offset, "null")
	default:
		return skipNumber(doc, offset)
	}
	if depth == maxDepth {
		s.tooDeep = true
		return ^offset
	}
	closer := doc[offset] + 2
	if offset = skipSpace(doc, offset+1); offset < len(doc) && doc[offset] == closer {
		return offset + 1
	}
	for {
		if closer == '}' {
			if _, offset = skipKey(doc, offset); offset < 0 {
				return offset
			}
		}
		if offset = s.skipValue(offset, depth+1); offset < 0 {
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

func skipSpace(doc []byte, offset int) int {
	const spaces = 1<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t'
	for uint(offset) < uint(len(doc)) && doc[offset] <= ' ' && uint64(spaces)>>doc[offset]&1 != 0 {
		offset++
	}
	return offset
}

// skipKey skips the object key at offset and the colon after it.
func skipKey(doc []byte, offset int) (keyEnd, valueStart int) {
	if offset >= len(doc) || doc[offset] != '"' {
		return 0, ^offset
	}
	if keyEnd = skipString(doc, offset); keyEnd < 0 {
		return 0, keyEnd
	}
	if offset = skipSpace(doc, keyEnd); offset >= len(doc) || doc[offset] != ':' {
		return 0, ^offset
	}
	return keyEnd, skipSpace(doc, offset+1)
}

func skipString(doc []byte, offset int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for offset++; offset < len(doc); {
		if offset+8 <= len(doc) {
			// Search eight bytes at a time for a quote, backslash or control character.
			word := binary.LittleEndian.Uint64(doc[offset:])
			special := (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highs
			if special == 0 {
				offset += 8
				continue
			}
			offset += bits.TrailingZeros64(special) / 8
		}
		switch char := doc[offset]; {
		case char == '"':
			return offset + 1
		case char == '\\':
			if offset = skipEscape(doc, offset+1); offset < 0 {
				return offset
			}
		case char < ' ':
			return ^offset
		default:
			offset++
		}
	}
	return ^offset
}

func skipEscape(doc []byte, offset int) int {
	if offset >= len(doc) {
		return ^offset
	}
	switch doc[offset] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return offset + 1
	case 'u':
		for i := offset + 1; i <= offset+4; i++ {
			if i >= len(doc) || doc[i]-'0' > 9 && (doc[i]|' ')-'a' > 5 {
				return ^i
			}
		}
		return offset + 5
	}
	return ^offset
}

func skipLiteral(doc []byte, offset int, word string) int {
	if len(doc)-offset < len(word) || string(doc[offset:offset+len(word)]) != word {
		return ^offset
	}
	return offset + len(word)
}

func skipNumber(doc []byte, offset int) int {
	if doc[offset] == '-' {
		offset++
	}
	if offset < len(doc) && doc[offset] == '0' {
		offset++
	} else if offset = skipDigits(doc, offset); offset < 0 {
		return offset
	}
	if offset < len(doc) && doc[offset] == '.' {
		if offset = skipDigits(doc, offset+1); offset < 0 {
			return offset
		}
	}
	if offset < len(doc) && doc[offset]|' ' == 'e' {
		if offset++; offset < len(doc) && (doc[offset] == '+' || doc[offset] == '-') {
			offset++
		}
		return skipDigits(doc, offset)
	}
	return offset
}

// skipDigits skips one or more digits at start.
func skipDigits(doc []byte, start int) int {
	offset := start
	for uint(offset) < uint(len(doc)) && doc[offset]-'0' <= 9 {
		offset++
	}
	if offset == start {
		return ^offset
	}
	return offset
}
