package bench_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
)

// A noiseModel holds the standard deviations of the log cost of single samples, whole rows and whole runs.
type noiseModel struct{ sample, row, run float64 }

// generateFile simulates the output of go test -count, with each row's time multiplied by slower(row).
func (m noiseModel) generateFile(random *rand.Rand, rows, count int, slower func(row int) float64) *bench.Results {
	results, run := new(bench.Results), random.NormFloat64()*m.run
	for i := range rows {
		r := bench.Result{Name: fmt.Sprint("Row", i), Unit: bench.Nanoseconds, Kind: bench.Noisy}
		row := random.NormFloat64() * m.row
		for range count {
			r.Samples = append(r.Samples, 100*slower(i)*math.Exp(run+row+random.NormFloat64()*m.sample))
		}
		results.Results = append(results.Results, r)
	}
	return results
}

func (m noiseModel) countFailures(trials, rows, count int, slower func(int) float64) (failed int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range trials {
		before := m.generateFile(random, rows, count, func(int) float64 { return 1 })
		if bench.CompareFiles(before, m.generateFile(random, rows, count, slower), nil, bench.DefaultOptions()).Verdict == bench.Fail {
			failed++
		}
	}
	return failed
}

func TestCompareFilesDetectsRegressionAmongManyRows(t *testing.T) {
	slowFirstRow := func(factor float64) func(int) float64 {
		return func(row int) float64 { return map[bool]float64{true: factor, false: 1}[row == 0] }
	}
	for name, test := range map[string]struct {
		noiseModel
		rows, count int
		slower      func(int) float64
	}{
		"20% alone":            {noiseModel{sample: 0.02}, 1, 10, slowFirstRow(1.2)},
		"20% among tens":       {noiseModel{sample: 0.03}, 30, 10, slowFirstRow(1.2)},
		"20% among thousands":  {noiseModel{sample: 0.03}, 2000, 10, slowFirstRow(1.2)},
		"50% in noise":         {noiseModel{sample: 0.08}, 500, 10, slowFirstRow(1.5)},
		"50% with drift":       {noiseModel{sample: 0.03, row: 0.03}, 500, 10, slowFirstRow(1.5)},
		"50% of three samples": {noiseModel{sample: 0.03}, 50, 3, slowFirstRow(1.5)},
		"20% in every row":     {noiseModel{sample: 0.03}, 50, 10, func(int) float64 { return 1.2 }},
		"20% in every other":   {noiseModel{sample: 0.02}, 50, 10, func(row int) float64 { return 1 + 0.2*float64(row%2) }},
		"another in every row": {noiseModel{sample: 0.02}, 20, 10, func(row int) float64 { return 1.15 + 0.02*float64(row) }},
	} {
		if failed := test.countFailures(20, test.rows, test.count, test.slower); failed < 18 {
			t.Errorf("%s: caught in %d of 20", name, failed)
		}
	}
}

func TestNoisyFilesOfTheSameCodeDoNotFail(t *testing.T) {
	for _, m := range []noiseModel{{sample: 0.03}, {sample: 0.1}, {sample: 0.3}, {sample: 0.1, row: 0.05}, {sample: 0.15, row: 0.08, run: 0.05}} {
		for _, size := range [][2]int{{1, 10}, {5, 10}, {5, 5}, {50, 10}, {50, 3}, {300, 10}} {
			if failed := m.countFailures(100, size[0], size[1], func(int) float64 { return 1 }); failed > 3 {
				t.Errorf("%+v, %d rows of %d samples: %d of 100 failed", m, size[0], size[1], failed)
			}
		}
	}
	// Only other rows can reveal a drift that the samples do not show.
	if failed := (noiseModel{sample: 0.01, row: 0.05}).countFailures(100, 200, 10, func(int) float64 { return 1 }); failed > 3 {
		t.Errorf("rows that drift: %d of 100 failed", failed)
	}
}

func newTimeResults(on host.Record, samples ...float64) *bench.Results {
	return &bench.Results{Host: on, Results: []bench.Result{
		{Name: "Work", Unit: bench.Nanoseconds, Kind: bench.Noisy, Value: samples[0], Samples: samples},
	}}
}

func TestSingleSamplesUseThresholdMethod(t *testing.T) {
	for head, expected := range map[float64]verdict.Verdict{110: verdict.Unchanged, 110.1: verdict.Regressed, 91: verdict.Unchanged, 90: verdict.Improved} {
		c := bench.CompareFiles(newTimeResults(host.Record{}, 100), newTimeResults(host.Record{}, head), nil, bench.DefaultOptions())
		if row := c.Rows[0]; row.Verdict != expected || row.Method != bench.Threshold || row.Change == nil || row.Low != nil || c.Resolution != nil {
			t.Errorf("100 to %g: %+v", head, row)
		}
	}
}

func TestOneOutlierNeitherMasksNorCausesRegression(t *testing.T) {
	before := newTimeResults(host.Record{}, 100, 101, 99, 100, 300, 100)
	for expected, after := range map[verdict.Verdict][]float64{verdict.Regressed: {120, 121, 119, 120, 120, 60}, verdict.Unchanged: {100, 101, 99, 100, 100, 900}} {
		if row := bench.CompareFiles(before, newTimeResults(host.Record{}, after...), nil, bench.DefaultOptions()).Rows[0]; row.Verdict != expected {
			t.Errorf("%v is %s, not %s", after, row.Verdict, expected)
		}
	}
}

func TestCompareFilesIgnoresUnstatedHostFields(t *testing.T) {
	known := host.Record{OS: "linux", CPU: "one", Cores: 4}
	for other, expected := range map[host.Record]verdict.Verdict{
		{}: verdict.Regressed, {CPU: "one"}: verdict.Regressed, {Cores: 4}: verdict.Regressed,
		{CPU: "another"}: verdict.Inconclusive, {Cores: 2}: verdict.Inconclusive, {OS: "darwin"}: verdict.Inconclusive,
	} {
		if row := bench.CompareFiles(newTimeResults(known, 100), newTimeResults(other, 200), nil, bench.DefaultOptions()).Rows[0]; row.Verdict != expected {
			t.Errorf("against %+v: %s %s", other, row.Verdict, row.Reason)
		}
	}
}

func TestAnyHostMetricIsComparedAcrossCPUs(t *testing.T) {
	before, after := newTimeResults(host.Record{CPU: "one"}, 100, 101), newTimeResults(host.Record{CPU: "another"}, 130, 131)
	after.Results[0].AnyHost = true
	if row := bench.CompareStored(before, after, nil, bench.DefaultOptions()).Rows[0]; row.Verdict != verdict.Regressed {
		t.Errorf("got %s: %s", row.Verdict, row.Reason)
	}
}
