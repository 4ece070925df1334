// Package fspath answers questions about file system paths that package filepath does not.
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether path, with symbolic links followed, names a file or a directory.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsWithin reports whether path is directory or one of its descendants. It compares
// text only, and is false if directory is empty.
func IsWithin(directory, path string) bool {
	const separator = string(filepath.Separator)
	return directory != "" && strings.HasPrefix(path+separator, strings.TrimSuffix(directory, separator)+separator)
}

// ResolveLinks follows the symbolic links in the longest existing prefix of path.
// A relative path is returned unchanged.
func ResolveLinks(path string) string {
	if !filepath.IsAbs(path) || path == filepath.Dir(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(ResolveLinks(filepath.Dir(filepath.Clean(path))), filepath.Base(path))
}

// MakeAbsolute returns path if it is absolute, and otherwise path joined to directory.
func MakeAbsolute(directory, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(directory, path)
}

// GetRelativeNames returns the slash-separated names, relative to root, of those paths that are within root.
func GetRelativeNames(root string, paths ...string) (names []string) {
	for _, path := range paths {
		if name, err := filepath.Rel(root, path); err == nil && IsWithin(root, path) {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}
