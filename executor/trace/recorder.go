// Package trace records an executor's calls in SQLite and computes statistics from them.
//
// A trace holds each call's tool, batch, outcome, start time and end time. It holds no arguments
// and no output, so it is safe to share. [Summarize] also reads the traces of Fathom, the research
// agent on whose runtime this executor is modeled.
package trace

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/internal/database"
)

func getFormat() database.Format {
	return database.Format{Name: "trace", ID: 0x46746854 /* FthT */, Version: 1, Perm: 0o666, Schema: `
CREATE TABLE calls (
	batch     INTEGER NOT NULL,
	position  INTEGER NOT NULL, -- in the batch, from 0
	call_id   TEXT NOT NULL,
	tool      TEXT NOT NULL,
	start_ns  INTEGER NOT NULL, -- Unix time
	end_ns    INTEGER NOT NULL,
	success   INTEGER NOT NULL,
	code      TEXT NOT NULL,    -- why it failed
	parallel  INTEGER NOT NULL,
	exclusive INTEGER NOT NULL,
	PRIMARY KEY (batch, position)
) STRICT, WITHOUT ROWID`}
}

// maxNameBytes limits the stored length of call IDs and tool names, which come from a model.
const maxNameBytes = 256

// A Recorder is an [executor.Recorder] that appends to a trace file. It is safe for
// concurrent use, and several processes may record to one file.
type Recorder struct {
	path string
	// Times are measured from epoch on the monotonic clock, so wall clock changes do not affect
	// durations.
	epoch time.Time

	mu                sync.Mutex
	conn              *sqlite3.Conn // nil once closed
	lastBatch, insert *sqlite3.Stmt
	err               error
}

// Open opens the trace at path for appending, and creates it if it is missing.
func Open(ctx context.Context, path string) (*Recorder, error) {
	conn, err := getFormat().Open(ctx, path)
	if err != nil {
		return nil, err
	}
	r := &Recorder{path: path, epoch: time.Now(), conn: conn}
	// With synchronous = NORMAL, commits survive a killed process without an fsync for every
	// batch.
	r.err = errors.Join(conn.Exec("PRAGMA synchronous = NORMAL"), database.PrepareStatements(conn, map[**sqlite3.Stmt]string{
		&r.lastBatch: "SELECT max(batch) FROM calls",
		&r.insert:    "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	}))
	if r.err != nil {
		return nil, r.Close()
	}
	return r, nil
}

// Record stores batch atomically before it returns. After an error it stores no further batches,
// so that the trace has no gaps, and Close returns the error.
func (r *Recorder) Record(batch executor.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn != nil && r.err == nil {
		r.err = r.writeBatch(batch)
	}
}

func (r *Recorder) writeBatch(batch executor.Batch) (err error) {
	tx, err := r.conn.BeginImmediate()
	if err != nil {
		return err
	}
	defer tx.End(&err)
	var number int64
	err = database.RunStatement(r.lastBatch, func(row *sqlite3.Stmt) error {
		number = row.ColumnInt64(0) + 1
		return nil
	})
	if err != nil {
		return err
	}
	for i, result := range batch.Results {
		err := database.RunStatement(r.insert, nil, number, int64(i), truncateName(result.ID), truncateName(batch.Calls[i].Name),
			r.toUnixNano(result.Start), r.toUnixNano(result.End),
			result.Success, truncateName(string(result.Code)), result.Parallel, result.Exclusive)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Recorder) toUnixNano(t time.Time) int64 { return r.epoch.UnixNano() + int64(t.Sub(r.epoch)) }

func truncateName(name string) string {
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "\uFFFD")
}

// Close closes the file and returns the first error from Record, if any.
func (r *Recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn != nil {
		r.err = errors.Join(r.err, database.Close(r.conn))
		r.conn = nil
	}
	return database.WrapError(r.path, r.err)
}
