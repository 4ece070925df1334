package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/gotest"
)

// A trial is one pull request, evaluated with the default options.
type trial struct {
	// Change names every benchmark of the pull request, the unchanged ones too.
	Change     change
	Noisy      bool
	Comparison *bench.Comparison
	// Took is each benchmark's own measuring time, plus an equal share of the rest.
	Took map[string]time.Duration
	// Rounds holds the samples of each benchmark.
	Rounds map[string][]recordedRound
}

// getMaxPercent returns the largest percentage that the pull request adds.
func (t trial) getMaxPercent() (percent int) {
	for _, p := range t.Change {
		percent = max(percent, p)
	}
	return percent
}

func trimBenchmarkPrefix(benchmark string) string { return strings.TrimPrefix(benchmark, "Benchmark") }

// sampleChange selects six benchmarks at random and adds percent to the first changedCount of them.
func (r *calibrationRunner) sampleChange(random *rand.Rand, percent, changedCount int) change {
	c, names := change{}, r.benchmarks
	for rank, i := range random.Perm(len(names))[:min(6, len(names))] {
		c[names[i]] = 0
		if rank < changedCount {
			c[names[i]] = percent
		}
	}
	return c
}

func (r *calibrationRunner) runTrial(ctx context.Context, c change, noisy bool, random *rand.Rand) (trial, error) {
	t := trial{Change: c, Noisy: noisy}
	temp, err := os.MkdirTemp(r.tempDirectory, "trial")
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(temp)
	opts := bench.DefaultOptions()
	opts.Filter = func(_, name string) bool { _, ok := c[trimBenchmarkPrefix(name)]; return ok }
	recorder := newRecorder()
	var sides [2]bench.Suite
	for side, name := range []string{"base", "head"} {
		dir := filepath.Join(temp, name)
		if err := writeSubject(dir, []change{nil, c}[side], random); err != nil {
			return t, err
		}
		suites, err := gotest.Find(ctx, gotest.Options{Root: dir, Dir: dir, Filter: opts.Filter, Env: os.Environ(), Temp: temp, Ordinary: r.ordinary})
		if err != nil {
			return t, err
		}
		if err := suites[0].Build(ctx); err != nil {
			return t, err
		}
		sides[side] = recordingSuite{suites[0], recorder, side}
	}
	err = runWithBackgroundLoad(noisy, random, func() (err error) {
		t.Comparison, err = bench.Compare(ctx, []bench.Pair{{Name: "subject", Base: sides[0], Head: sides[1]}}, opts)
		return err
	})
	if err != nil {
		return t, err
	}
	t.Rounds, t.Took = recorder.rounds, recorder.durations
	shared := t.Comparison.Timing.Measure
	for _, took := range t.Took {
		shared -= took
	}
	for name := range t.Took {
		t.Took[name] += shared / time.Duration(len(t.Took))
	}
	return t, nil
}

func (t trial) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "+%d%%, neighbour %t: %s in %.1f s", t.getMaxPercent(), t.Noisy, t.Comparison.Verdict, t.Comparison.Timing.Measure.Seconds())
	for _, row := range t.Comparison.Rows {
		name := trimBenchmarkPrefix(row.Name)
		if row.Change != nil && (row.Unit == bench.Nanoseconds || !slices.Contains([]string{"unchanged", "regressed"}, string(row.Verdict))) {
			fmt.Fprintf(&text, "\n  %-16s +%-2d %-9s %+6.1f%% [%+6.1f, %+6.1f] %-12s %2d rounds %5.2f s", name, t.Change[name], row.Unit,
				100**row.Change, 100**row.Low, 100**row.High, row.Verdict, row.Rounds, t.Took[name].Seconds())
		}
	}
	return text.String()
}
