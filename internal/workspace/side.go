package workspace

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/org/fathom-bench/internal/fspath"
)

// A Side is one version of the code in a comparison: base or head.
type Side struct {
	IsHead bool
	// Root is the top-level directory of the side's copy. It is empty if head
	// runs in the working tree, or if base has no source.
	Root string

	workingDirectories []string
	recordedModTimes   map[string]time.Time
}

// HasFile reports whether path exists in the side's copy.
func (s *Side) HasFile(path string) bool { return fspath.IsWithin(s.Root, path) && fspath.Exists(path) }

// IsWorkingDirectory reports whether path is the Dir of one of the side's environments.
func (s *Side) IsWorkingDirectory(path string) bool {
	return slices.Contains(s.workingDirectories, path)
}

// RemoveFiles deletes names, which are relative to s.Root. It never follows a symbolic link out of the copy.
func (s *Side) RemoveFiles(names []string) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// RecordModTime stores the modification time of path for [Side.IsModified].
func (s *Side) RecordModTime(path string) {
	if s.HasFile(path) { // a file that was just copied could get the same timestamp when it is rewritten
		_ = os.Chtimes(path, time.Time{}, time.Unix(1, 0))
	}
	if s.recordedModTimes == nil {
		s.recordedModTimes = map[string]time.Time{}
	}
	if info, err := os.Stat(path); err == nil {
		s.recordedModTimes[path] = info.ModTime()
	}
}

// IsModified reports whether path has been created or written since [Side.RecordModTime].
func (s *Side) IsModified(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.ModTime().Equal(s.recordedModTimes[path])
}
