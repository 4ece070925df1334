package tools_test

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func TestToolAndArgumentNamesAreStable(t *testing.T) {
	definitions, err := newWorkspace(t, tools.Options{}, nil).registry.Definitions()
	assertNoError(t, err)
	got := map[string]string{}
	for _, definition := range definitions {
		properties := decodeJSON[struct{ Properties args }](t, string(definition.Parameters)).Properties
		got[definition.Name] = strings.Join(slices.Sorted(maps.Keys(properties)), " ")
	}
	if diff := cmp.Diff(map[string]string{
		"file_read":    "line_count path start_line",
		"file_write":   "content path",
		"file_edit":    "new_string old_string path replace_all",
		"glob":         "pattern",
		"grep":         "extension path pattern",
		"shell":        "command timeout",
		"parse_html":   "attribute limit mode selector source",
		"extract_json": "limit path source",
		"web_feed":     "include_summaries limit source",
		"code_symbols": "limit path query",
		"repo_map":     "max_files path symbols_per_file",
		"web_fetch":    "extract_text url",
		"web_crawl":    "chars_per_page delay_ms max_depth max_pages same_domain selector url",
	}, got); diff != "" {
		t.Error(diff)
	}
}

// buildReadCalls returns arguments, by tool, that read dir/a.go through its path or its directory.
func buildReadCalls(dir string) map[string]args {
	file := filepath.Join(dir, "a.go")
	return map[string]args{
		"file_read":    {"path": file},
		"glob":         {"pattern": dir + "/*.go"},
		"grep":         {"pattern": "x", "path": dir},
		"parse_html":   {"source": file},
		"extract_json": {"source": file},
		"web_feed":     {"source": file},
		"code_symbols": {"path": dir},
		"repo_map":     {"path": dir},
	}
}

func TestCallsOverlapUnlessOneWritesWhatTheOtherReads(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"dir/a.go": "", "other/a.go": ""})
	overlaps := func(written, tool string, arguments args) bool {
		return executor.New(w.registry, executor.Options{}).Run(t.Context(), []executor.Call{
			{Name: "file_write", Arguments: w.encodeArguments(args{"path": written, "content": ""})},
			{Name: tool, Arguments: w.encodeArguments(arguments)},
		})[1].Parallel
	}
	for tool, arguments := range buildReadCalls("dir") {
		if overlaps(filepath.Join(w.dir, "other/../dir/a.go"), tool, arguments) {
			t.Errorf("%s overlaps a write of what it reads", tool)
		}
		if !overlaps("other/a.go", tool, arguments) {
			t.Errorf("%s waits for an unrelated write", tool)
		}
	}
	if overlaps(".gitignore", "grep", buildReadCalls("dir")["grep"]) {
		t.Error("grep overlaps a write of an ignore file above it")
	}
	if overlaps("dir/a.go", "file_edit", args{"path": "dir/a.go", "old_string": "a", "new_string": "b"}) {
		t.Error("file_edit overlaps a write of its file")
	}
	if !overlaps("dir/a.go", "extract_json", args{"source": "{}"}) {
		t.Error("inline JSON waits for a write")
	}
}

func TestFileToolsStayInsideTheRoot(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"../outside/a.go": "func x() {}", "inside.txt": "y"})
	outside := filepath.Join(w.dir, "../outside")
	w.createSymlink("relative", "../outside")
	w.createSymlink("absolute", outside)
	w.createSymlink("file.go", "../outside/a.go")
	w.createSymlink("dangling", "../outside/new")
	for _, dir := range []string{"../outside", outside, "relative", "absolute"} {
		calls := buildReadCalls(dir)
		calls["file_write"] = args{"path": dir + "/new", "content": ""}
		calls["file_edit"] = args{"path": dir + "/a.go", "old_string": "x", "new_string": "y"}
		for tool, arguments := range calls {
			w.expectError(tool, arguments, executor.Denied, "the root directory")
		}
	}
	for _, link := range []string{"file.go", "dangling"} {
		w.expectError("file_write", args{"path": link, "content": ""}, executor.Denied, "symbolic link")
	}
	w.expectContent("grep", args{"pattern": "x"}, "[no matching lines]\n")
	w.expectContent("glob", args{"pattern": "*/a.go"}, "[no matching files]\n")
	w.expectJSON("code_symbols", args{}, `{"files_scanned": 0}`)
	if found, _ := filepath.Glob(filepath.Join(outside, "*")); len(found) != 1 || w.readFile("../outside/a.go") != "func x() {}" {
		t.Errorf("the directory outside changed: %v", found)
	}
}

func TestWalksStopWhenCancelled(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"dir/a.go": "x"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tool := range []string{"glob", "grep", "code_symbols", "repo_map"} {
		if _, err := w.registry.Call(ctx, tool, w.encodeArguments(buildReadCalls("dir")[tool])); executor.CodeOf(err) != executor.Cancelled {
			t.Errorf("%s: %v", tool, err)
		}
	}
}

func TestOpenRejectsInvalidOptions(t *testing.T) {
	if _, err := tools.Open(filepath.Join(t.TempDir(), "missing"), tools.Options{}); err == nil {
		t.Error("opened a missing root")
	}
	if _, err := tools.Open(t.TempDir(), tools.Options{Limits: tools.Limits{Symbols: -1}}); err == nil {
		t.Error("took a negative limit")
	}
}
