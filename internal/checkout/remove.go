package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// removeEntries deletes the entries of directory that selected accepts, concurrently and as far as it can.
func removeEntries(directory string, selected func(name string) bool) {
	entries, _ := os.ReadDir(directory)
	var removals sync.WaitGroup
	for _, entry := range entries {
		if selected(entry.Name()) {
			removals.Go(func() { removeTree(filepath.Join(directory, entry.Name())) })
		}
	}
	removals.Wait()
}

func removeTree(root string) {
	if os.RemoveAll(root) == nil {
		return
	}
	// Measured code may leave directories read-only, as a module cache does.
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root)
}
