package textfile

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestReadDecodesAndStopsPastTheLimit(t *testing.T) {
	for encoded, expected := range map[string]string{
		"ab": "ab", "\uFEFFab": "ab", "\xff\xfea\x00b\x00": "ab", "\xfe\xff\x00a\x00b": "ab", "abcdef": "abcd",
	} {
		if actual, err := Read(strings.NewReader(encoded), 3); string(actual) != expected || err != nil {
			t.Errorf("%q reads as %q, %v; expected %q", encoded, actual, err, expected)
		}
	}
}

func TestJSONLineReturnsLineOfError(t *testing.T) {
	for text, expected := range map[string]int{
		"": 1, "[1,\n2]": 0, "[1,\nx]": 2, "[1,\n\"two\"\n]": 2, "[\"left open\n]": 1,
	} {
		if actual := FindJSONErrorLine([]byte(text), json.Unmarshal([]byte(text), new([]int))); actual != expected {
			t.Errorf("%q fails on line %d, expected %d", text, actual, expected)
		}
	}
}

func TestCheckTOMLRejectsDocumentAboveEachLimit(t *testing.T) {
	for name, buildDocument := range map[string]func(excess int) string{
		"size":        func(excess int) string { return strings.Repeat(" ", maxTOMLBytes+excess) },
		"keys":        func(excess int) string { return strings.Repeat("k=1\n", maxKeys+excess) },
		"inline keys": func(excess int) string { return "a=[" + strings.Repeat("{k=1},", maxKeys-1+excess) + "]" },
		"dotted key":  func(excess int) string { return strings.Repeat("a.", maxKeyBytes/2-1+excess) + "bb=1" },
		"header":      func(excess int) string { return "[" + strings.Repeat("a", maxKeyBytes+excess) + "]" },
	} {
		if errAtLimit, errAboveLimit := CheckTOML([]byte(buildDocument(0))), CheckTOML([]byte(buildDocument(1))); errAtLimit != nil || errAboveLimit == nil {
			t.Errorf("%s: got %v at the limit and %v above it, expected nil and an error", name, errAtLimit, errAboveLimit)
		}
	}
}
