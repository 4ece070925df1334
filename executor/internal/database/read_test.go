package database

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
)

func TestReadSnapshotRetriesAfterConcurrentWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.db")
	format := Format{Name: "test", ID: 1, Version: 1, Perm: 0o600, Schema: "CREATE TABLE rows (x)"}
	addRow := func() {
		conn, err := format.Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if err := conn.Exec("INSERT INTO rows VALUES (1)"); err != nil {
			t.Fatal(err)
		}
	}
	addRow()
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}

	var reads, rows int64
	err := ReadSnapshot(t.Context(), path, func(conn *sqlite3.Conn) (err error) {
		reads++
		rows, err = QueryInt(conn, "SELECT count(*) FROM rows")
		addRow()
		return err
	})
	if err != nil || reads != 2 || rows != 2 {
		t.Errorf("saw %d rows at read %d (%v), expected 2 at read 2", rows, reads, err)
	}
}
