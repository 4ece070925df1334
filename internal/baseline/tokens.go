package baseline

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/atomicfile"
)

const tokenSchema = 1

// tokenRecord holds the tokens of each workload's latest run, by provider and model.
type tokenRecord struct {
	Schema int                       `json:"schema"`
	Models map[string][]bench.Result `json:"models"`
}

// getTokenPath returns a path without the extension .json, so that the file is not listed as a baseline.
func (s Store) getTokenPath() string { return filepath.Join(s.Dir, ".tokens") }

// readTokens returns an empty record if the file cannot be read, because the record only refines a cost estimate.
func (s Store) readTokens() (record tokenRecord) {
	data, _ := os.ReadFile(s.getTokenPath())
	if json.Unmarshal(data, &record) != nil || record.Models == nil || record.Schema != tokenSchema {
		record.Models = map[string][]bench.Result{}
	}
	return record
}

// LoadTokens returns the token counts last saved for a model.
func (s Store) LoadTokens(model string) []bench.Result { return s.readTokens().Models[model] }

// SaveTokens atomically replaces the model's token counts that have the same keys as counts.
func (s Store) SaveTokens(model string, counts []bench.Result) error {
	unlock, err := s.acquireLock()
	if err != nil {
		return err
	}
	defer unlock()
	record := s.readTokens()
	if record.Schema > tokenSchema {
		return fmt.Errorf("%s has schema %d, which is newer than this fathom", s.getTokenPath(), record.Schema)
	}
	others := slices.DeleteFunc(record.Models[model], func(old bench.Result) bool {
		return slices.ContainsFunc(counts, func(now bench.Result) bool { return now.Key() == old.Key() })
	})
	record.Schema, record.Models[model] = tokenSchema, append(others, counts...)
	return atomicfile.Write(s.Dir, 0o644, func(w io.Writer) (string, error) { return s.getTokenPath(), json.NewEncoder(w).Encode(record) })
}
