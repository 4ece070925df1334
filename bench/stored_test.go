package bench_test

import (
	"math"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestMeasureTakesOneSampleFromEachSession(t *testing.T) {
	h := newSimulatedHost(1)
	suite := h.newSuite(newConstantCost(10*us)).addCase("Bad", func(sampleCall) (float64, error) { return 0, &bench.RunError{Reason: "failed", Output: "why"} })
	results, err := bench.Measure(t.Context(), []bench.Named{{Name: "suite", Suite: suite}}, h.newOptions())
	if err != nil {
		t.Fatal(err)
	}
	if r := results.Results[0]; len(results.Results) != 1 || len(r.Samples) != 10 || math.Abs(r.Value/1e4-1) > 0.02 {
		t.Errorf("got %+v", results.Results)
	}
	if expected := (bench.Failure{Suite: "suite", Name: "Bad", Reason: "failed", ReasonCode: bench.ReasonRunFailed, Output: "why"}); len(results.Failures) != 1 || results.Failures[0] != expected {
		t.Errorf("got failures %+v", results.Failures)
	}
}

func TestStoredTimesAreNotComparedAcrossCPUs(t *testing.T) {
	run := func(cpu string, duration, allocs float64) *bench.Results {
		result := func(unit string, kind bench.Kind, value float64) bench.Result {
			return bench.Result{Suite: "s", Name: "Work", Unit: unit, Kind: kind, Value: value, Samples: []float64{value, value}}
		}
		return &bench.Results{
			Host:    host.Record{OS: "linux", CPU: cpu, Cores: 2},
			Results: []bench.Result{result(bench.Nanoseconds, bench.Noisy, duration), result("allocs/op", bench.Count, allocs)},
		}
	}
	for cpu, expected := range map[string]verdict.Verdict{"one": verdict.Regressed, "another": verdict.Inconclusive} {
		rows := bench.CompareStored(run("one", 100, 2), run(cpu, 300, 3), nil, bench.DefaultOptions()).Rows
		if rows[0].Verdict != expected || rows[1].Verdict != verdict.Regressed || rows[0].Method != bench.Stored {
			t.Errorf("on %s CPU: time is %s by %s, and allocations %s", cpu, rows[0].Verdict, rows[0].Method, rows[1].Verdict)
		}
	}
	failed := &bench.Results{Failures: []bench.Failure{{Suite: "s", Name: "Work", Reason: "panicked"}}}
	if c := bench.CompareStored(run("one", 100, 2), failed, nil, bench.DefaultOptions()); c.Verdict != bench.Error || len(c.Rows) != 1 {
		t.Errorf("a failure is %s, in %d rows", c.Verdict, len(c.Rows))
	}
}
