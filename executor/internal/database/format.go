// Package database opens the SQLite files of memory stores and traces.
package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	// lockTimeout is how long to wait for another process to finish writing.
	lockTimeout = 30 * time.Second
	// maxValueBytes prevents a corrupt length field from exhausting SQLite's heap.
	maxValueBytes = 16 << 20
	// maxInMemoryBytes is the size limit of an in-memory database.
	maxInMemoryBytes = 512 << 20
)

// A Format describes one kind of database file. ID and Version are stored in the SQLite header.
type Format struct {
	Name    string // used in error messages, such as "trace"
	ID      int32
	Version int
	Schema  string
	Perm    fs.FileMode // permissions of a new file
}

// MatchesHeader reports whether conn has this format's ID. It returns an error if the version differs.
func (f Format) MatchesHeader(conn *sqlite3.Conn) (bool, error) {
	id, err := QueryInt(conn, "PRAGMA application_id")
	if err != nil || id != int64(f.ID) {
		return false, err
	}
	version, err := QueryInt(conn, "PRAGMA user_version")
	switch {
	case err != nil:
		return false, err
	case version > int64(f.Version):
		return false, fmt.Errorf("%s format version %d is newer than version %d, which this program reads; upgrade fathom", f.Name, version, f.Version)
	case version < int64(f.Version):
		return false, fmt.Errorf("corrupt header: %s format version %d does not exist", f.Name, version)
	}
	return true, nil
}

// Open opens path for writing, and creates the file and its directory if they are missing. It
// rejects a file of any other format without modifying it.
func (f Format) Open(ctx context.Context, path string) (*sqlite3.Conn, error) {
	if err := f.createFile(path); err != nil {
		return nil, err
	}
	// modeof gives the write-ahead log the permissions of the file itself.
	conn, err := openConnection(ctx, path, url.Values{"modeof": {path}})
	if err != nil {
		return nil, WrapError(path, err)
	}
	if err = f.createSchema(conn); err == nil {
		err = enableWriteAheadLog(ctx, conn)
	}
	if err != nil {
		conn.Close()
		return nil, WrapError(path, err)
	}
	conn.SetInterrupt(context.Background())
	return conn, nil
}

// OpenInMemory returns an empty database that is discarded when it is closed.
func (f Format) OpenInMemory(ctx context.Context) (*sqlite3.Conn, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, 2*maxInMemoryBytes), ":memory:")
	if err != nil {
		return nil, err
	}
	// Limit the page count: a full database returns an error, whereas a full heap panics.
	if err = conn.Exec(fmt.Sprintf("PRAGMA page_size = 4096; PRAGMA max_page_count = %d", maxInMemoryBytes/4096)); err == nil {
		err = f.createSchema(conn)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (f Format) createFile(path string) error {
	if path == "" {
		return fmt.Errorf("the path of the %s is empty; give a file name", f.Name)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, f.Perm)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if _, err := inspectHeader(path); !errors.Is(err, errEmpty) {
		return WrapError(path, err)
	}
	return nil
}

// createSchema creates the schema in an empty database.
func (f Format) createSchema(conn *sqlite3.Conn) (err error) {
	if ok, err := f.MatchesHeader(conn); ok || err != nil {
		return err
	}
	tx, err := conn.BeginImmediate()
	if err != nil {
		return err
	}
	defer tx.End(&err)
	// Another process may have created the schema before this one acquired the lock.
	if ok, err := f.MatchesHeader(conn); ok || err != nil {
		return err
	}
	objects, err := QueryInt(conn, "SELECT count(*) FROM sqlite_schema")
	if err != nil {
		return err
	}
	if objects > 0 {
		return fmt.Errorf("this SQLite database is not a fathom %s; name another file", f.Name)
	}
	return conn.Exec(fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = %d", f.Schema, f.ID, f.Version))
}

// enableWriteAheadLog switches conn to WAL mode. It retries for up to lockTimeout, because
// SQLite's busy timeout does not apply to this lock.
func enableWriteAheadLog(ctx context.Context, conn *sqlite3.Conn) error {
	deadline := time.Now().Add(lockTimeout)
	for {
		err := conn.Exec("PRAGMA journal_mode = WAL")
		if !errors.Is(err, sqlite3.BUSY) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
		}
	}
}

// openConnection opens the existing file at path. Its statements are interrupted when ctx is done.
func openConnection(ctx context.Context, path string, params url.Values) (*sqlite3.Conn, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme:   "file",
		Opaque:   (&url.URL{Path: filepath.ToSlash(absolute)}).EscapedPath(),
		RawQuery: strings.ReplaceAll(params.Encode(), "+", "%20"), // SQLite does not decode + as a space
	}
	conn, err := sqlite3.OpenFlags(uri.String(), sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	conn.SetInterrupt(ctx)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	if err := conn.BusyTimeout(lockTimeout); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
