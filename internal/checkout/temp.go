package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	tempPrefix = "fathom-"
	lockFile   = "lock"
	// lockedMarkerFile is created once lockFile is held. A directory without it is
	// still being created, or is not a [TempDirectory], and is never removed.
	lockedMarkerFile = "remove-when-unlocked.v1"
)

// A TempDirectory holds all temporary files of one run. It is locked for as long
// as the process lives, which lets a later run tell that it was abandoned.
type TempDirectory struct {
	Path string
	lock *flock.Flock
}

// CreateTempDirectory creates a TempDirectory in parent, and first removes those
// that killed runs left there.
func CreateTempDirectory(parent string) (*TempDirectory, error) {
	removeAbandoned(parent)
	path, err := os.MkdirTemp(parent, tempPrefix)
	if err != nil {
		return nil, err
	}
	temp := &TempDirectory{Path: path, lock: flock.New(filepath.Join(path, lockFile))}
	if temp.lock.Lock() != nil {
		return temp, nil //nolint:nilerr // on a file system without locks, only this run removes it
	}
	if err := os.WriteFile(filepath.Join(path, lockedMarkerFile), nil, 0o600); err != nil {
		return nil, errors.Join(err, temp.Close())
	}
	return temp, nil
}

// Close removes the directory. The lock files go last, so that a run which is
// killed while removing leaves a directory that the next run still recognizes.
func (t *TempDirectory) Close() error {
	removeEntries(t.Path, func(name string) bool { return name != lockFile && name != lockedMarkerFile })
	return errors.Join(t.lock.Close(), os.RemoveAll(t.Path))
}

func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // creating the new directory reports the error
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), tempPrefix) || !isOwnedByUser(entry) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		if _, err := os.Lstat(filepath.Join(path, lockedMarkerFile)); err != nil {
			continue
		}
		abandoned := TempDirectory{Path: path, lock: flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDWR))}
		if locked, _ := abandoned.lock.TryLock(); locked {
			_ = abandoned.Close() // the next run tries again
		}
	}
}
