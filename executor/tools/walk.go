package tools

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/org/fathom-bench/executor"
)

// A walker visits the files under a path in name order, and a directory's files before its
// subdirectories. It follows no symbolic link below the start, so a read Access for the start
// covers every file that it visits. Paths are slash-separated and relative to the root.
type walker struct {
	// includeAll includes hidden, ignored and irregular files.
	includeAll bool
	// skipDirectory, if set, prunes directories below the start.
	skipDirectory func(directory string) bool
	// visit receives the files of one directory. dir is open until visit returns.
	visit func(dir *os.Root, directory string, files []fs.DirEntry) error
	// onListError receives each directory that could not be listed. err starts with its path.
	onListError func(directory string, err error)
	// onIrregularFile, if set, receives the symbolic links, pipes and devices that are not visited.
	onIrregularFile func(name string)
}

// declareTreeRead returns a read Access for start and the ignore file of each of its ancestors.
func (s *Set) declareTreeRead(start string) executor.Access {
	access := s.declareRead(start)
	if !access.Pure {
		for _, directory := range listAncestors(filepath.ToSlash(access.Reads[0])) {
			access.Reads = append(access.Reads, filepath.Join(directory, ignoreFile))
		}
	}
	return access
}

// listAncestors returns the ancestor directories of name, starting at the root.
func listAncestors(name string) []string {
	if name == "." {
		return nil
	}
	return append(listAncestors(path.Dir(name)), path.Dir(name))
}

// walkPath runs w from start, which may be a single file. Ignore rules never exclude start itself.
func (s *Set) walkPath(ctx context.Context, start string, w *walker) error {
	name, err := s.toLocalPath(start)
	if err != nil {
		return err
	}
	info, err := s.root.Stat(name)
	if err != nil {
		return wrapFileError(name, err)
	}
	name = filepath.ToSlash(name)
	if !info.IsDir() {
		// The file may be a link to another directory, so it is opened from the root.
		return w.visit(s.root, ".", []fs.DirEntry{namedFileEntry{fs.FileInfoToDirEntry(info), name}})
	}
	var rules ignoreRules
	if !w.includeAll {
		for _, directory := range listAncestors(name) {
			rules = rules.appendIgnoreFile(s.root, path.Join(directory, ignoreFile), directory)
		}
	}
	return w.walkDirectory(ctx, s.root, name, name, rules)
}

type namedFileEntry struct {
	fs.DirEntry
	name string
}

func (r namedFileEntry) Name() string { return r.name }

func (w *walker) walkDirectory(ctx context.Context, parent *os.Root, name, directory string, rules ignoreRules) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir, entries, err := openDirectory(parent, name)
	if err != nil {
		w.onListError(directory, wrapFileError(directory, err))
		return nil
	}
	defer dir.Close()
	if !w.includeAll && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ignoreFile && entry.Type().IsRegular() }) {
		rules = rules.appendIgnoreFile(dir, ignoreFile, directory)
	}
	var files, directories []fs.DirEntry
	for _, entry := range entries {
		switch {
		case !w.includeAll && (entry.Name()[0] == '.' || rules.isIgnored(directory, entry)):
		case entry.IsDir():
			directories = append(directories, entry)
		case w.includeAll || entry.Type().IsRegular():
			files = append(files, entry)
		case w.onIrregularFile != nil:
			w.onIrregularFile(path.Join(directory, entry.Name()))
		}
	}
	if err := w.visit(dir, directory, files); err != nil {
		return err
	}
	for _, entry := range directories {
		if inner := path.Join(directory, entry.Name()); w.skipDirectory == nil || !w.skipDirectory(inner) {
			if err := w.walkDirectory(ctx, dir, entry.Name(), inner, rules); err != nil {
				return err
			}
		}
	}
	return nil
}

// openDirectory opens the directory name in parent, and returns it with its entries sorted by
// name.
func openDirectory(parent *os.Root, name string) (*os.Root, []fs.DirEntry, error) {
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, nil, err
	}
	entries, err := readEntries(dir)
	if err != nil {
		dir.Close()
		return nil, nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return dir, entries, nil
}

// readEntries lists dir through its full path, after verifying that the path still refers to the
// same directory. Listing through os.Root costs a system call for every entry.
func readEntries(dir *os.Root) ([]fs.DirEntry, error) {
	checked, err := dir.Stat(".")
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(dir.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(checked, opened) {
		return nil, errors.New("the directory was replaced while it was being listed")
	}
	return file.ReadDir(0)
}
