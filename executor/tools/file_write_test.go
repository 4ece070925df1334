package tools

import (
	"os"
	"testing"

	"github.com/org/fathom-bench/executor"
)

func TestFileWriteRejectsTrailingSlash(t *testing.T) {
	root := t.TempDir()
	set, err := Open(root, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	_, err = set.runFileWrite(t.Context(), fileWriteArgs{Path: "notes/"})
	if entries, _ := os.ReadDir(root); executor.CodeOf(err) != executor.CodeOf(newArgumentError("")) || len(entries) > 0 {
		t.Errorf("got %v, and the root holds %v", err, entries)
	}
}
