package bench_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestPatternsMatchWholeNamesOrTheirParents(t *testing.T) {
	key := bench.Key{Suite: "example.com/codec", Name: "BenchmarkParse/small"}
	for pattern, expected := range map[string]bool{
		"BenchmarkParse/small": true, "BenchmarkParse": true, "*Parse*": true, "example.com/codec": true, "*/codec/Benchmark*": true, "*": true,
		"Parse": false, "BenchmarkPars": false, "small": false, "BenchmarkParse/large": false,
	} {
		if key.Matches(pattern) != expected {
			t.Errorf("%q: expected %v", pattern, expected)
		}
	}
}

func TestRulesOverrideToleranceDirectionAndLimits(t *testing.T) {
	newBound := func(d time.Duration) *bench.Bound { return &bench.Bound{Value: float64(d), Text: d.String()} }
	for name, test := range map[string]struct {
		head     time.Duration
		rules    bench.Rules
		expected verdict.Verdict
		reason   string
	}{
		"looser":         {130, bench.Rules{{Match: "Work", Tolerance: new(0.5)}}, verdict.Unchanged, ""},
		"tighter":        {107, bench.Rules{{Metric: "time", Tolerance: new(0.02)}}, verdict.Regressed, ""},
		"the later wins": {130, bench.Rules{{Tolerance: new(0.5)}, {Match: "W*", Tolerance: new(0.1)}}, verdict.Regressed, ""},
		"another metric": {130, bench.Rules{{Metric: "allocs", Tolerance: new(0.5)}}, verdict.Regressed, ""},
		"direction":      {130, bench.Rules{{Better: bench.Higher}}, verdict.Improved, ""},
		"ignored metric": {130, bench.Rules{{Metric: "ns/op", Ignore: new(true)}}, verdict.Info, ""},
		"under a limit":  {100, bench.Rules{{Metric: "time", Max: newBound(120 * time.Microsecond)}}, verdict.Unchanged, ""},
		"over a limit":   {106, bench.Rules{{Metric: "time", Max: newBound(103 * time.Microsecond)}}, verdict.Regressed, "above its limit of 103µs"},
		"both are over":  {100, bench.Rules{{Metric: "time", Max: newBound(50 * time.Microsecond)}}, verdict.Regressed, "above its limit of 50µs, as base is"},
	} {
		h := newSimulatedHost(1)
		c := h.compareSuites(t, h.newSuite(newConstantCost(100*time.Microsecond)), h.newSuite(newConstantCost(test.head*time.Microsecond)), func(o *bench.Options) { o.Rules = test.rules })
		if row := c.Rows[0]; row.Verdict != test.expected || row.Reason != test.reason {
			t.Errorf("%s: got %s, %q", name, row.Verdict, row.Reason)
		}
	}
}

func TestIgnoredCaseIsListedAndNotRun(t *testing.T) {
	h := newSimulatedHost(1)
	head := h.newSuite(func(sampleCall) (float64, error) { return 0, errors.New("crashed") })
	c := h.compareSuites(t, h.newSuite(newConstantCost(time.Microsecond)), head, func(o *bench.Options) {
		o.Rules = bench.Rules{{Match: "Work", Ignore: new(true), Place: "here"}}
	})
	if row := c.Rows[0]; row.Verdict != verdict.Skipped || !strings.Contains(row.Reason, "here") || head.sessionCount > 0 || c.Verdict != bench.Neutral {
		t.Errorf("got %+v", c)
	}
}
