package baseline

import (
	"cmp"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
)

// A RetainedRun is an earlier run, some of whose results a partial save left in place.
// It identifies the code and the machine that those results describe.
type RetainedRun struct {
	Commit string      `json:"commit,omitempty"`
	Saved  time.Time   `json:"saved"`
	Host   host.Record `json:"host"`
	Live   *bench.Live `json:"live,omitempty"`
	Kept   Kept        `json:"kept,omitzero"`
	// Benchmarks lists, by suite, the names of its results among the baseline's.
	Benchmarks map[string][]string `json:"benchmarks"`
}

func getBenchmarkKey(r bench.Result) bench.Key { return bench.Key{Suite: r.Suite, Name: r.Name} }

// listRuns returns the runs behind b's results, newest first, each as a baseline of its own results.
func (b *Baseline) listRuns() []*Baseline {
	latest := *b
	latest.Retained, latest.Results.Results = nil, nil
	runs, runIndex := []*Baseline{&latest}, map[bench.Key]int{}
	for _, retained := range b.Retained {
		run := latest
		run.Commit, run.Saved, run.Host, run.Live, run.Kept = retained.Commit, retained.Saved, retained.Host, retained.Live, retained.Kept
		for suite, names := range retained.Benchmarks {
			for _, name := range names {
				runIndex[bench.Key{Suite: suite, Name: name}] = len(runs)
			}
		}
		runs = append(runs, &run)
	}
	for _, r := range b.Results.Results {
		run := runs[runIndex[getBenchmarkKey(r)]]
		run.Results.Results = append(run.Results.Results, r)
	}
	return runs
}

// RetainResults adds the results and failures of previous that b's run neither measured nor,
// according to isSelected, would have measured if they still existed. The history is unchanged.
func (b *Baseline) RetainResults(previous *Baseline, isSelected func(bench.Result) bool) {
	reported := map[bench.Key]bool{}
	for _, r := range b.Results.Results {
		reported[getBenchmarkKey(r)] = true
	}
	isReplaced := func(r bench.Result) bool { return reported[getBenchmarkKey(r)] || isSelected(r) }
	for _, run := range previous.listRuns() {
		results := slices.DeleteFunc(run.Results.Results, isReplaced)
		if len(results) == 0 {
			continue
		}
		benchmarks := map[string][]string{}
		for _, r := range results {
			benchmarks[r.Suite] = append(benchmarks[r.Suite], r.Name)
		}
		for suite, names := range benchmarks {
			benchmarks[suite] = slices.Compact(names)
		}
		b.Version, b.Results.Results = Version, append(b.Results.Results, results...)
		b.Retained = append(b.Retained, RetainedRun{run.Commit, run.Saved, run.Host, run.Live, run.Kept, benchmarks})
	}
	b.Failures = slices.Clone(b.Failures)
	for _, f := range previous.Failures {
		isSameCase := func(other bench.Failure) bool { return other.Suite == f.Suite && other.Name == f.Name }
		if !isReplaced(bench.Result{Suite: f.Suite, Name: f.Name}) && !slices.ContainsFunc(b.Failures, isSameCase) {
			b.Failures = append(b.Failures, f)
		}
	}
}

// SplitByCode returns a baseline for each version of the code and kind of machine
// that b's results describe, newest first. All share b's history.
func (b *Baseline) SplitByCode() (parts []*Baseline) {
	for _, run := range b.listRuns() {
		if run.Kept.Source != "" {
			run.Commit = "" // version 1 also named the commit that the working tree differed from
		}
		i := slices.IndexFunc(parts, func(part *Baseline) bool {
			_, isComparable := part.Host.Comparable(run.Host)
			return isComparable && part.Commit == run.Commit && part.Kept == run.Kept
		})
		if i < 0 {
			parts = append(parts, run)
			continue
		}
		parts[i].Results.Results, parts[i].Live = append(parts[i].Results.Results, run.Results.Results...), cmp.Or(parts[i].Live, run.Live)
	}
	return parts
}

// listKept returns the kept files of every run behind b's results.
func (b *Baseline) listKept() []Kept {
	all := []Kept{b.Kept}
	for _, run := range b.Retained {
		all = append(all, run.Kept)
	}
	return all
}
