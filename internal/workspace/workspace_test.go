package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/org/fathom-bench/internal/fspath"
)

// openProject opens a project, outside any repository, that has the empty files names.
func openProject(t *testing.T, options Options, names ...string) *Workspace {
	t.Helper()
	options.Dir, options.UsesDirAsRoot = t.TempDir(), true
	for _, name := range names {
		path := filepath.Join(options.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	w, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func TestCopyWorkingTreeOmitsFathomOutput(t *testing.T) {
	w := openProject(t, Options{OutputFile: "report.json", ProfileDir: "profiles", BaselineDir: "saved"},
		"main.c", "report.json", "profiles/a.pprof", "profiles/notes.txt", "saved/main.json", ".fathom/x")
	actual, err := w.CopyWorkingTree(t.Context(), w.GetCopyRoot(Head))
	slices.Sort(actual)
	if expected := []string{"main.c", "profiles/notes.txt"}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("got %q, %v; expected %q", actual, err, expected)
	}
	if !fspath.Exists(filepath.Join(w.GetCopyRoot(Head), "main.c")) {
		t.Error("main.c was not copied")
	}
}

func TestCopyRootsHaveEqualLength(t *testing.T) {
	w := openProject(t, Options{})
	if base, head := w.GetCopyRoot(Base), w.GetCopyRoot(Head); base == head || len(base) != len(head) {
		t.Errorf("got %q and %q", base, head)
	}
}

func TestCreateEnvironmentExpandsVariablesAndHidesSecrets(t *testing.T) {
	const token = "0123456789abcdef"
	w := openProject(t, Options{Env: []string{"GITHUB_TOKEN=" + token, "GOPROXY=https://" + token + "@proxy.test", "INPUT_X=1", "A=1"}}, "sub/file")
	env, err := w.CreateEnvironment(&Side{IsHead: true}, "sub", "0", []string{"B=$A:$PWD"})
	if err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]string{
		"B": "1:" + filepath.Join(w.Dir, "sub"), "TMPDIR": env.Temp, "GITHUB_TOKEN": "", "GOPROXY": "", "INPUT_X": "",
	} {
		if actual := env.Getenv(name); actual != expected {
			t.Errorf("%s = %q, expected %q", name, actual, expected)
		}
	}
	if len(env.Credentials) != 2 {
		t.Errorf("got the credentials %q, expected GITHUB_TOKEN and GOPROXY", env.Credentials)
	}
	_, err = w.CreateEnvironment(&Side{}, "missing", "0", nil)
	if _, ok := errors.AsType[*MissingDirectoryError](err); !ok {
		t.Errorf("got %v, expected a MissingDirectoryError", err)
	}
}

func TestIsModifiedDetectsImmediateRewrite(t *testing.T) {
	w := openProject(t, Options{}, "results.json")
	side, path := &Side{Root: w.Root}, filepath.Join(w.Root, "results.json")
	if side.RecordModTime(path); side.IsModified(path) {
		t.Error("an untouched file counts as modified")
	}
	if err := os.WriteFile(path, []byte("{}"), 0o644); err != nil || !side.IsModified(path) {
		t.Errorf("a rewritten file does not count as modified (write error: %v)", err)
	}
}
