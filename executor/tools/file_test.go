package tools_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func TestFileReadHandlesEncodingsAndLineEndings(t *testing.T) {
	saved := files{
		"lf": "é\n\nb\n", "unended": "é\n\nb", "crlf": "é\r\n\r\nb\r\n", "cr": "é\r\rb\r", "bom": "\ufeffé\n\nb\n",
		"utf16": "\xff\xfe\xe9\x00\n\x00\n\x00b\x00",
	}
	w := newWorkspace(t, tools.Options{}, saved)
	for name := range saved {
		w.expectContent("file_read", args{"path": name}, "   1 | é\n   2 | \n   3 | b\n")
	}
}

func TestFileReadReturnsARange(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": strings.Repeat("x\n", 10_000), "empty": ""})
	w.expectContent("file_read", args{"path": "f", "start_line": 99, "line_count": 2}, "  99 | x\n 100 | x\n")
	w.expectContent("file_read", args{"path": filepath.Join(w.dir, "f"), "start_line": 9999, "line_count": 5}, "9999 | x\n10000 | x\n")
	w.expectContent("file_read", args{"path": "empty"}, "")
	w.expectError("file_read", args{"path": "f", "start_line": 10_001}, executor.InvalidArguments, "has 10000 lines")
	w.expectError("file_read", args{"path": "f", "start_line": 0}, executor.InvalidArguments, "at least 1")
}

func TestFileReadReportsErrorCause(t *testing.T) {
	w := newWorkspace(t, tools.Options{Limits: tools.Limits{FileBytes: 8}}, files{"dir/latin1": "a\n\xe9", "binary": "a\x00", "large": "123456789"})
	w.expectError("file_read", args{"path": "missing"}, executor.NotFound, "missing: ")
	w.expectError("file_read", args{"path": "dir"}, executor.InvalidArguments, "dir: is a directory")
	w.expectError("file_read", args{"path": "dir/latin1"}, tools.Malformed, "line 2 is not UTF-8")
	w.expectError("file_read", args{"path": "binary"}, tools.Malformed, "not a text file")
	w.expectError("file_read", args{"path": "large"}, tools.TooLarge, "9 bytes is over the limit of 8")
}

func TestFileWriteCreatesDirectoriesAndPreservesContentOnError(t *testing.T) {
	w := newWorkspace(t, tools.Options{Limits: tools.Limits{FileBytes: 8}}, nil)
	w.callTool("file_write", args{"path": "a/b/f", "content": "longer"})
	w.expectContent("file_write", args{"path": "a/b/f", "content": "new"}, "Wrote 3 bytes to a/b/f")
	w.expectError("file_write", args{"path": "a/b/f", "content": "123456789"}, tools.TooLarge, "limit of 8")
	w.expectError("file_edit", args{"path": "a/b/f", "old_string": "e", "new_string": "1234567"}, tools.TooLarge, "limit of 8")
	if _, err := w.tryCall("file_write", args{"path": "a/b", "content": ""}); err == nil {
		t.Error("replaced a directory")
	}
	w.expectContent("glob", args{"pattern": "**"}, "a/b/f\n")
	w.expectContent("file_read", args{"path": "a/b/f"}, "   1 | new\n")
}

func TestFileWriteKeepsLinksAndPermissions(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"deep/dir/keep": "", "deep/script": "old"})
	assertNoError(t, os.Chmod(filepath.Join(w.dir, "deep/script"), 0o775))
	w.createSymlink("shortcut", "deep/dir")
	w.createSymlink("deep/dir/link", "../script")
	w.callTool("file_write", args{"path": "shortcut/link", "content": "new"})
	info, err := os.Stat(filepath.Join(w.dir, "deep/script"))
	assertNoError(t, err)
	if w.readFile("deep/script") != "new" || runtime.GOOS != "windows" && info.Mode().Perm() != 0o775 {
		t.Errorf("the link's target holds %q with mode %v", w.readFile("deep/script"), info.Mode())
	}
}

func TestFileEditRejectsUnreadOrModifiedFile(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": "one"})
	edit := args{"path": "f", "old_string": "o", "new_string": "0"}
	w.expectError("file_edit", edit, tools.Stale, "has not been read")
	w.callTool("file_read", args{"path": "./f"})
	w.writeFile("f", "two")
	w.expectError("file_edit", edit, tools.Stale, "has changed")
	w.callTool("file_read", args{"path": "f"})
	w.callTool("file_edit", edit)
	w.callTool("file_edit", args{"path": "f", "old_string": "t", "new_string": ""})
	if got := w.readFile("f"); got != "w0" {
		t.Errorf("got %q", got)
	}
}

func TestFileEditRequiresUniqueMatch(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, nil)
	w.callTool("file_write", args{"path": "f", "content": "\nx x aaa"})
	w.expectError("file_edit", args{"path": "f", "old_string": "x", "new_string": "y"}, tools.Ambiguous, "line 2")
	w.expectError("file_edit", args{"path": "f", "old_string": "aa", "new_string": "y"}, tools.Ambiguous, "more than once")
	w.expectError("file_edit", args{"path": "f", "old_string": "z", "new_string": "y"}, tools.NoMatch, "not in f")
	w.expectError("file_edit", args{"path": "f", "old_string": "", "new_string": "y"}, executor.InvalidArguments, "empty")
	w.expectContent("file_edit", args{"path": "f", "old_string": "x", "new_string": "y", "replace_all": true}, "Edited f: 2 replaced")
	if got := w.readFile("f"); got != "\ny y aaa" {
		t.Errorf("got %q", got)
	}
}

func TestFileEditKeepsCRLFAndTheBOM(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": "\ufeffa\r\nb\r\nc\r\n"})
	w.callTool("file_read", args{"path": "f"})
	w.callTool("file_edit", args{"path": "f", "old_string": "a\nb", "new_string": "1\n2"})
	w.callTool("file_edit", args{"path": "f", "old_string": "c", "new_string": "3\n4"})
	if got := w.readFile("f"); got != "\ufeff1\r\n2\r\n3\r\n4\r\n" {
		t.Errorf("got %q", got)
	}
}
