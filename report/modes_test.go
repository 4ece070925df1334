package report

import (
	"regexp"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func assertMatches(t *testing.T, actual string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(actual) {
			t.Errorf("no match for %s in:\n%s", pattern, actual)
		}
	}
}

func TestResultsMergeModesAndAnnotationsIntoOneRow(t *testing.T) {
	result := func(name, unit string, kind bench.Kind, mode bench.Mode, v float64) bench.Result {
		return bench.Result{Suite: "io", Name: name, Unit: unit, Kind: kind, Mode: mode, Value: v}
	}
	actual := renderToString(t, Results, &bench.Results{Results: []bench.Result{
		result("read/sequential", bench.Nanoseconds, bench.Noisy, bench.Sequential, 8e6),
		result("read/parallel", bench.Nanoseconds, bench.Noisy, bench.Parallel, 2e6),
		result("read/in-flight", "calls", bench.Count, "", 8),
		result("read/input", "B", bench.Info, "", 73),
		result("alone/sequential", bench.Nanoseconds, bench.Noisy, bench.Sequential, 5e6),
		result("untimed/size", "B", bench.Count, "", 9),
	}}, Options{Width: 100})
	assertMatches(t, actual, `Measured 3 benchmarks`, `read/parallel +2.00 ms +8 calls in-flight, 73 B input\n`,
		`read +8.00 ms +2.00 ms \(4.0×\)`, `alone/sequential +5.00 ms`, `untimed/size +9 B`)
}

func TestCountChangesAreNotShownAsCost(t *testing.T) {
	row := func(m bench.Metric, base, head, cost float64, v verdict.Verdict) bench.Row {
		return bench.Row{Suite: "io", Metric: m, Base: &base, Head: &head, Change: &cost, Low: &cost, High: &cost, Verdict: v, Method: bench.Paired}
	}
	inFlight := func(name string) bench.Metric {
		return bench.Metric{Name: name, Unit: "calls", Better: bench.Higher, Kind: bench.Count}
	}
	actual := renderToString(t, Comparison, &bench.Comparison{Verdict: bench.Fail, Tolerance: 0.1, Rows: []bench.Row{
		row(inFlight("fell"), 8, 1, 7, verdict.Regressed),
		row(inFlight("rose"), 4, 8, -0.5, verdict.Improved),
		row(bench.Metric{Name: "input", Unit: "B", Kind: bench.Info}, 73, 73, 0, verdict.Info),
	}}, Options{Format: Markdown})
	assertMatches(t, actual, `1 of 2 benchmarks regressed; a count fell from 8 to 1\n`,
		`8.calls \| 1.call \| \W*87.5%.fewer`, `100%.more`, `(?m)73.B \| 73.B[ |]*$`)
}
