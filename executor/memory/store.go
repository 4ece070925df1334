// Package memory is an agent's long-term memory: it stores facts in SQLite and ranks them by
// TF-IDF and BM25.
//
// It needs no model and no network. Facts are never deleted or rewritten. A fact is excluded from
// search results only when a later fact supersedes it, and similarity alone never supersedes a
// fact.
package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor/internal/database"
	"github.com/org/fathom-bench/executor/internal/secrets"
	"github.com/org/fathom-bench/internal/jsonerror"
)

func getFormat() database.Format {
	return database.Format{Name: "memory store", ID: 0x4674684d /* FthM */, Version: 1, Perm: 0o600, Schema: `
CREATE TABLE facts (
	id            INTEGER PRIMARY KEY,
	scope         TEXT NOT NULL,
	content       TEXT NOT NULL,
	tags          TEXT NOT NULL,    -- a JSON array
	key           TEXT NOT NULL,
	confidence    REAL NOT NULL,
	superseded_by INTEGER REFERENCES facts,
	created_ms    INTEGER NOT NULL, -- Unix time
	wording_hash  INTEGER NOT NULL
) STRICT;
CREATE INDEX current_wordings ON facts (wording_hash, key) WHERE superseded_by IS NULL;
CREATE INDEX current_keys ON facts (scope, key) WHERE superseded_by IS NULL AND key != '';
CREATE INDEX successors ON facts (superseded_by) WHERE superseded_by IS NOT NULL`}
}

const selectRecords = "SELECT id, scope, content, tags, key, confidence, superseded_by FROM facts "

// A Record is a stored fact.
type Record struct {
	ID         int64    `json:"id"`
	Content    string   `json:"content"`
	Tags       []string `json:"tags,omitempty"`
	Key        string   `json:"key,omitempty"`
	Confidence float64  `json:"confidence"`
	// SupersededBy is the ID of the fact that replaced this one, or 0 while it is current.
	SupersededBy int64 `json:"superseded_by,omitzero"`

	scope string
}

// A Store holds facts. It is safe for concurrent use, and several processes may open one file.
type Store struct {
	name string // used in error messages

	// connLock guards conn and its statements. It is a channel so that waiting can be cancelled.
	connLock chan struct{}
	conn     *sqlite3.Conn // nil once closed
	sql      struct {
		insert, supersede, lastID, byID, byWording, byKey, addedAfter, supersededAfter *sqlite3.Stmt
	}

	// indexes holds one index for each scope. Modifying it requires both connLock and mu.
	mu              sync.RWMutex
	indexes         map[string]*index
	lastIndexedID   int64 // ID of the last fact added to indexes
	lastRefreshedID int64 // highest fact ID at the end of the last complete refresh

	accumulatorPool sync.Pool
	secrets         secrets.Detector
}

// Open opens the store at path, and creates it if it is missing.
func Open(ctx context.Context, path string) (*Store, error) {
	conn, err := getFormat().Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return newStore(conn, path)
}

// OpenInMemory returns an empty store that lasts until it is closed.
func OpenInMemory(ctx context.Context) (*Store, error) {
	conn, err := getFormat().OpenInMemory(ctx)
	if err != nil {
		return nil, err
	}
	return newStore(conn, getFormat().Name)
}

func newStore(conn *sqlite3.Conn, name string) (*Store, error) {
	s := &Store{name: name, connLock: make(chan struct{}, 1), conn: conn, indexes: map[string]*index{}, secrets: secrets.NewDetector()}
	err := errors.Join(conn.Exec("PRAGMA synchronous = FULL"), database.PrepareStatements(conn, map[**sqlite3.Stmt]string{
		&s.sql.insert:          "INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, NULL, ?, ?)",
		&s.sql.supersede:       "UPDATE facts SET superseded_by = ? WHERE id = ?",
		&s.sql.lastID:          "SELECT max(id) FROM facts",
		&s.sql.byID:            selectRecords + "WHERE id = ?",
		&s.sql.byWording:       selectRecords + "WHERE wording_hash = ? AND key >= ? AND superseded_by IS NULL ORDER BY key LIMIT 1",
		&s.sql.byKey:           selectRecords + "WHERE scope = ? AND key = ? AND superseded_by IS NULL AND key != ''",
		&s.sql.addedAfter:      selectRecords + "WHERE id > ? ORDER BY id",
		&s.sql.supersededAfter: selectRecords + "WHERE superseded_by > ?",
	}))
	if err != nil {
		return nil, database.WrapError(name, errors.Join(err, database.Close(conn)))
	}
	return s, nil
}

// Close waits for the running database operation, if any, and closes the store.
func (s *Store) Close() error {
	s.connLock <- struct{}{}
	defer func() { <-s.connLock }()
	if s.conn == nil {
		return nil
	}
	conn := s.conn
	s.conn = nil
	return database.WrapError(s.name, database.Close(conn))
}

// withDatabase calls use while holding connLock. Statements are interrupted when ctx is done.
func (s *Store) withDatabase(ctx context.Context, use func() error) error {
	select {
	case s.connLock <- struct{}{}:
		defer func() { <-s.connLock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.conn == nil {
		return fmt.Errorf("%s is closed", s.name)
	}
	defer s.conn.SetInterrupt(s.conn.SetInterrupt(ctx))
	err := use()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return database.WrapError(s.name, err)
}

// forEachRecord runs stmt, which must begin with selectRecords, and calls visit for each row.
func forEachRecord(stmt *sqlite3.Stmt, visit func(Record), args ...any) error {
	return database.RunStatement(stmt, func(row *sqlite3.Stmt) error {
		record := Record{
			ID: row.ColumnInt64(0), scope: row.ColumnText(1), Content: row.ColumnText(2),
			Key: row.ColumnText(4), Confidence: row.ColumnFloat(5), SupersededBy: row.ColumnInt64(6),
		}
		if tags := row.ColumnRawText(3); string(tags) != "[]" {
			var decoded []string
			if err := json.Unmarshal(tags, &decoded); err != nil {
				return fmt.Errorf("corrupt store: tags of fact %d: %w", record.ID, jsonerror.Explain(err, "tags"))
			}
			record.Tags = decoded
		}
		visit(record)
		return nil
	}, args...)
}

func findRecords(stmt *sqlite3.Stmt, args ...any) (records []Record, err error) {
	err = forEachRecord(stmt, func(record Record) { records = append(records, record) }, args...)
	return records, err
}

func (s *Store) insertRecord(record Record, contentHash int64) (id int64, err error) {
	tags := []byte("[]")
	if len(record.Tags) > 0 {
		if tags, err = json.Marshal(record.Tags); err != nil {
			return 0, err
		}
	}
	err = database.RunStatement(s.sql.insert, nil, record.scope, record.Content, string(tags), record.Key, record.Confidence, time.Now().UnixMilli(), contentHash)
	return s.conn.LastInsertRowID(), err
}
