package executor

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	separator = string(filepath.Separator)
	// A path that exceeds one of these limits is left unresolved, and conflicts with every path.
	maxLinks          = 64
	maxPathComponents = 512
	maxPathBytes      = 32 << 10
)

// An accessSet is the paths of one call, resolved against the current state of the file system.
type accessSet struct {
	paths []resolvedPath
	// traversedKeys holds the keys of the links and directories that resolution went through.
	traversedKeys []string
	// unresolved is set if a path could not be resolved, so it may refer to any file.
	unresolved bool
}

// A resolvedPath is a file, or a directory and its descendants. It need not exist.
type resolvedPath struct {
	key   string
	write bool
	// info is nil if the path does not exist.
	info fs.FileInfo
}

// normalizePath returns a key for path such that a directory's key is a prefix of its descendants'
// keys. It ignores case and Unicode normalization form, as some file systems do; on the others
// this only reduces concurrency.
func normalizePath(path string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSuffix(path, separator))) + separator
}

func (p *resolvedPath) overlapsPath(q *resolvedPath) bool {
	switch {
	case strings.HasPrefix(p.key, q.key), strings.HasPrefix(q.key, p.key):
		return true
	case p.info == nil || q.info == nil:
		return false
	case p.info.IsDir() != q.info.IsDir():
		// Any directory may contain another link to a hard-linked file.
		return hasHardLinks(p.info) || hasHardLinks(q.info)
	}
	return os.SameFile(p.info, q.info)
}

func (f *accessSet) conflictsWith(g *accessSet) bool {
	if f.unresolved || g.unresolved {
		return true
	}
	for i := range f.paths {
		for j := range g.paths {
			if p, q := &f.paths[i], &g.paths[j]; (p.write || q.write) && p.overlapsPath(q) {
				return true
			}
		}
	}
	return false
}

// invalidatesPaths reports whether f may remove a link or directory that g was resolved through.
func (f *accessSet) invalidatesPaths(g *accessSet) bool {
	return slices.ContainsFunc(g.traversedKeys, func(key string) bool {
		return slices.ContainsFunc(f.paths, func(p resolvedPath) bool { return p.write && strings.HasPrefix(key, p.key) })
	})
}

// A pathResolver caches Lstat results by path. It is valid only while no call is running.
type pathResolver map[string]fs.FileInfo

func (r pathResolver) resolveAccess(access *Access) (f accessSet) {
	for i, path := range slices.Concat(access.Reads, access.Writes) {
		write := i >= len(access.Reads)
		path, err := joinAbsolutePath(access.Dir, path)
		if err != nil {
			return accessSet{unresolved: true}
		}
		r.resolvePath(&f, path, write)
		// The kernel resolves "link/.." to the parent of the link's target, but a tool that cleans
		// its paths first gets the parent of the link. Add both.
		if strings.Contains(path, "..") {
			r.resolvePath(&f, filepath.Clean(path), write)
		}
	}
	return f
}

// joinAbsolutePath resolves path against dir without cleaning it, because cleaning would drop a
// link that precedes "..".
func joinAbsolutePath(dir, path string) (string, error) {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path, nil
	}
	if !filepath.IsAbs(dir) {
		workingDirectory, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = workingDirectory + separator + dir
	}
	return filepath.FromSlash(dir) + separator + path, nil
}

// resolvePath adds the absolute path to f. Unlike [filepath.EvalSymlinks], it continues past
// components that do not exist yet, and records the links and directories that it traverses.
func (r pathResolver) resolvePath(f *accessSet, path string, write bool) {
	current, rest := splitRoot(path)
	// originalLength is the length of the suffix of rest that came from path, not from a link
	// target.
	originalLength := len(rest)
	for linkCount, componentCount := 0, 0; rest != ""; componentCount++ {
		if linkCount > maxLinks || componentCount > maxPathComponents || len(rest) > maxPathBytes {
			f.unresolved = true
			return
		}
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		fromLink, last := linkCount > 0 && len(rest) >= originalLength, strings.Trim(rest, separator+".") == ""
		originalLength = min(originalLength, len(rest))
		if name == ".." {
			r.addDirectoryDependency(f, current, write)
		}
		next := filepath.Join(current, name)
		// Windows reports a junction as fs.ModeIrregular.
		if info := r.getFileInfo(next); info == nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
			if current = next; fromLink && !last {
				r.addDirectoryDependency(f, current, write)
			}
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			f.unresolved = true
			return
		}
		// Writing to a link may replace the link itself.
		f.paths = append(f.paths, resolvedPath{key: normalizePath(next), write: write && last})
		f.traversedKeys = append(f.traversedKeys, normalizePath(next))
		if target = filepath.FromSlash(target); filepath.IsAbs(target) {
			current, target = splitRoot(target)
		}
		rest, linkCount = target+separator+rest, linkCount+1
	}
	f.paths = append(f.paths, resolvedPath{normalizePath(current), write, r.getFileInfo(current)})
}

// addDirectoryDependency adds a traversed directory that is not an ancestor of the resolved path.
// The call's outcome depends on whether another call has created that directory.
func (r pathResolver) addDirectoryDependency(f *accessSet, path string, write bool) {
	if info := r.getFileInfo(path); info != nil && info.IsDir() {
		f.traversedKeys = append(f.traversedKeys, normalizePath(path))
	} else {
		f.paths = append(f.paths, resolvedPath{key: normalizePath(path), write: write})
	}
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + separator, path[len(volume):]
}

func (r pathResolver) getFileInfo(path string) fs.FileInfo {
	info, seen := r[path]
	if !seen {
		info, _ = os.Lstat(path) // a path that cannot be accessed is compared by name
		r[path] = info
	}
	return info
}
