package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestUncomparedBenchmarkIsNeverAPass(t *testing.T) {
	failing := func(sampleCall) (float64, error) { return 0, &bench.RunError{Reason: "panicked"} }
	skipping := func(sampleCall) (float64, error) { return 0, fmt.Errorf("%w: no fixture", bench.ErrSkipped) }
	ignore := func(o *bench.Options) { o.Rules = bench.Rules{{Match: "Other", Ignore: new(true)}} }
	filter := func(o *bench.Options) { o.Filter = func(_, name string) bool { return name != "Other" } }
	for name, test := range map[string]struct {
		base, head costModel
		expected   bench.Outcome
	}{
		"added":         {nil, newConstantCost(us), bench.Pass},
		"removed":       {newConstantCost(us), nil, bench.Neutral},
		"fails on base": {failing, newConstantCost(us), bench.Neutral},
		"skips on base": {skipping, newConstantCost(us), bench.Neutral},
		"skips on head": {newConstantCost(us), skipping, bench.Neutral},
		"fails on both": {failing, failing, bench.Neutral},
	} {
		h := newSimulatedHost(1)
		newSuite := func(other costModel) *fakeSuite {
			if other == nil {
				return h.newSuite(newConstantCost(us))
			}
			return h.newSuite(newConstantCost(us)).addCase("Other", other)
		}
		if c := h.compareSuites(t, newSuite(test.base), newSuite(test.head)); c.Verdict != test.expected {
			t.Errorf("%s: got %s, expected %s", name, c.Verdict, test.expected)
		}
		for _, exclude := range []func(*bench.Options){ignore, filter} {
			if c := h.compareSuites(t, newSuite(test.base), newSuite(test.head), exclude); c.Verdict != bench.Pass {
				t.Errorf("%s, excluded: got %s, expected pass", name, c.Verdict)
			}
		}
	}
}

func newCountResult(name string) bench.Result {
	return bench.Result{Suite: "s", Name: name, Unit: "allocs/op", Kind: bench.Count, Value: 1, Samples: []float64{1, 1}}
}

func TestUncomparedStoredResultIsNeverAPass(t *testing.T) {
	one, two := []bench.Result{newCountResult("A")}, []bench.Result{newCountResult("A"), newCountResult("B/child")}
	modify := func(change func(*bench.Result)) []bench.Result {
		results := []bench.Result{newCountResult("A"), newCountResult("B/child")}
		change(&results[1])
		return results
	}
	parent := []bench.Failure{{Suite: "s", Name: "B", Reason: "no fixture"}}
	shard := func(name string) *bench.ShardRecord {
		return &bench.ShardRecord{Index: 1, Count: 2, Cases: []bench.ShardCase{{Suite: "s", Name: "A", Mine: true}, {Suite: "s", Name: name}}}
	}
	for name, test := range map[string]struct {
		before, after bench.Results
		expected      bench.Outcome
	}{
		"removed":               {bench.Results{Results: two}, bench.Results{Results: one}, bench.Neutral},
		"removed, never judged": {bench.Results{Results: modify(func(r *bench.Result) { r.Kind = bench.Info })}, bench.Results{Results: one}, bench.Pass},
		"in another shard":      {bench.Results{Results: two}, bench.Results{Results: one, Shard: shard("B/child")}, bench.Pass},
		"in no shard":           {bench.Results{Results: two}, bench.Results{Results: one, Shard: shard("C")}, bench.Neutral},
		"parent failed on base": {bench.Results{Results: one, Failures: parent}, bench.Results{Results: two}, bench.Neutral},
		"skipped on base":       {bench.Results{Results: one, Skipped: parent}, bench.Results{Results: two}, bench.Neutral},
		"intermittent":          {bench.Results{Results: two}, bench.Results{Results: modify(func(r *bench.Result) { r.Intermittent = true })}, bench.Neutral},
		"more void runs":        {bench.Results{Results: two}, bench.Results{Results: modify(func(r *bench.Result) { r.VoidCount = 8 })}, bench.Neutral},
	} {
		if c := bench.CompareStored(&test.before, &test.after, nil, bench.DefaultOptions()); c.Verdict != test.expected {
			t.Errorf("%s: got %s, expected %s", name, c.Verdict, test.expected)
		}
	}
}

func TestVoidRunsOnOneSideAreInconclusive(t *testing.T) {
	voidAfter := func(count int) func(int) (string, error) {
		return func(run int) (string, error) { return map[bool]string{true: "looped"}[run > count], nil }
	}
	h := newSimulatedHost(1)
	base, head := h.newExactSuite(time.Second), h.newExactSuite(time.Second)
	head.injectFault = voidAfter(8)
	if row := h.compareSuites(t, base, head).Rows[0]; row.Verdict != verdict.Inconclusive || !strings.HasPrefix(row.Reason, "4 of 10 runs on head") {
		t.Errorf("void on head: got %s: %s", row.Verdict, row.Reason)
	}
	base, head = h.newExactSuite(time.Second), h.newExactSuite(time.Second)
	base.injectFault = voidAfter(0)
	if row := h.compareSuites(t, base, head).Rows[0]; row.Verdict != verdict.Inconclusive || row.Reason != "on base: looped" {
		t.Errorf("void on base: got %s: %s", row.Verdict, row.Reason)
	}
}
