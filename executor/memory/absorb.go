package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/internal/database"
)

// A Status is the result of absorbing a fact.
type Status string

// The statuses of an [Outcome].
const (
	Stored    Status = "stored"
	Duplicate Status = "duplicate" // the store already contains this fact
	Rejected  Status = "rejected"
)

// An Outcome is the result of [Store.Absorb] for one fact.
type Outcome struct {
	Status Status `json:"status"`
	// ID identifies the stored fact, or the existing fact if Status is Duplicate.
	ID int64 `json:"id,omitzero"`
	// Superseded lists the IDs of the facts that this one replaced.
	Superseded []int64 `json:"superseded,omitempty"`
	// Reason is the validation error if Status is Rejected.
	Reason string `json:"reason,omitempty"`
}

// Absorb stores facts in scope, in order, and returns an outcome for each. A rejected fact does
// not affect the others. If Absorb returns an error, no fact is stored.
//
// A fact supersedes the facts in its Supersedes field, the fact with the same Key, and a fact with
// the same content to which it adds tags, a key, a confidence or further sentences.
func (s *Store) Absorb(ctx context.Context, scope string, facts ...Fact) ([]Outcome, error) {
	if err := s.validateText("the scope", scope, maxLabelChars); err != nil {
		return nil, executor.Errorf(executor.InvalidArguments, "%w", err)
	}
	outcomes := make([]Outcome, len(facts))
	err := s.withDatabase(ctx, func() (err error) {
		tx, err := s.conn.BeginImmediate()
		if err != nil {
			return err
		}
		defer tx.End(&err)
		for i, fact := range facts {
			if outcomes[i], err = s.absorbFact(scope, fact.normalizeFields()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

func (s *Store) absorbFact(scope string, fact Fact) (Outcome, error) {
	if err := s.validateFact(fact); err != nil {
		return newRejection("%v", err), nil
	}
	var replaced []int64
	for _, id := range fact.Supersedes {
		targets, err := findRecords(s.sql.byID, id)
		if err != nil {
			return Outcome{}, err
		}
		if len(targets) == 0 || targets[0].scope != scope {
			return newRejection("it supersedes fact %d, which is not in this scope", id), nil
		}
		if targets[0].SupersededBy == 0 {
			replaced = append(replaced, id)
		}
	}

	normalized := normalizeContent(fact.Content)
	record := Record{scope: scope, Content: fact.Content, Tags: fact.Tags, Key: fact.Key, Confidence: fact.Confidence}
	duplicate, err := s.findDuplicate(scope, normalized, fact.Key)
	if err != nil {
		return Outcome{}, err
	}
	// A duplicate listed in fact.Supersedes is replaced without merging, which lets the caller
	// remove a tag.
	if duplicate != nil && !slices.Contains(replaced, duplicate.ID) {
		record.Tags = sortUnique(slices.Concat(duplicate.Tags, fact.Tags))
		record.Key = cmp.Or(fact.Key, duplicate.Key)
		record.Confidence = cmp.Or(fact.Confidence, duplicate.Confidence)
		if len(replaced) == 0 && len(record.Tags) == len(duplicate.Tags) && record.Key == duplicate.Key && record.Confidence == duplicate.Confidence {
			return Outcome{Status: Duplicate, ID: duplicate.ID}, nil
		}
		if len(record.Tags) > maxTags {
			return newRejection("it would give fact %d more than %d tags", duplicate.ID, maxTags), nil
		}
		replaced = append(replaced, duplicate.ID)
	}
	record.Confidence = cmp.Or(record.Confidence, defaultConfidence)

	implied, err := s.findImpliedPredecessors(record, normalized)
	if err != nil {
		return Outcome{}, err
	}
	return s.storeRecord(record, normalized, sortUnique(append(replaced, implied...)))
}

// findDuplicate returns a current fact in scope whose normalized content equals normalized, or
// nil. It prefers a fact with key, and then one without a key. Facts with different non-empty keys
// are never duplicates.
func (s *Store) findDuplicate(scope, normalized, key string) (*Record, error) {
	candidates, err := findRecords(s.sql.byWording, hashContent(scope, normalized), key)
	switch {
	case err != nil:
		return nil, err
	case len(candidates) > 0 && (key == "" || candidates[0].Key == key) && candidates[0].scope == scope && normalizeContent(candidates[0].Content) == normalized:
		return &candidates[0], nil
	case key == "":
		return nil, nil
	}
	duplicate, err := s.findDuplicate(scope, normalized, "")
	if duplicate == nil || duplicate.Key != "" {
		return nil, err
	}
	return duplicate, nil
}

// findImpliedPredecessors returns the ID of the current fact with record.Key. If the key is empty,
// it returns the facts whose content is the leading sentences of record and that have no key,
// extra tag or higher confidence.
func (s *Store) findImpliedPredecessors(record Record, normalized string) (ids []int64, err error) {
	if record.Key != "" {
		err = forEachRecord(s.sql.byKey, func(existing Record) { ids = append(ids, existing.ID) }, record.scope, record.Key)
		return ids, err
	}
	isMissingTag := func(tag string) bool { return !slices.Contains(record.Tags, tag) }
	for end := range len(normalized) - 1 {
		if normalized[end:end+2] != ". " {
			continue
		}
		prefixRecord, err := s.findDuplicate(record.scope, normalized[:end], "")
		if err != nil {
			return nil, err
		}
		if prefixRecord != nil && prefixRecord.Key == "" && prefixRecord.Confidence <= record.Confidence && !slices.ContainsFunc(prefixRecord.Tags, isMissingTag) {
			ids = append(ids, prefixRecord.ID)
		}
	}
	return ids, nil
}

func (s *Store) storeRecord(record Record, normalized string, replaced []int64) (Outcome, error) {
	id, err := s.insertRecord(record, hashContent(record.scope, normalized))
	if err != nil {
		return Outcome{}, err
	}
	for _, old := range replaced {
		if err := database.RunStatement(s.sql.supersede, nil, id, old); err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{Status: Stored, ID: id, Superseded: replaced}, nil
}

func newRejection(format string, args ...any) Outcome {
	return Outcome{Status: Rejected, Reason: fmt.Sprintf(format, args...)}
}
