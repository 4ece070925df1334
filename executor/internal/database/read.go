package database

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
)

// ReadSnapshot calls read on a consistent snapshot of the database at path, which another process
// may be writing. It modifies no data and creates no file unless a writer is active, so the
// directory may be read-only. If the file changes during an unlocked read, read is called again.
func ReadSnapshot(ctx context.Context, path string, read func(*sqlite3.Conn) error) error {
	// SQLite stores the log files next to the target of a symbolic link.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	const attempts = 5
	for attempt := range attempts {
		var consistent bool
		consistent, err = tryReadSnapshot(ctx, target, attempt > 0, read)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if consistent {
			return WrapError(path, err)
		}
	}
	return WrapError(path, errors.New("the file was modified during every read attempt; try again"))
}

// tryReadSnapshot calls read once. consistent is false if it read without locks and the file was
// modified meanwhile.
func tryReadSnapshot(ctx context.Context, path string, hasWriter bool, read func(*sqlite3.Conn) error) (consistent bool, err error) {
	before, err := os.Stat(path)
	if err != nil {
		return true, err
	}
	usesWAL, err := inspectHeader(path)
	if err != nil {
		return true, err
	}
	switch {
	case usesWAL && !hasWriter && !fileExists(path+"-wal"):
		// No writer has the database open. Locking would create the -wal and -shm files.
		err = readInTransaction(ctx, path, url.Values{"mode": {"ro"}, "immutable": {"1"}}, read)
	case usesWAL && !hasWriter && !fileExists(path+"-shm"):
		err = readRecoveredCopy(ctx, path, read)
	default:
		err = readInTransaction(ctx, path, url.Values{"mode": {"ro"}}, read)
		if !errors.Is(err, sqlite3.READONLY) && !errors.Is(err, sqlite3.CANTOPEN) {
			return true, err
		}
		err = readRecoveredCopy(ctx, path, read)
	}
	after, statErr := os.Stat(path)
	return statErr == nil && after.Size() == before.Size() && after.ModTime().Equal(before.ModTime()), err
}

func readInTransaction(ctx context.Context, path string, params url.Values, read func(*sqlite3.Conn) error) error {
	conn, err := openConnection(ctx, path, params)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Exec("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; BEGIN"); err != nil {
		return err
	}
	return read(conn)
}

// readRecoveredCopy calls read on a temporary copy of the database, because recovery after a
// killed writer requires write access.
func readRecoveredCopy(ctx context.Context, path string, read func(*sqlite3.Conn) error) error {
	dir, err := os.MkdirTemp("", "fathom-recover-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	copyPath := filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if err := copyFile(copyPath+suffix, path+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return readInTransaction(ctx, copyPath, nil, read)
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
