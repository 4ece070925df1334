package checkout

import (
	"os"
	"testing"
)

func TestMayHideEditsFindsFilesThatStatusSkips(t *testing.T) {
	for command, expected := range map[string]bool{
		"git status": false,
		"git update-index --assume-unchanged a/file": true,
		"git update-index --skip-worktree a/file":    true,
		"git sparse-checkout set b":                  false,
	} {
		directory := t.TempDir()
		runSteps(t, directory, "git init", "write a/file 1", "write b/file 1", "git add .", "git commit -m one", command)
		if got := must(must(Open(t.Context(), directory, os.Environ())).MayHideEdits(t.Context())); got != expected {
			t.Errorf("after %s: got %t, expected %t", command, got, expected)
		}
	}
}
