package checkout

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// CopyFiles copies the named files and symbolic links into the directory to. It skips those that exist
// there, and never writes outside it through a link.
func CopyFiles(ctx context.Context, from fs.FS, names []string, to string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	return forEachChunk(ctx, len(names), func(first, end int) error { return copyFiles(from, names[first:end], root) })
}

// forEachChunk calls do concurrently for consecutive index ranges that cover [0, n).
func forEachChunk(ctx context.Context, n int, do func(first, end int) error) error {
	const chunkSize = 128
	parts, running := errgroup.WithContext(ctx)
	parts.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < n && running.Err() == nil; first += chunkSize {
		parts.Go(func() error { return do(first, min(first+chunkSize, n)) })
	}
	return cmp.Or(parts.Wait(), context.Cause(ctx))
}

// copyFiles opens each directory once, because an os.Root resolves the whole path for every file.
func copyFiles(from fs.FS, names []string, root *os.Root) error {
	for len(names) > 0 {
		dir := path.Dir(names[0])
		if err := root.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		destination, err := root.OpenRoot(dir)
		if err != nil {
			return err
		}
		for ; err == nil && len(names) > 0 && path.Dir(names[0]) == dir; names = names[1:] {
			if err = copyFile(from, names[0], destination); errors.Is(err, fs.ErrExist) {
				err = nil
			}
		}
		if err := errors.Join(err, destination.Close()); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from fs.FS, name string, destination *os.Root) error {
	info, err := fs.Lstat(from, name)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := readLink(from, name)
		if err != nil {
			return err
		}
		return destination.Symlink(target, path.Base(name))
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	dest, err := destination.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(dest, source)
	return errors.Join(err, dest.Close())
}

// readLink returns the target of a symbolic link. An archive stores it as the file's content.
func readLink(from fs.FS, name string) (string, error) {
	if links, ok := from.(fs.ReadLinkFS); ok {
		return links.ReadLink(name)
	}
	target, err := fs.ReadFile(from, name)
	return string(target), err
}
