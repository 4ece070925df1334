// Package fileaccess records which files are opened, by any process.
//
// It uses inotify, which needs no privileges and works in containers, but does not
// say which process opened a file. Callers attribute an access by when it happened.
// On other systems [Watch] returns [errors.ErrUnsupported].
package fileaccess

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// Accesses holds the absolute paths that were opened during some period, sorted.
type Accesses struct {
	// Files were opened for any purpose, execution included. A file that was created
	// while being watched is not listed.
	Files []string
	// Directories were opened, usually to be listed.
	Directories []string
	// Incomplete is set if accesses may be missing from both lists.
	Incomplete bool
}

// ListDirectories returns root and the directories below it, except those that skip
// accepts. Below node_modules it stops at each package's top directory, where every
// import of the package opens package.json.
func ListDirectories(root string, skip func(directory string) bool) (directories []string) {
	// A directory that cannot be read cannot be watched either.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if path != root && skip(path) {
			return fs.SkipDir
		}
		directories = append(directories, path)
		parent := filepath.Dir(path)
		if strings.HasPrefix(filepath.Base(parent), "@") {
			parent = filepath.Dir(parent)
		}
		if filepath.Base(parent) == "node_modules" && !strings.HasPrefix(entry.Name(), "@") {
			return fs.SkipDir
		}
		return nil
	})
	return directories
}
