package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// A score holds the error rates of one method.
type score struct {
	failed, detected       map[int]*rate // pull requests and rows, by percent
	falsePositives         rate          // unchanged rows
	inconclusive, coverage rate
	faults                 map[string]*rate
	// durations holds the time to evaluate each benchmark when nothing changed.
	durations map[string][]time.Duration
}

func newScore() *score {
	s := &score{failed: map[int]*rate{}, detected: map[int]*rate{}, faults: map[string]*rate{}, durations: map[string][]time.Duration{}}
	for _, percent := range listPercents() {
		s.failed[percent], s.detected[percent] = new(rate), new(rate)
	}
	for _, name := range listFaultBenchmarks() {
		s.faults[name] = new(rate)
	}
	return s
}

func (s *score) addTrial(t trial, truths []truthRound) {
	c := t.Comparison
	for name, percent := range t.Change {
		rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row bench.Row) bool { return trimBenchmarkPrefix(row.Name) != name })
		hasVerdict := func(v verdict.Verdict) bool {
			return slices.ContainsFunc(rows, func(row bench.Row) bool { return row.Verdict == v })
		}
		if fault := s.faults[name]; fault != nil {
			fault.addTrial(hasVerdict(verdict.Regressed))
			continue
		}
		// Time alone is scored, though more work often shows in allocations too.
		timed := rows[0]
		s.detected[percent].addTrial(timed.Verdict == verdict.Regressed)
		if percent == 0 {
			s.falsePositives.addTrial(hasVerdict(verdict.Regressed))
			s.inconclusive.addTrial(hasVerdict(verdict.Inconclusive))
		}
		if t.getMaxPercent() == 0 {
			s.durations[name] = append(s.durations[name], t.Took[name])
		}
		if len(truths) > 1 {
			change, _, _, _ := estimateTrueBenchmarkChange(truths, name, percent).GetRelativeChange()
			s.coverage.addTrial(timed.Change != nil && *timed.Low <= change && change <= *timed.High)
		}
	}
	s.failed[t.getMaxPercent()].addTrial(c.Verdict == bench.Fail || c.Verdict == bench.Error)
}

func (s *score) addReferenceRound(p referenceRound) {
	failed := false
	for _, name := range listScalableBenchmarks() {
		failed = failed || p.detectsRegression(name, 0)
		s.falsePositives.addTrial(p.detectsRegression(name, 0))
		s.detected[15].addTrial(p.detectsRegression(name, 15))
		s.durations[name] = append(s.durations[name], p.Runs[referenceBaseKey][name].Took+p.Runs[0][name].Took)
	}
	s.failed[0].addTrial(failed)
}

// sumMeanSeconds sums the named benchmarks' mean times.
func (s *score) sumMeanSeconds(names ...string) (sum float64) {
	for _, name := range names {
		for _, took := range s.durations[name] {
			sum += took.Seconds() / float64(len(s.durations[name]))
		}
	}
	return sum
}

// writeScores prints everything recorded as Markdown tables.
func writeScores(w io.Writer, r records, replayResults replayRates) {
	fathomScore, singleRunScore, benchstatScore := newScore(), newScore(), newScore()
	for _, t := range r.Trials {
		fathomScore.addTrial(t, r.Truth)
	}
	for _, p := range r.Peers {
		map[bool]*score{true: singleRunScore, false: benchstatScore}[p.Count == 1].addReferenceRound(p)
	}
	fmt.Fprint(w, "| | fathom | One run a side | `-count=10`, benchstat |\n|---|---|---|---|\n")
	writeRow := func(label string, getRate func(*score) rate) {
		fmt.Fprintf(w, "| %s | %v | %v | %v |\n", label, getRate(fathomScore), getRate(singleRunScore), getRate(benchstatScore))
	}
	writeFathomRow := func(label string, r rate) { fmt.Fprintf(w, "| %s | %v | | |\n", label, r) }
	writeRow("Innocent pull requests failed (0% or +5%)", func(s *score) rate {
		return rate{s.failed[0].successCount + s.failed[5].successCount, s.failed[0].trialCount + s.failed[5].trialCount}
	})
	writeRow("Unchanged benchmarks blamed", func(s *score) rate { return s.falsePositives })
	writeRow("+15% caught", func(s *score) rate { return *s.detected[15] })
	writeFathomRow("+30% caught", *fathomScore.detected[30])
	writeFathomRow("Unchanged benchmarks left inconclusive", fathomScore.inconclusive)
	writeFathomRow("The 95% interval holds the true change", fathomScore.coverage)
	writeFathomRow("300 benchmarks, replayed: innocent pull requests failed", replayResults.falsePositives)
	writeFathomRow("300 benchmarks, replayed: one at +15% caught", replayResults.detected)
	writeFathomRow("300 benchmarks, replayed: unchanged left inconclusive", replayResults.inconclusive)
	for _, name := range listFaultBenchmarks() {
		writeFathomRow("Fault caught: "+name, *fathomScore.faults[name])
	}
	if len(r.Truth) > 1 {
		writeBenchmarks(w, r.Truth, fathomScore, benchstatScore)
	}
}

func writeBenchmarks(w io.Writer, truths []truthRound, fathomScore, benchstatScore *score) {
	fmt.Fprint(w, "\n| Benchmark | Operation | True +5% | True +15% | fathom | `-count=10` | Ratio |\n|---|--:|--:|--:|--:|--:|--:|\n")
	formatDurations := func(names ...string) string {
		return fmt.Sprintf("%.2f s | %.1f s | %.0f×", fathomScore.sumMeanSeconds(names...), benchstatScore.sumMeanSeconds(names...), benchstatScore.sumMeanSeconds(names...)/fathomScore.sumMeanSeconds(names...))
	}
	var fast, slow []string
	for _, name := range listScalableBenchmarks() {
		operation := estimateTrueBenchmarkChange(truths, name, 0).Base
		if operation <= 1e-3 {
			fast = append(fast, name)
		} else {
			slow = append(slow, name)
		}
		fmt.Fprintf(w, "| %s | %v", name, roundToThreeDigits(operation))
		for _, percent := range []int{5, 15} {
			change, low, high, _ := estimateTrueBenchmarkChange(truths, name, percent).GetRelativeChange()
			fmt.Fprintf(w, " | %+.1f ± %.1f%%", 100*change, 50*(high-low))
		}
		fmt.Fprintf(w, " | %s |\n", formatDurations(name))
	}
	fmt.Fprintf(w, "| **All of up to 1 ms** | | | | %s |\n| **All slower** | | | | %s |\n", formatDurations(fast...), formatDurations(slow...))
}

func roundToThreeDigits(seconds float64) time.Duration {
	d, unit := time.Duration(seconds*1e9), time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
