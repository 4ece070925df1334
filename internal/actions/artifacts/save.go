package artifacts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/github"
)

// maxFailedDownloads bounds the search for runs that a history lacks.
const maxFailedDownloads = 10

// Save uploads e.Results as the baseline named e.Baseline, unless either is empty, and returns
// the artifact name. The history gains one run for each element of byMachine. Earlier
// baselines that could not be read are described in e.Results.Notes.
func (s BaselineStore) Save(ctx context.Context, e Envelope, byMachine ...*bench.Results) string {
	if e.Baseline == "" || len(e.Results.Results) == 0 {
		return ""
	}
	// Loading after the measurement gives the run of the previous push time to finish.
	earlier := s.loadEarlierBaselines(ctx, e.Baseline, e.Results.Commit)
	b := baseline.New(e.Results)
	previous := earlier.baselines
	for _, run := range byMachine {
		previous = []*baseline.Baseline{baseline.New(run, previous...)}
	}
	b.History = previous[0].History
	b.History.SortByCommits(earlier.lineage)
	if len(earlier.baselines) > 0 {
		b.RetainResults(earlier.baselines[0], s.buildSelector(e))
	}
	if e.IsEdited {
		b.Commit = "" // the results must not be used as those of the commit
	}
	var encoded bytes.Buffer
	saved, err := "", b.Encode(&encoded)
	if err == nil {
		saved, err = s.upload(ctx, github.Upload{Name: e.Baseline, Files: github.Files{baselineFile: encoded.Bytes()}})
	}
	if s.IsMerging && errors.Is(err, github.ErrNameTaken) {
		return e.Baseline // uploaded by another job that merged the same parts
	}
	e.Results.Notes = append(e.Results.Notes, earlier.notes...)
	if err != nil {
		s.Step.Warnf("No baseline was saved: %v. Pull requests still get a verdict, with an earlier commit's history.", err)
	}
	return saved
}

// buildSelector returns a predicate for whether the run of e would have measured an earlier result if it still existed.
// A push runs every suite that exists. The inputs of a manual or scheduled run may select fewer.
func (s BaselineStore) buildSelector(e Envelope) func(bench.Result) bool {
	suites := map[string]bool{}
	for _, result := range e.Results.Results {
		suites[result.Suite] = true
	}
	matchesFilter := func(string, string) bool { return true }
	if filter, err := regexp.Compile(e.Filter); err != nil { // a part of it was redacted
		matchesFilter = func(string, string) bool { return false }
	} else if e.Filter != "" {
		matchesFilter = config.Config{Filter: filter}.GetSamplingOptions().Filter
	}
	return func(result bench.Result) bool {
		return (s.Event.Name == "push" || suites[result.Suite]) && matchesFilter(result.Suite, result.CaseName())
	}
}

// earlierBaselines holds the data that a new baseline inherits.
type earlierBaselines struct {
	// baselines is ordered nearest ancestor first.
	baselines []*baseline.Baseline
	// lineage is the commit and its first parents.
	lineage []string
	// notes describes the baselines that could not be read.
	notes []string
}

// loadEarlierBaselines loads the baselines called name that precede commit. It logs errors
// instead of returning them, because the next save merges the baselines that this one could not read.
func (s BaselineStore) loadEarlierBaselines(ctx context.Context, name, commit string) earlierBaselines {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	index, err := s.listBaselines(ctx, name, commit)
	if len(index.ancestors) == 0 {
		index.ancestors = index.all // after a very long push, or a rewritten branch
	}
	var found baselineSearchResult
	if err == nil {
		found, err = s.findFirstUsable(ctx, index.ancestors)
	}
	earlier := earlierBaselines{lineage: index.lineage, notes: found.notes}
	addWarning := func(format string, args ...any) {
		earlier.notes = append(earlier.notes, strings.ReplaceAll(fmt.Sprintf(format, args...), "`", `"`))
		s.Step.Warnf(format, args...)
	}
	if err != nil {
		addWarning("This baseline lacks the earlier history, which could not be read: %v. The next save that can read it merges both.", err)
		return earlier
	}
	remaining := index.ancestors[len(found.notes):]
	if found.stored != nil {
		earlier.baselines = []*baseline.Baseline{found.stored}
	}
	earlier.baselines, err = loadConcurrentBaselines(ctx, s.Client, earlier.baselines, remaining)
	if err != nil {
		fmt.Fprintf(s.Step, "The history still lacks some runs: %v\n", err)
	}
	if found.stored != nil && found.stored.HistoryErr != nil {
		addWarning("The history goes on from earlier baselines, if there are any: %v.", found.stored.HistoryErr)
	} else if len(earlier.baselines) == 0 && len(found.notes) > 0 {
		addWarning("The history starts again, because no recent baseline is usable. Their artifacts are left as they are.")
	}
	return earlier
}

// loadConcurrentBaselines adds to loaded the baselines among artifacts whose runs it lacks,
// because they were saved concurrently or a save could not read them. If loaded is not
// empty, it holds the baseline of artifacts[0]. The error lists the failed downloads.
func loadConcurrentBaselines(ctx context.Context, client *github.Client, loaded []*baseline.Baseline, artifacts []github.Artifact) ([]*baseline.Baseline, error) {
	uploadCounts := map[string]int{} // a commit may be measured twice
	for _, artifact := range artifacts {
		uploadCounts[artifact.Commit]++
	}
	var errs []error
	for _, artifact := range artifacts[len(loaded):] {
		isOldestKept := func(b *baseline.Baseline) bool {
			return b.History.MayBeTrimmed() && b.History.Runs[0].Commit == artifact.Commit
		}
		if len(errs) == maxFailedDownloads || slices.ContainsFunc(loaded, isOldestKept) {
			break
		}
		if countRuns(loaded, artifact.Commit) >= uploadCounts[artifact.Commit] {
			continue
		}
		if b, err := downloadBaseline(ctx, client, artifact); err != nil {
			errs = append(errs, fmt.Errorf("baseline of %.12s: %w", artifact.Commit, err))
		} else {
			loaded = append(loaded, b)
		}
	}
	return loaded, errors.Join(errs...)
}

func countRuns(baselines []*baseline.Baseline, commit string) int {
	runs := map[baseline.Run]bool{}
	for _, b := range baselines {
		for _, run := range b.History.Runs {
			if run.Commit == commit {
				runs[run] = true
			}
		}
	}
	return len(runs)
}
