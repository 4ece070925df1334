package tools_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

type (
	args  = map[string]any
	files = map[string]string
)

// A workspace is a test directory and the tools rooted at it.
type workspace struct {
	testing.TB
	dir      string
	registry *executor.Registry
}

func newWorkspace(t testing.TB, options tools.Options, content files) *workspace {
	t.Helper()
	w := openWorkspace(t, filepath.Join(t.TempDir(), "root"), options)
	for name, text := range content {
		w.writeFile(name, text)
	}
	return w
}

func openWorkspace(t testing.TB, dir string, options tools.Options) *workspace {
	t.Helper()
	assertNoError(t, os.MkdirAll(dir, 0o777))
	if options.Dial == nil {
		options = forbidNetwork(t, options)
	}
	set, err := tools.Open(dir, options)
	assertNoError(t, err)
	t.Cleanup(func() { assertNoError(t, set.Close()) })
	registry, err := executor.NewRegistry(set.Tools()...)
	assertNoError(t, err)
	return &workspace{t, dir, registry}
}

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *workspace) writeFile(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	assertNoError(w, os.MkdirAll(filepath.Dir(path), 0o777))
	assertNoError(w, os.WriteFile(path, []byte(text), 0o666))
}

func (w *workspace) readFile(name string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	assertNoError(w, err)
	return string(data)
}

func (w *workspace) createSymlink(name, target string) {
	w.Helper()
	if err := os.Symlink(target, filepath.Join(w.dir, name)); err != nil {
		w.Skip("cannot make symbolic links:", err)
	}
}

func (w *workspace) encodeArguments(arguments args) string {
	encoded, err := json.Marshal(arguments)
	assertNoError(w, err)
	return string(encoded)
}

func (w *workspace) tryCall(tool string, arguments args) (string, error) {
	return w.registry.Call(w.Context(), tool, w.encodeArguments(arguments))
}

func (w *workspace) callTool(tool string, arguments args) string {
	w.Helper()
	content, err := w.tryCall(tool, arguments)
	if err != nil {
		w.Fatalf("%s %v: %v", tool, arguments, err)
	}
	return content
}

func (w *workspace) expectContent(tool string, arguments args, expected string) {
	w.Helper()
	if got := w.callTool(tool, arguments); got != expected {
		w.Errorf("%s %v:\n got %q\nexpected %q", tool, arguments, got, expected)
	}
}

// expectJSON calls tool and compares the result's members with those present in expected.
func (w *workspace) expectJSON(tool string, arguments args, expected string) {
	w.Helper()
	got, expectedMembers := decodeJSON[args](w, w.callTool(tool, arguments)), decodeJSON[args](w, expected)
	for key := range expectedMembers {
		if diff := cmp.Diff(expectedMembers[key], got[key]); diff != "" {
			w.Errorf("%s %v: %s (-expected +got):\n%s", tool, arguments, key, diff)
		}
	}
}

func (w *workspace) expectError(tool string, arguments args, code executor.Code, substring string) {
	w.Helper()
	content, err := w.tryCall(tool, arguments)
	if executor.CodeOf(err) != code || !strings.Contains(err.Error(), substring) {
		w.Errorf("%s %.200v: got %.200q, error %v (%s); expected %s mentioning %q", tool, arguments, content, err, executor.CodeOf(err), code, substring)
	}
}

func decodeJSON[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.300q", err, text)
	}
	return value
}
