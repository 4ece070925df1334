package tools

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/org/fathom-bench/executor"
)

// maxLinks limits the length of a symbolic link chain, as os.Root does.
const maxLinks = 8

// toLocalPath returns path cleaned and relative to the root directory, or an error if it is
// outside. os.Root checks symbolic links later, when the file is opened.
func (s *Set) toLocalPath(path string) (string, error) {
	name := filepath.Clean(path)
	for _, dir := range s.rootPaths {
		if !filepath.IsAbs(name) {
			break
		}
		if relativePath, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relativePath) {
			name = relativePath
		}
	}
	if !filepath.IsLocal(name) {
		return "", executor.Errorf(executor.Denied, "%s is outside the root directory", path)
	}
	return name, nil
}

// declareRead returns a read Access for the cleaned path that the tool will open.
func (s *Set) declareRead(path string) executor.Access {
	name, err := s.toLocalPath(path)
	if err != nil {
		return executor.Access{Pure: true} // the call will fail before it accesses any file
	}
	return executor.Access{Dir: s.rootPaths[1], Reads: []string{name}}
}

func (s *Set) declareWrite(path string) executor.Access {
	access := s.declareRead(path)
	access.Reads, access.Writes = nil, access.Reads
	return access
}

// wrapFileError prefixes err with name, replacing any operation and path from fs.PathError.
func wrapFileError(name string, err error) error {
	for {
		wrapper, ok := errors.AsType[*fs.PathError](err)
		if !ok {
			break
		}
		err = wrapper.Err
	}
	// os.Root exports no value for this error.
	if err.Error() == "path escapes from parent" {
		return executor.Errorf(executor.Denied, "%s goes through a symbolic link that is absolute or leaves the root directory", filepath.ToSlash(name))
	}
	return fmt.Errorf("%s: %w", filepath.ToSlash(name), err)
}

// openRegularFile opens name with O_NONBLOCK, so that a named pipe is rejected instead of
// blocking.
func openRegularFile(dir *os.Root, name string, mode int) (*os.File, fs.FileInfo, error) {
	file, err := dir.OpenFile(name, mode|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = newArgumentError("is a directory, not a file")
	case !info.Mode().IsRegular():
		err = newArgumentError("is not a regular file")
	default:
		return file, info, nil
	}
	file.Close()
	return nil, nil, err
}

// readFile reads a file of at most limit bytes into buffer.
func readFile(dir *os.Root, name string, limit int, buffer *[]byte) ([]byte, error) {
	file, info, err := openRegularFile(dir, name, os.O_RDONLY)
	if err != nil {
		return nil, wrapFileError(name, err)
	}
	defer file.Close()
	if info.Size() > int64(limit) {
		return nil, wrapFileError(name, newTooLargeError(info.Size(), limit))
	}
	size := int(info.Size())
	*buffer = slices.Grow((*buffer)[:0], size)
	read, err := io.ReadFull(file, (*buffer)[:size])
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) { // the file may have shrunk since Stat
		return nil, wrapFileError(name, err)
	}
	return (*buffer)[:read], nil
}

func newTooLargeError(size int64, limit int) error {
	return executor.Errorf(TooLarge, "%d bytes is over the limit of %d", size, limit)
}

// writeFile atomically creates or replaces the file name with content. A replaced file keeps its
// permissions and owner, and symbolic links to it are preserved.
func (s *Set) writeFile(name string, content []byte) error {
	if len(content) > s.limits.FileBytes {
		return wrapFileError(name, newTooLargeError(int64(len(content)), s.limits.FileBytes))
	}
	// Open the file first to reject directories, pipes and read-only files, as an in-place write
	// would.
	file, old, err := openRegularFile(s.root, name, os.O_WRONLY)
	if err == nil {
		err = file.Close()
	} else if errors.Is(err, fs.ErrNotExist) {
		err = s.root.MkdirAll(filepath.Dir(name), 0o777)
	}
	if err == nil {
		err = s.replaceFile(s.followLinks(name), content, old)
	}
	if err != nil {
		return wrapFileError(name, err)
	}
	return nil
}

// followLinks returns the final target of the symbolic link chain at name. The result is not
// cleaned, because ".." after a linked directory refers to the parent of the link's target.
func (s *Set) followLinks(name string) string {
	for range maxLinks {
		target, err := s.root.Readlink(name)
		if err != nil {
			break
		}
		dir, _ := filepath.Split(name)
		name = dir + target
	}
	return name
}

func (s *Set) replaceFile(name string, content []byte, old fs.FileInfo) error {
	dir, _ := filepath.Split(name)
	tempPath := dir + ".fathom-" + rand.Text()
	permissions := fs.FileMode(0o666)
	if old != nil {
		permissions = old.Mode().Perm()
	}
	err := s.root.WriteFile(tempPath, content, permissions)
	if err == nil && old != nil {
		copyOwner(s.root, tempPath, old)
		err = s.root.Chmod(tempPath, permissions) // the umask may have cleared permission bits
	}
	if err == nil {
		err = s.root.Rename(tempPath, name)
	}
	if err != nil {
		_ = s.root.Remove(tempPath) // the temporary file may not exist
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
