package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// slowdownPercent is the slowdown that must be detected.
const slowdownPercent = 15

// A programScore holds the error rates of one kind of suite.
type programScore struct {
	failed, neutral, detected, failedSlower rate
	durations                               [2]time.Duration // of trials without a regression, and of trials with one
}

func (s *programScore) addComparison(k suiteKind, percent int, c *bench.Comparison) {
	failed := c.Verdict == bench.Fail
	if percent < slowdownPercent {
		s.failed.addTrial(failed || c.Verdict == bench.Error)
		s.neutral.addTrial(c.Verdict == bench.Neutral)
		s.durations[0] += c.Timing.Measure
		return
	}
	s.detected.addTrial(slices.ContainsFunc(c.Rows, func(row bench.Row) bool { return row.Name == k.rowName && row.Verdict == verdict.Regressed }))
	s.failedSlower.addTrial(failed)
	s.durations[1] += c.Timing.Measure
}

// calibratePrograms evaluates trialCount pull requests without a regression and as many with one, under background
// load, for each kind of suite in names. It writes one table row for each kind to w.
func (r *calibrationRunner) calibratePrograms(ctx context.Context, w io.Writer, names []string, trialCount int) error {
	var chosen []suiteKind
	for _, name := range names {
		i := slices.IndexFunc(listSuiteKinds(), func(k suiteKind) bool { return k.name == name })
		if i < 0 {
			return fmt.Errorf("--suites: %q is neither command nor mcp", name)
		}
		chosen = append(chosen, listSuiteKinds()[i])
	}
	l, err := buildLayouts(ctx, r.tempDirectory, r.newRandom("layouts"))
	if err != nil {
		return err
	}
	fmt.Fprint(w, "| Suite | Operation | True +15% | Innocent (0% or +5%) failed | Left neutral | +15% failed | By its wall time | Time to pass | Time to fail |\n",
		"|---|--:|--:|---|---|---|---|--:|--:|\n")
	for _, k := range chosen {
		random := r.newRandom(k.name)
		work, err := k.computeWorkByPercent(ctx, l, random)
		if err != nil {
			return err
		}
		truth, err := k.estimateTrueChange(ctx, l, work[slowdownPercent], random)
		if err != nil {
			return err
		}
		var s programScore
		for i := 0; i < 2*trialCount && err == nil; i++ {
			percent := []int{0, slowdownPercent, 5, slowdownPercent}[i%4]
			var c *bench.Comparison
			if c, err = k.comparePrograms(ctx, l.samplePrograms(k.work, work[percent], random), random); err == nil {
				s.addComparison(k, percent, c)
				fmt.Fprintf(os.Stderr, "%s %d of %d, +%d%%: %s\n", k.name, i+1, 2*trialCount, percent, formatComparison(c))
			}
		}
		// An interrupted run still reports its partial results.
		change, low, high, _ := truth.GetRelativeChange()
		fmt.Fprintf(w, "| %s | %v | %+.1f ± %.1f%% | %v | %v | %v | %v | %.1f s | %.1f s |\n", k.name, roundToThreeDigits(truth.Base/1e9), 100*change, 50*(high-low),
			s.failed, s.neutral, s.failedSlower, s.detected, s.durations[0].Seconds()/float64(max(1, s.failed.trialCount)), s.durations[1].Seconds()/float64(max(1, s.detected.trialCount)))
		if err != nil {
			return err
		}
	}
	return nil
}

// comparePrograms compares sides with the default options, under background load.
func (k suiteKind) comparePrograms(ctx context.Context, sides [2]program, random *rand.Rand) (c *bench.Comparison, err error) {
	var suites [2]bench.Suite
	for side, p := range sides {
		if suites[side], err = k.newSuite(p); err != nil {
			return nil, err
		}
		defer suites[side].Close()
	}
	err = runWithBackgroundLoad(true, random, func() (err error) {
		c, err = bench.Compare(ctx, []bench.Pair{{Name: k.name, Base: suites[0], Head: suites[1]}}, bench.DefaultOptions())
		return err
	})
	return c, err
}

func formatComparison(c *bench.Comparison) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s in %.1f s", c.Verdict, c.Timing.Measure.Seconds())
	for _, row := range c.Rows {
		if fmt.Fprintf(&text, "\n  %-16s %-2s %-12s", row.Name, row.Unit, row.Verdict); row.Change != nil {
			fmt.Fprintf(&text, " %+6.1f%% [%+6.1f, %+6.1f] %2d rounds", 100**row.Change, 100**row.Low, 100**row.High, row.Rounds)
		}
	}
	return text.String()
}
