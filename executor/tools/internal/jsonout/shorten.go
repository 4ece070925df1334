package jsonout

import "unicode/utf8"

// Shorten truncates value, which must be compact JSON, in place to at most size bytes of valid
// JSON. It drops trailing content and closes the open strings and containers. The result is empty
// if no prefix fits.
func Shorten(value []byte, size int) []byte {
	if len(value) <= size {
		return value
	}
	var (
		open     []byte // stack of closing brackets and quotes, outermost first
		keep     int    // last offset at which appending the closers gives valid JSON
		keepOpen int    // len(open) at keep; those entries are not overwritten before keep advances
		inKey    bool
	)
	for offset := 0; offset < len(value); {
		char, width, canTruncate := value[offset], 1, false
		switch inString := len(open) > 0 && open[len(open)-1] == '"'; {
		case inString && char != '"':
			width, canTruncate = measureCharacter(value[offset:]), !inKey
		case inString || char == ']' || char == '}':
			open, canTruncate = open[:len(open)-1], !inKey
			inKey = false
		case char == '"':
			inKey = len(open) > 0 && open[len(open)-1] == '}' && value[offset-1] != ':'
			open = append(open, '"')
		case char == '[' || char == '{':
			open, canTruncate = append(open, char+2), true
		case char != ',' && char != ':':
			canTruncate = offset+1 < len(value) && (value[offset+1] == ',' || value[offset+1] == ']' || value[offset+1] == '}')
		}
		if offset += width; offset+len(open) > size {
			break
		}
		if canTruncate {
			keep, keepOpen = offset, len(open)
		}
	}
	value = value[:keep]
	for i := keepOpen - 1; i >= 0; i-- {
		value = append(value, open[:keepOpen][i])
	}
	return value
}

// measureCharacter returns the byte length of the character or escape sequence at the start of
// rest.
func measureCharacter(rest []byte) int {
	if rest[0] != '\\' {
		_, width := utf8.DecodeRune(rest)
		return width
	}
	if rest[1] == 'u' {
		return len(`\u0000`)
	}
	return len(`\n`)
}
