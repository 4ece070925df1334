package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// SkipFunc reports whether to leave out a file, named by its slash-separated path from the root.
type SkipFunc func(name string) bool

// ListFiles lists the working tree: tracked files and those that could be added.
func (r *Repo) ListFiles(ctx context.Context, skip SkipFunc) (files []string, err error) {
	list, err := r.runGit(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	names := splitNullSeparated(list)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		info, err := os.Lstat(path.Join(r.Root, name))
		switch {
		case err != nil || skip(name): // deleted
		case !info.IsDir():
			files = append(files, name)
		case r.openNested(name) != nil:
			inner, err := r.openNested(name).ListFiles(ctx, func(in string) bool { return skip(path.Join(name, in)) })
			if err != nil {
				return nil, err
			}
			for _, in := range inner {
				files = append(files, path.Join(name, in))
			}
		}
	}
	return files, nil
}

// ListProjectFiles lists the files of a project that is not in a repository.
func ListProjectFiles(root string, skip SkipFunc) ([]string, error) {
	const maxProjectBytes = 4 << 30
	files, err := listFilesBelow(root, ".", skip, maxProjectBytes)
	if errors.Is(err, errTooLarge) {
		return nil, errors.New(root + " holds over 4 GiB and is not a git repository, which would tell its code from the rest")
	}
	return files, err
}

var errTooLarge = errors.New("too large")

func listFilesBelow(root, start string, skip SkipFunc, remainingBytes int64) (files []string, err error) {
	installed := strings.Fields(".git .cache .venv venv __pycache__ node_modules target")
	// git lists the files of such a directory one by one if the directory itself is not ignored.
	for directory := path.Dir(start); directory != "."; directory = path.Dir(directory) {
		if path.Base(directory) == "__pycache__" {
			return nil, nil
		}
	}
	if info, err := os.Lstat(path.Join(root, start)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return []string{start}, nil // WalkDir would follow it
	}
	err = fs.WalkDir(os.DirFS(root), start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (skip(name) || slices.Contains(installed, entry.Name()) || isToolDirectory(path.Join(root, name))):
			return fs.SkipDir
		case entry.IsDir() || skip(name):
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if remainingBytes -= info.Size(); remainingBytes < 0 {
			return errTooLarge
		}
		files = append(files, name)
		return nil
	})
	return files, err
}

// isToolDirectory reports whether directory is tagged as a cache, or is a Python environment.
func isToolDirectory(directory string) bool {
	return slices.ContainsFunc([]string{"CACHEDIR.TAG", "pyvenv.cfg"}, func(marker string) bool {
		_, err := os.Lstat(path.Join(directory, marker))
		return err == nil
	})
}
