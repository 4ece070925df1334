package baseline

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/org/fathom-bench/internal/atomicfile"
)

// acquireLock excludes every other writer of the store, in any process, until unlock is called.
// The operating system releases the lock of a process that dies.
func (s Store) acquireLock() (unlock func(), err error) {
	if err := os.MkdirAll(s.getKeptDirectory(), 0o755); err != nil {
		return nil, err
	}
	if unlock, err = lockedfile.MutexAt(filepath.Join(s.getKeptDirectory(), "lock")).Lock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", s.Dir, err)
	}
	// Baselines may be committed; the lock and the kept files belong to one machine.
	if err := os.WriteFile(filepath.Join(s.getKeptDirectory(), ".gitignore"), []byte("*\n"), 0o644); err != nil {
		unlock()
		return nil, err
	}
	atomicfile.RemoveTemporaryFiles(s.Dir)
	atomicfile.RemoveTemporaryFiles(s.getKeptDirectory())
	return unlock, nil
}
