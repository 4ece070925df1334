package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func newCodeWorkspace(t *testing.T) *workspace {
	return newWorkspace(t, tools.Options{}, files{
		"main.go":           "\ufefffunc main() { // starts\r\n}\r\ntype Server struct {\r\n}\r\n",
		"lib/serve.py":      "def serve(port):\n    pass\n",
		"lib/large.py":      strings.Repeat("#", 2<<20+1),
		"README.md":         "def no():",
		".hidden/a.py":      "def no():",
		"node_modules/a.js": "function no() {}",
	})
}

func TestCodeSymbolsListsFiltersAndCountsAll(t *testing.T) {
	w := newCodeWorkspace(t)
	w.expectJSON("code_symbols", args{"limit": 1}, `{"files_scanned": 2, "symbols_found": 3, "count": 1, "truncated": true,
		"skipped": 3, "first_skipped": "lib/large.py: 2097153 bytes is over the limit of 2097152",
		"symbols": [{"file": "main.go", "name": "main", "kind": "function", "line": 1, "signature": "func main()"}]}`)
	w.expectJSON("code_symbols", args{"query": "SERVE"}, `{"symbols_found": 2, "truncated": false, "symbols": [
		{"file": "main.go", "name": "Server", "kind": "struct", "line": 3, "signature": "type Server struct"},
		{"file": "lib/serve.py", "name": "serve", "kind": "function", "line": 1, "signature": "def serve(port):"}]}`)
	w.expectJSON("code_symbols", args{"path": "node_modules/a.js"}, `{"files_scanned": 1, "symbols_found": 1}`)
}

func TestCodeToolsRejectFilePathInUnknownLanguage(t *testing.T) {
	for _, tool := range []string{"code_symbols", "repo_map"} {
		newCodeWorkspace(t).expectError(tool, args{"path": "README.md"}, executor.InvalidArguments, "README.md is not in a language")
	}
}

func TestRepoMapCountsUnlistedFiles(t *testing.T) {
	newCodeWorkspace(t).expectJSON("repo_map", args{"max_files": 2, "symbols_per_file": 1}, `{
		"files_mapped": 2, "files_total": 3, "truncated": true, "skipped": 3, "by_language": {"go": 1, "python": 2}, "entries": [
		{"file": "main.go", "lang": "go", "top_symbols": [{"name": "main", "kind": "function"}]},
		{"file": "lib/large.py", "lang": "python", "top_symbols": []}]}`)
}

func TestCodeToolsReportEveryUnparsedFile(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{
		"Sources/main.swift": "func hello() {}",
		"build/tool.go":      "func excluded() {}",
		"large.py":           strings.Repeat("#", 2<<20+1),
		"minified.js":        strings.Repeat("x();", 1000) + "function hidden() {}",
		"unclosed.go":        "func before() {}\n/* no end\nfunc after() {}\n",
		"valid.go":           "func valid() {} // no final newline",
		"video.ts":           "G\x00\nfunction noise() {}",
	})
	for _, tool := range []string{"code_symbols", "repo_map"} {
		w.expectJSON(tool, args{}, `{"skipped": 6, "skipped_files_truncated": false, "skipped_files": [
			{"file": "minified.js", "reason": "partly_parsed", "detail": "lines average 4020 bytes, as in minified code; only a declaration that starts a line is found"},
			{"file": "large.py", "reason": "too_large", "detail": "2097153 bytes is over the limit of 2097152"},
			{"file": "video.ts", "reason": "binary", "detail": "contains a NUL byte, so it is not text"},
			{"file": "unclosed.go", "reason": "partly_parsed", "detail": "line 2: found no end to a string or comment, so the rest of the file was not parsed"},
			{"file": "build", "reason": "excluded_directory"},
			{"file": "Sources/main.swift", "reason": "unknown_language"}]}`)
		w.expectJSON(tool, args{"path": "Sources"}, `{"skipped": 1, "first_skipped": "Sources/main.swift: unknown language"}`)
		w.expectJSON(tool, args{"path": "valid.go"}, `{"skipped": null, "skipped_files": null}`)
	}
	w.expectJSON("code_symbols", args{}, `{"symbols_found": 2}`)
}

func TestSkippedFilesAreBoundedAndIncludeRareExtensions(t *testing.T) {
	tree := files{"z/main.swift": ""}
	for i := range 200 {
		tree[fmt.Sprintf("images/%d.png", i)] = ""
	}
	w := newWorkspace(t, tools.Options{}, tree)
	w.expectJSON("repo_map", args{}, `{"skipped": 201, "skipped_files_truncated": true, "skipped_counts": [
		{"reason": "unknown_language", "extension": ".png", "count": 200},
		{"reason": "unknown_language", "extension": ".swift", "count": 1}]}`)
	if content := w.callTool("repo_map", args{}); strings.Count(content, `"file"`) != 50 || !strings.Contains(content, `"z/main.swift"`) {
		t.Errorf("expected 50 files, including z/main.swift: %s", content)
	}
}

func TestCodeToolsReportSymbolicLinks(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"a.go": "func a() {}"})
	w.createSymlink("b.go", "a.go")
	w.expectJSON("code_symbols", args{}, `{"symbols_found": 1, "skipped_files": [{"file": "b.go", "reason": "not_regular_file"}]}`)
}
