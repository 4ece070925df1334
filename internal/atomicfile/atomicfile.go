// Package atomicfile writes files so that neither a reader nor a crash sees partial content.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const temporaryPrefix = ".partial-"

// Write calls write on a temporary file in directory, and renames that to the path that write
// returns. A new file gets mode less the umask, and a replaced file keeps its permissions.
func Write(directory string, mode fs.FileMode, write func(io.Writer) (path string, err error)) error {
	temporary, err := os.OpenFile(filepath.Join(directory, temporaryPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	path, err := write(temporary)
	if replaced, statErr := os.Stat(path); err == nil && statErr == nil {
		err = temporary.Chmod(replaced.Mode().Perm())
	}
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// RemoveTemporaryFiles removes the temporary files that killed processes left in directory.
// The caller must hold a lock that excludes every other writer.
func RemoveTemporaryFiles(directory string) {
	entries, _ := os.ReadDir(directory) // a stale file only wastes space
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), temporaryPrefix) {
			_ = os.Remove(filepath.Join(directory, entry.Name()))
		}
	}
}
