package main

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestRateHasBinomialInterval(t *testing.T) {
	// With no success in n trials, the upper limit is 1 - 0.025^(1/n).
	if low, high := (rate{0, 100}).computeInterval(); low != 0 || math.Abs(high-(1-math.Pow(0.025, 0.01))) > 1e-9 {
		t.Errorf("got %v to %v", low, high)
	}
	if got := (rate{5, 10}).String(); got != "5 of 10 (18.7–81.3%)" {
		t.Errorf("got %s", got)
	}
}

// newRecordedTrial returns a trial whose one benchmark is labelled with percent and costs ratio times as much on head.
func newRecordedTrial(percent int, ratio float64, v verdict.Verdict, outcome bench.Outcome) trial {
	newSlices := func(ns float64) []recordedSlice {
		sample := bench.Sample{Measurements: []bench.Measurement{{Unit: bench.Nanoseconds, Total: ns, Ops: 1}}}
		return slices.Repeat([]recordedSlice{{sample, time.Duration(ns)}}, 5)
	}
	row := bench.Row{Name: "BenchmarkNano", Unit: bench.Nanoseconds, Verdict: v}
	return trial{
		Change: change{"Nano": percent}, Comparison: &bench.Comparison{Verdict: outcome, Rows: []bench.Row{row}},
		Rounds: map[string][]recordedRound{"Nano": {{newSlices(8e6), newSlices(8e6 * ratio)}}},
	}
}

func TestWrongVerdictsAreSavedAndCounted(t *testing.T) {
	dir := t.TempDir()
	wrong := records{Trials: []trial{
		newRecordedTrial(0, 1, verdict.Regressed, bench.Fail),
		newRecordedTrial(5, 1, verdict.Unchanged, bench.Pass),
		newRecordedTrial(15, 1, verdict.Inconclusive, bench.Neutral),
	}}
	if err := wrong.writeFile(filepath.Join(dir, "a.gob")); err != nil {
		t.Fatal(err)
	}
	loaded, err := loadRecords(dir)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	writeScores(&table, loaded, replayRates{})
	for _, expected := range []string{"(0% or +5%) | 1 of 2 ", "blamed | 1 of 1 ", "+15% caught | 0 of 1 "} {
		if !strings.Contains(table.String(), expected) {
			t.Errorf("no %q in\n%s", expected, &table)
		}
	}
}

func TestReplayEvaluatesSamplesAndIgnoresLabels(t *testing.T) {
	for _, c := range []struct {
		unchanged, slower float64
		failed, detected  int
	}{{1, 1.15, 0, 1}, {1, 1, 0, 0}, {1.3, 1.3, 1, 1}} {
		trials := []trial{newRecordedTrial(0, c.unchanged, "", ""), newRecordedTrial(15, c.slower, "", "")}
		got, err := replayAll(t.Context(), trials, 1, rand.New(rand.NewPCG(1, 1)))
		if err != nil || got.falsePositives != (rate{c.failed, 1}) || got.detected != (rate{c.detected, 1}) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestProgramScoreCountsWallTimeDetectionSeparately(t *testing.T) {
	var s programScore
	add := func(percent int, outcome bench.Outcome, regressed string) {
		row := bench.Row{Name: regressed, Verdict: verdict.Regressed}
		s.addComparison(suiteKind{rowName: "wall"}, percent, &bench.Comparison{Verdict: outcome, Rows: []bench.Row{row}})
	}
	add(0, bench.Error, "")
	add(5, bench.Fail, "cpu")
	add(5, bench.Neutral, "")
	add(15, bench.Fail, "wall")
	add(15, bench.Fail, "cpu")
	add(15, bench.Error, "")
	if expected := (programScore{failed: rate{2, 3}, neutral: rate{1, 3}, detected: rate{1, 3}, failedSlower: rate{2, 3}}); s != expected {
		t.Errorf("got %+v", s)
	}
}
