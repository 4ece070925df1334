// Package baseline stores results, their history, and the files that are needed to run their code again.
package baseline

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/jsonerror"
	"github.com/org/fathom-bench/internal/textfile"
)

// Version is the latest stored format. Version 2 adds [Baseline.Retained], and is written only where that is set.
const Version = 2

// MaxBytes bounds a stored baseline.
const MaxBytes = 64 << 20

// maxEntries bounds memory use, because two bytes of JSON can decode to a whole result. A valid baseline within
// MaxBytes has fewer entries.
const maxEntries = 500_000

// A Baseline is what one run stored. Its JSON is that of [bench.Results] with more fields.
type Baseline struct {
	Version int       `json:"version"`
	Saved   time.Time `json:"saved"`
	bench.Results
	Kept Kept `json:"kept,omitzero"`
	// Retained lists the earlier runs that some results come from, newest first.
	// Saved, Commit, Host, Live and Kept describe the other results.
	Retained []RetainedRun `json:"retained,omitempty"`
	History  History       `json:"history"`
	// HistoryErr, if not nil, is why the stored history could not be read. History then holds only this run. The baseline
	// can be compared with, but callers must report Damage before extending it.
	HistoryErr error `json:"-"`
}

// Kept holds the SHA-256 hashes of the files that [Store] holds for a baseline.
type Kept struct {
	// Source is a zip of the working tree, if that differed from the commit.
	Source string `json:"source,omitempty"`
	// Executable is the fathom that ran the built-in scenarios.
	Executable string `json:"executable,omitempty"`
}

// New returns a baseline of results whose history extends those of previous, given nearest first. There are
// several after concurrent pushes. Any of them may be nil.
func New(results *bench.Results, previous ...*Baseline) *Baseline {
	b := &Baseline{Version: 1, Saved: time.Now().UTC().Truncate(time.Second), Results: *results}
	b.Results.Results = slices.Clone(results.Results)
	for i := range b.Results.Results {
		r := &b.Results.Results[i]
		r.Value, r.Samples = roundToDigits(r.Value, 6), slices.Clone(r.Samples)
		for j, sample := range r.Samples {
			r.Samples[j] = roundToDigits(sample, 6)
		}
	}
	var histories []*History
	for _, p := range previous {
		if p != nil {
			histories = append(histories, &p.History)
		}
	}
	b.History = buildBoundedHistory(append(mergeColumns(histories), b.buildSingleRunHistory().listColumns()...))
	return b
}

// Encode writes b to w as JSON.
func (b *Baseline) Encode(w io.Writer) error { return json.NewEncoder(w).Encode(b) }

// Decode reads a baseline. Its errors start with name.
func Decode(r io.Reader, name string) (*Baseline, error) {
	data, err := textfile.Read(r, MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than the %d MiB that a baseline may be", name, MaxBytes>>20)
	}
	for _, list := range []string{"results", "failures", "skipped", "retained", "history.runs", "history.series"} {
		if gjson.GetBytes(data, list+".#").Int() > maxEntries {
			return nil, fmt.Errorf("%s: %s has more than the %d entries that a baseline may have", name, list, maxEntries)
		}
	}
	b := new(Baseline)
	// A later format may not fit our types, but Unmarshal still reads its version.
	stored := struct {
		*Baseline
		History json.RawMessage `json:"history"`
	}{Baseline: b}
	err = jsonerror.Explain(json.Unmarshal(data, &stored), "")
	if b.Version > Version {
		return nil, fmt.Errorf("%s: baseline format %d is newer than this fathom, which reads up to %d; upgrade fathom", name, b.Version, Version)
	}
	if err == nil {
		err = b.validate()
	}
	if err != nil {
		if line := textfile.FindJSONErrorLine(data, err); line > 0 {
			name = fmt.Sprintf("%s:%d", name, line)
		}
		return nil, fmt.Errorf("%s: not a usable baseline: %w", name, err)
	}
	if err = jsonerror.Explain(json.Unmarshal(stored.History, &b.History), "history"); err == nil {
		err = b.History.validate()
	}
	if err != nil {
		b.History, b.HistoryErr = *b.buildSingleRunHistory(), fmt.Errorf("%s: its history is damaged: %w", name, err)
	}
	return b, nil
}

func (b *Baseline) validate() error {
	if b.Version < 1 {
		return errors.New(`it has no "version"; write one with --save-baseline`)
	}
	hash := regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})?$`)
	hashes := []string{b.Commit, b.Kept.Source, b.Kept.Executable}
	for _, run := range b.Retained {
		hashes = append(hashes, run.Commit, run.Kept.Source, run.Kept.Executable)
	}
	for _, name := range hashes {
		if !hash.MatchString(name) {
			return fmt.Errorf("%q is not a hash", name)
		}
	}
	seen := map[bench.Key]bool{}
	for _, r := range b.Results.Results {
		if len(r.Samples) == 0 || r.Name == "" {
			return fmt.Errorf("result %q of %q lacks a name or samples", r.Name, r.Suite)
		}
		if seen[r.Key()] {
			return fmt.Errorf("result %q of %q appears twice in %s", r.Name, r.Suite, r.Unit)
		}
		seen[r.Key()] = true
	}
	return nil
}
