// Package jsonout writes the tools' JSON results, and truncates them to valid JSON.
package jsonout

import (
	"encoding/binary"
	"encoding/json/jsontext"
)

// AppendString appends text to dst as a JSON string. Invalid UTF-8 is replaced with U+FFFD.
func AppendString(dst, text []byte) []byte {
	start, size := len(dst), len(text)
	if size < 8 || cap(dst)-start < size+2 {
		return appendEscaped(dst, text)
	}
	// Fast path for text without escapes: copy and check eight bytes at a time. With
	// jsontext.AppendQuote alone, BenchmarkWebFeed is 30% to 40% slower.
	quoted := dst[start : start+size+2]
	word := binary.LittleEndian.Uint64(text[size-8:])
	binary.LittleEndian.PutUint64(quoted[size-7:], word)
	special := maskSpecialBytes(word)
	for offset := 0; offset+8 < size && special == 0; offset += 8 {
		word = binary.LittleEndian.Uint64(text[offset:])
		binary.LittleEndian.PutUint64(quoted[offset+1:], word)
		special = maskSpecialBytes(word)
	}
	if special != 0 {
		return appendEscaped(dst, text)
	}
	quoted[0], quoted[size+1] = '"', '"'
	return dst[:start+size+2]
}

// appendEscaped is the general case of [AppendString].
func appendEscaped(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // it fails only for invalid UTF-8, which it also replaces
	return dst
}

// maskSpecialBytes returns 0 if all eight bytes of word are ASCII characters that need no escape.
func maskSpecialBytes(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ') | word) & highs
}
