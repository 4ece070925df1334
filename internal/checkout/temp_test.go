package checkout

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCreateTempDirectoryRemovesOnlyAbandonedDirectories(t *testing.T) {
	parent := t.TempDir()
	active, abandoned := must(CreateTempDirectory(parent)), must(CreateTempDirectory(parent))
	defer active.Close()
	readOnly, unrelated := filepath.Join(abandoned.Path, "head", "modules"), filepath.Join(parent, "fathom-bench")
	runSteps(t, readOnly, "write file 1")
	runSteps(t, unrelated, "write lock 1")
	if err := os.Chmod(readOnly, 0o500); err != nil {
		t.Fatal(err)
	}
	if err := abandoned.lock.Close(); err != nil { // as the end of its process would
		t.Fatal(err)
	}

	next := must(CreateTempDirectory(parent))
	if err := next.Close(); err != nil {
		t.Fatal(err)
	}
	for path, expected := range map[string]bool{active.Path: true, unrelated: true, abandoned.Path: false, next.Path: false} {
		if _, err := os.Stat(path); (err == nil) != expected {
			t.Errorf("%s: expected to exist: %t, got %v", path, expected, err)
		}
	}
}
