package tools_test

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func TestExtractJSONFollowsPaths(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": "\ufeff" + `{"a": [{"b": 1}, {"c": 2}, {"b": [ null ]}], "x.y": {"0": "é", "\u006b": true}}`})
	for path, results := range map[string]string{
		"a.0.b":      `[1]`,
		"$.a[1]":     `[{"c": 2}]`,
		"a[*].b":     `[1, [null]]`,
		`["x.y"].*`:  `["é", true]`,
		`["x.y"].0`:  `["é"]`,
		`.["x.y"].k`: `[true]`,
		"a.3":        `[]`,
		"a.0.b.c":    `[]`,
	} {
		w.expectJSON("extract_json", args{"source": "f", "path": path}, `{"results": `+results+`}`)
	}
}

func TestExtractJSONKeepsNumbersExact(t *testing.T) {
	newWorkspace(t, tools.Options{}, nil).expectContent("extract_json", args{"source": " [ 12345678901234567890.10 ]"},
		`{"source":"inline","path":"","results":[[12345678901234567890.10]],"count":1,"total":1,"truncated":false}`)
}

func TestExtractJSONReportsTruncation(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": `{"a": [` + strings.Repeat(`{"b": "c"},`, 9999) + `0]}`})
	w.expectJSON("extract_json", args{"source": "f", "path": "a[*]", "limit": 9999}, `{"count": 500, "total": 10000, "truncated": true}`)
	w.expectJSON("extract_json", args{"source": "f"}, `{"count": 1, "truncated": true, "item_shortened": true}`)
}

func TestExtractJSONValidatesWholeDocument(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"latin1": "[1,\n\"\xe9\"]", "empty": ""})
	for source, substring := range map[string]string{
		"{\"a\": 1,\n \"é\": 01}":      "line 2, column 8: invalid JSON: unexpected '1'",
		`{"a": 1`:                      "ends too early",
		"empty":                        "ends too early",
		`{"a": 1} {}`:                  "more text",
		"latin1":                       "line 2 is not UTF-8",
		strings.Repeat("[", 1_000_000): "limit of 1000",
	} {
		w.expectError("extract_json", args{"source": source, "path": "a"}, tools.Malformed, substring)
	}
	for _, path := range []string{"a..b", "a.", "a[", "a[-1]", "a[b]", `a["b]`} {
		w.expectError("extract_json", args{"source": "{}", "path": path}, executor.InvalidArguments, "write a.b")
	}
}

func TestExtractJSONReadsFilesWhoseNamesStartLikeJSON(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"[id].json": `{"a": 1}`, "{draft}/a": `{"a": 2}`, "[3]": `[4]`})
	w.expectJSON("extract_json", args{"source": "[id].json", "path": "a"}, `{"source": "[id].json", "results": [1]}`)
	w.expectJSON("extract_json", args{"source": "{draft}/a", "path": "a"}, `{"results": [2]}`)
	w.expectJSON("extract_json", args{"source": "[3]", "path": "0"}, `{"source": "inline", "results": [3]}`)
	w.expectJSON("extract_json", args{"source": "./[3]", "path": "0"}, `{"results": [4]}`)
	w.expectError("extract_json", args{"source": "[other].json"}, tools.Malformed, "no file has that name")
}
