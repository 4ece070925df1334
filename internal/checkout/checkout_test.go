package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func runSteps(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		words := strings.Fields(command)
		var err error
		var output []byte
		if file := filepath.Join(dir, words[1]); words[0] == "write" {
			_ = os.MkdirAll(filepath.Dir(file), 0o755)
			err = os.WriteFile(file, []byte(strings.Join(words[2:], " ")), 0o644)
		} else {
			settings := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "-c", "protocol.file.allow=always"}
			output, err = exec.Command("git", append(settings, words[1:]...)...).CombinedOutput()
		}
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func skipNothing(string) bool { return false }

func TestExportMatchesCopyOfCleanWorkingTree(t *testing.T) {
	library, dir := t.TempDir(), t.TempDir()
	runSteps(t, library, "git init", "write lib.go 1", "git add .", "git commit -m one")
	runSteps(t, dir, "git init", "write a/é.go 1", "write a/gone.go 1", "write .gitattributes *.go export-ignore", "write .gitignore dist",
		"git add .", "git -C . submodule add "+library+" library", "git commit -m one",
		"write dist/app.js 1", "write dist/node_modules/x.js 1")
	repo := must(Open(t.Context(), filepath.Join(dir, "a"), append(os.Environ(), "GIT_DIR="+filepath.Join(library, ".git"))))
	changed := func() []string {
		base, head := t.TempDir(), t.TempDir()
		if err := repo.Export(t.Context(), "HEAD", base); err != nil {
			t.Fatal(err)
		}
		if err := CopyFiles(t.Context(), os.DirFS(repo.Root), must(repo.ListFiles(t.Context(), skipNothing)), head); err != nil {
			t.Fatal(err)
		}
		return must(ListChangedFiles(t.Context(), base, head))
	}
	if _, clean, _ := repo.GetHeadState(t.Context(), skipNothing); !clean || len(changed()) > 0 {
		t.Errorf("clean is %t, and %v differ", clean, changed())
	}
	if got := must(repo.ListIgnoredFiles(t.Context(), skipNothing)); !slices.Equal(got, []string{"dist/app.js"}) {
		t.Errorf("ignored: %v", got)
	}

	runSteps(t, dir, "write a/é.go 2", "write new.go 1", "write library/lib.go 2")
	if err := os.Remove(filepath.Join(dir, "a", "gone.go")); err != nil {
		t.Fatal(err)
	}
	expected := []string{"a/gone.go", "a/é.go", "library/lib.go", "new.go"}
	if _, clean, _ := repo.GetHeadState(t.Context(), skipNothing); clean || !slices.Equal(changed(), expected) {
		t.Errorf("clean is %t, and %v differ; expected %v", clean, changed(), expected)
	}
}

func TestShallowCloneListsAndFetchesParent(t *testing.T) {
	origin, dir := t.TempDir(), t.TempDir()
	runSteps(t, origin, "git init", "git commit --allow-empty -m one", "git commit --allow-empty -m two")
	runSteps(t, dir, "git clone --depth=1 file://"+filepath.ToSlash(origin)+" .")
	repo := must(Open(t.Context(), dir, os.Environ()))
	parent := must(repo.ListParents(t.Context(), "HEAD"))[0]
	if _, err := repo.ResolveCommit(t.Context(), parent); err == nil {
		t.Fatal("the clone is not shallow")
	}
	if err := repo.FetchCommit(t.Context(), parent); err != nil || must(repo.ResolveCommit(t.Context(), parent)) != parent {
		t.Error(err)
	}
}

func TestListChangedFilesDetectsDifferenceAtEndOfLargeFile(t *testing.T) {
	a, b := t.TempDir(), t.TempDir()
	long := strings.Repeat("x", 200_000)
	for file, text := range map[string]string{a + "/same": long, b + "/same": long, a + "/tail": long + "a", b + "/tail": long + "b", b + "/new": ""} {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got := must(ListChangedFiles(t.Context(), a, b)); !slices.Equal(got, []string{"new", "tail"}) {
		t.Errorf("got %v", got)
	}
}
