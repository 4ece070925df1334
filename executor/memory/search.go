package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/internal/database"
)

const (
	defaultLimit      = 5
	maxLimit          = 100
	digestTodoCount   = 5
	digestRecentCount = 3
)

// A Query is a full-text search in one scope.
type Query struct {
	Scope string
	// Text is a list of search words. There are no operators.
	Text string
	// Limit is the maximum number of hits, up to 100. Zero means 5.
	Limit             int
	IncludeSuperseded bool
}

// A Hit is a fact that matches a query.
type Hit struct {
	Record
	// Score is between 0 and 1, and higher is better.
	Score float64 `json:"score"`
}

// A Digest summarizes a scope for an agent that starts work on a topic.
type Digest struct {
	Relevant []Hit `json:"relevant"`
	// Todos holds the newest current facts tagged "todo". OpenTodos is the total number of such
	// facts.
	Todos     []Record `json:"todos"`
	OpenTodos int      `json:"open_todos"`
	Recent    []Record `json:"recent"`
	// Facts counts the current facts in the scope.
	Facts int `json:"facts"`
}

// Search returns the facts that match query, highest score first. The result depends only on the
// stored facts. The first search loads the whole store into an in-memory index.
func (s *Store) Search(ctx context.Context, query Query) ([]Hit, error) {
	var matches []match
	err := s.withIndex(ctx, &query, func(x *index) { matches = s.rankDocuments(x, query) })
	if err != nil {
		return nil, err
	}
	return s.loadHits(ctx, matches)
}

// Digest returns the hits for a query, which may be empty, with the open tasks and the newest facts.
func (s *Store) Digest(ctx context.Context, query Query) (digest Digest, err error) {
	var matches []match
	var todos, recent []int64
	err = s.withIndex(ctx, &query, func(x *index) {
		matches, todos, recent = s.rankDocuments(x, query), x.listOpenTodoIDs(), x.listNewestIDs(digestRecentCount)
		digest.Facts, digest.OpenTodos = x.currentCount, len(todos)
	})
	if err != nil {
		return Digest{}, err
	}
	if digest.Relevant, err = s.loadHits(ctx, matches); err != nil {
		return Digest{}, err
	}
	if digest.Todos, err = s.loadRecords(ctx, todos[:min(len(todos), digestTodoCount)]); err != nil {
		return Digest{}, err
	}
	digest.Recent, err = s.loadRecords(ctx, recent)
	return digest, err
}

// withIndex validates query, fills in its default limit, and calls use with the refreshed index of
// query.Scope under a read lock.
func (s *Store) withIndex(ctx context.Context, query *Query, use func(*index)) error {
	if query.Limit < 0 || query.Limit > maxLimit {
		return executor.Errorf(executor.InvalidArguments, "cannot return %d facts; ask for 1 to %d", query.Limit, maxLimit)
	}
	if utf8.RuneCountInString(query.Text) > maxContentChars {
		return executor.Errorf(executor.InvalidArguments, "the query is longer than %d characters", maxContentChars)
	}
	query.Limit = cmp.Or(query.Limit, defaultLimit)
	err := s.withDatabase(ctx, func() error {
		err := s.refreshIndexes()
		if err == nil {
			s.mu.RLock() // acquired under connLock, so that no partial refresh can intervene
		}
		return err
	})
	if err != nil {
		return err
	}
	defer s.mu.RUnlock()
	use(cmp.Or(s.indexes[query.Scope], &index{}))
	return nil
}

// refreshIndexes indexes the facts that any process has stored since the last complete refresh. It
// resumes where a cancelled refresh stopped.
func (s *Store) refreshIndexes() (err error) {
	defer s.conn.Begin().End(&err)
	var lastStoredID int64
	err = database.RunStatement(s.sql.lastID, func(row *sqlite3.Stmt) error {
		lastStoredID = row.ColumnInt64(0)
		return nil
	})
	if err != nil || lastStoredID == s.lastRefreshedID {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	err = forEachRecord(s.sql.addedAfter, func(record Record) {
		if s.indexes[record.scope] == nil {
			s.indexes[record.scope] = newIndex()
		}
		s.indexes[record.scope].addRecord(record)
		s.lastIndexedID = record.ID
	}, s.lastIndexedID)
	if err != nil {
		return err
	}
	// A fact is superseded only by inserting a new one, so this query finds every modified row.
	err = forEachRecord(s.sql.supersededAfter, func(record Record) {
		if x := s.indexes[record.scope]; x != nil {
			x.markSuperseded(record)
		}
	}, s.lastRefreshedID)
	if err == nil {
		s.lastRefreshedID = lastStoredID
	}
	return err
}

func (s *Store) rankDocuments(x *index, query Query) []match {
	accumulators, _ := s.accumulatorPool.Get().(*[]accumulator)
	if accumulators == nil {
		accumulators = new([]accumulator)
	}
	*accumulators = slices.Grow((*accumulators)[:0], len(x.documents))[:len(x.documents)]
	matches := x.rankDocuments(query, *accumulators)
	s.accumulatorPool.Put(accumulators)
	return matches
}

func (s *Store) loadHits(ctx context.Context, matches []match) ([]Hit, error) {
	ids := make([]int64, len(matches))
	for i, match := range matches {
		ids[i] = match.id
	}
	records, err := s.loadRecords(ctx, ids)
	if err != nil {
		return nil, err
	}
	hits := make([]Hit, len(records))
	for i, record := range records {
		hits[i] = Hit{record, math.Round(float64(matches[i].score)*1e4) / 1e4}
	}
	return hits, nil
}

func (s *Store) loadRecords(ctx context.Context, ids []int64) ([]Record, error) {
	records := make([]Record, 0, len(ids))
	err := s.withDatabase(ctx, func() (err error) {
		defer s.conn.Begin().End(&err)
		for i, id := range ids {
			if err := forEachRecord(s.sql.byID, func(record Record) { records = append(records, record) }, id); err != nil {
				return err
			}
			if len(records) == i {
				return fmt.Errorf("fact %d was deleted by another program; open the store again", id)
			}
		}
		return nil
	})
	return records, err
}
