package symbols

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A syntax is a bit set of a language's comment and string literal forms.
type syntax uint8

const (
	slashComments syntax = 1 << iota
	hashComments
	singleQuotes
	tripleQuotes
	rawBackticks
	verbatimStrings // C#'s @"…"
	rustLiterals    // multiline strings, r#"…"#, and character literals versus lifetimes
	scriptLiterals  // templates and regular expressions
)

// unterminated is the offset of the end of a string or comment that is never closed.
const unterminated = math.MaxInt

// findNextDelimiter returns the offset of the next byte that can end a line or start
// a comment or string, or else the source's end.
func findNextDelimiter(source []byte, offset int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; offset+8 <= len(source); offset += 8 {
		// Subtracting one sets the high bit of each byte that the XOR made 0. The pairs " # and '
		// / differ by one bit, so each pair takes one comparison.
		word := binary.LittleEndian.Uint64(source[offset:])
		equal := ((word ^ ones*'\n') - ones) | ((word ^ ones*'`') - ones) |
			(((word | ones) ^ ones*'#') - ones) | (((word | ones*8) ^ ones*'/') - ones)
		if found := equal &^ word & highs; found != 0 {
			return offset + bits.TrailingZeros64(found)/8
		}
	}
	if length := bytes.IndexAny(source[offset:], "\n`\"#'/"); length >= 0 {
		return offset + length
	}
	return len(source)
}

// scanLine scans the logical line at offset, including any multiline comment or string. end is the
// end of its first physical line, excluding a trailing comment; next is the start of the next
// logical line; and lines is the number of physical lines consumed. If next is unterminated, lines
// counts those before the unclosed string or comment.
func (s syntax) scanLine(source []byte, offset int) (end, next, lines int) {
	end = len(source)
	for offset = findNextDelimiter(source, offset); offset < len(source); offset = findNextDelimiter(source, offset) {
		char := source[offset]
		if char == '\n' {
			return min(end, offset), offset + 1, lines + 1
		}
		if char == '#' && s&hashComments != 0 || char == '/' && s&slashComments != 0 && offset+1 < len(source) && source[offset+1] == '/' {
			return min(end, offset), min(skipPastCloser(source, offset, "\n"), len(source)), lines + 1
		}
		tokenEnd := s.skipToken(source, offset)
		if tokenEnd == unterminated {
			return min(end, offset), unterminated, lines
		}
		if firstEnd := bytes.IndexByte(source[offset:tokenEnd], '\n'); firstEnd >= 0 {
			end, lines = min(end, offset+firstEnd), lines+bytes.Count(source[offset:tokenEnd], []byte("\n"))
		}
		offset = tokenEnd
	}
	return end, len(source), lines
}

// skipToken returns the end of the string or block comment that starts at offset, or offset+1 if
// there is none.
func (s syntax) skipToken(source []byte, offset int) int {
	switch char, rest := source[offset], source[offset+1:]; {
	case char == '/' && s&slashComments != 0 && len(rest) > 0 && rest[0] == '*':
		return skipPastCloser(source, offset+2, "*/")
	case char == '/' && s&scriptLiterals != 0 && expectsValue(source[:offset]):
		return skipQuotedString(source, offset+1, "/", false)
	case char == '`' && s&rawBackticks != 0:
		return skipPastCloser(source, offset+1, "`")
	case char == '`' && s&scriptLiterals != 0:
		return skipQuotedString(source, offset+1, "`", true)
	case char != '"' && char != '\'':
	case s&tripleQuotes != 0 && len(rest) >= 2 && rest[0] == char && rest[1] == char:
		return skipQuotedString(source, offset+3, string(source[offset:offset+3]), true)
	case s&rustLiterals != 0:
		return skipRustLiteral(source, offset)
	case char == '"' && s&verbatimStrings != 0 && offset > 0 && source[offset-1] == '@':
		for offset < len(source) && source[offset] == '"' { // a doubled quote is an escaped quote
			offset = skipPastCloser(source, offset+1, `"`)
		}
		return offset
	case char == '"':
		return skipQuotedString(source, offset+1, `"`, false)
	case s&singleQuotes != 0:
		return skipQuotedString(source, offset+1, "'", false)
	}
	return offset + 1
}

func skipRustLiteral(source []byte, offset int) int {
	if source[offset] == '"' {
		before := bytes.TrimRight(source[:offset], "#")
		if bytes.HasSuffix(before, []byte("r")) {
			return skipPastCloser(source, offset+1, `"`+strings.Repeat("#", offset-len(before)))
		}
		return skipQuotedString(source, offset+1, `"`, true)
	}
	char, width := utf8.DecodeRune(source[offset+1:])
	if char == '\\' || bytes.HasPrefix(source[offset+1+width:], []byte("'")) {
		return skipQuotedString(source, offset+1, "'", false)
	}
	return offset + 1 // a lifetime
}

// expectsValue reports whether a slash that follows before starts a regular expression literal,
// not a division.
func expectsValue(before []byte) bool {
	before = bytes.TrimRight(before, " \t")
	return len(before) == 0 || strings.IndexByte("\n(,=:[!&|?{;", before[len(before)-1]) >= 0 ||
		bytes.HasSuffix(before, []byte("=>")) || bytes.HasSuffix(before, []byte("return"))
}

// skipPastCloser returns the offset after the next closer, or unterminated.
func skipPastCloser(source []byte, offset int, closer string) int {
	if length := bytes.Index(source[offset:], []byte(closer)); length >= 0 {
		return offset + length + len(closer)
	}
	return unterminated
}

// skipQuotedString is like skipPastCloser, but honors backslash escapes. Unless spansLines is set, the string
// ends at the end of its line, so an unmatched quote affects only that line.
func skipQuotedString(source []byte, offset int, closer string, spansLines bool) int {
	for ; offset < len(source); offset++ {
		switch char := source[offset]; {
		case char == '\\':
			if offset++; bytes.HasPrefix(source[offset:], []byte("\r\n")) {
				offset++
			}
		case char == '\n' && !spansLines:
			return offset
		case char == closer[0] && bytes.HasPrefix(source[offset:], []byte(closer)):
			return offset + len(closer)
		}
	}
	if spansLines {
		return unterminated
	}
	return len(source)
}
