//go:build unix

package isolation

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/fathom-bench/internal/workspace"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}

// createBase copies a project of files as base. $ROOT in their content is replaced by the working tree's path.
func createBase(t *testing.T, files map[string]string) (*Guard, *workspace.Environment) {
	t.Helper()
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: t.TempDir(), UsesDirAsRoot: true, Env: []string{"PATH=/usr/bin:/bin"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	for name, content := range files {
		writeFile(t, filepath.Join(w.Root, name), strings.ReplaceAll(content, "$ROOT", w.Root))
	}
	side := &workspace.Side{Root: w.GetCopyRoot(workspace.Base)}
	if _, err := w.CopyWorkingTree(t.Context(), side.Root); err != nil {
		t.Fatal(err)
	}
	env, err := w.CreateEnvironment(side, "", "0", nil)
	if err != nil {
		t.Fatal(err)
	}
	guard := NewGuard(w, Options{HasBase: true, Variables: []string{"GOCACHE=" + filepath.Join(w.Root, "cache")}})
	t.Cleanup(guard.Close)
	return guard, env
}

func TestRedirectPathsRewritesOnlyProjectCode(t *testing.T) {
	guard, env := createBase(t, map[string]string{"app": "", "venv/pyvenv.cfg": ""})
	expand := strings.NewReplacer("$ROOT", guard.workspace.Root, "$COPY", env.Root).Replace
	for text, expected := range map[string]string{
		"$ROOT/app -I$ROOT/include": "$COPY/app -I$COPY/include",
		"$ROOT-other/app":           "$ROOT-other/app",
		"$ROOT/venv/bin/python":     "$ROOT/venv/bin/python",
		"$ROOT/cache/x":             "$ROOT/cache/x",
	} {
		if actual := guard.Redirector.RedirectPaths(env.Side, expand(text)); actual != expand(expected) {
			t.Errorf("%s: got %q, expected %q", text, actual, expand(expected))
		}
	}
}

func TestCheckCommandTextFollowsScripts(t *testing.T) {
	guard, env := createBase(t, map[string]string{"app": "", "relative.sh": "./app\n", "outer.sh": "sh inner.sh\n", "inner.sh": "$ROOT/app\n"})
	for command, expected := range map[string]string{
		"sh relative.sh": "",
		"make":           "",
		"sh outer.sh":    "inner.sh leads into the checkout",
		"sleep 1":        "names none of the project's files",
	} {
		if err := guard.CheckCommandText(env, command); (err == nil) != (expected == "") || (err != nil && !strings.Contains(err.Error(), expected)) {
			t.Errorf("%s: got %v, expected %q", command, err, expected)
		}
	}
}

func TestIsolateCommandPinsEditablePythonInstall(t *testing.T) {
	guard, env := createBase(t, map[string]string{"src/app.py": ""})
	virtualEnv := t.TempDir()
	writeFile(t, filepath.Join(virtualEnv, "lib/python3/site-packages/app.pth"), filepath.Join(guard.workspace.Root, "src")+"\n")
	env.Setenv("VIRTUAL_ENV", virtualEnv)
	err := guard.IsolateCommand(env, "python3 src/app.py")
	if actual, expected := env.Getenv("PYTHONPATH"), filepath.Join(env.Root, "src"); err != nil || actual != expected {
		t.Errorf("got PYTHONPATH %q, %v; expected %q", actual, err, expected)
	}
}

func TestIsolateCommandRejectsSharedCargoTarget(t *testing.T) {
	guard, env := createBase(t, map[string]string{"Cargo.toml": ""})
	if err := guard.IsolateCommand(env, "cargo run --target-dir "+t.TempDir()); !errors.Is(err, ErrOverwritten) {
		t.Errorf("got %v, expected ErrOverwritten", err)
	}
}

func TestWithholdFilesKeepsSettingsAndKnownInputs(t *testing.T) {
	guard, env := createBase(t, map[string]string{".env": "", "fixture": "", "out/cache": "", "tracked": ""})
	guard.Ignored.names = []string{".env", "fixture", "out/cache"}
	if err := guard.Ignored.WithholdFiles(func(name string) bool { return name == "fixture" }, env.Side); err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]bool{".env": true, "fixture": true, "tracked": true, "out": false} {
		if actual := env.HasFile(filepath.Join(env.Root, name)); actual != expected {
			t.Errorf("%s exists: got %v, expected %v", name, actual, expected)
		}
	}
}

func TestFindAccessReportsOnlyFilesThatDifferFromBase(t *testing.T) {
	guard, env := createBase(t, map[string]string{"same": "1", "changed": "head"})
	writeFile(t, filepath.Join(env.Root, "changed"), "base")
	if guard.WatchWorkingTree(nil); !guard.WorkingTree.IsActive() {
		t.Skip("file accesses cannot be observed on this system")
	}
	for name, expected := range map[string]string{"same": "", "changed": "changed"} {
		if actual := guard.WorkingTree.FindAccess(func() { _, _ = os.ReadFile(filepath.Join(guard.workspace.Root, name)) }); actual != expected {
			t.Errorf("reading %s: got %q, expected %q", name, actual, expected)
		}
	}
}

func TestSplitShellWordsMarksCommandStarts(t *testing.T) {
	var actual []string
	for word, startsCommand := range splitShellWords(`env A=1 "my app" x | grep y # comment`) {
		if startsCommand {
			actual = append(actual, word)
		}
	}
	if expected := []string{"env", "A=1", "my app", "grep"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
