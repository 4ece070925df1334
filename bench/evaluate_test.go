package bench_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
)

func newAllocationResults(value float64) *bench.Results {
	result := newCountResult("A")
	result.Value, result.Samples = value, []float64{value, value}
	return &bench.Results{Results: []bench.Result{result}}
}

func formatVerdicts(c *bench.Comparison) string {
	text := string(c.Verdict)
	for _, row := range c.Rows {
		text += fmt.Sprintf(" %s:%s", row.Verdict, row.ReasonCode)
	}
	return text
}

func TestEvaluateAssignsVerdictAndReasonCode(t *testing.T) {
	collectSamples := func(base, head costModel) *bench.SampleSet {
		h := newSimulatedHost(1)
		samples, err := bench.CollectSamples(t.Context(), []bench.Pair{{Name: "s", Base: h.newSuite(base), Head: h.newSuite(head)}}, h.newOptions())
		if err != nil {
			t.Fatal(err)
		}
		return samples
	}
	fast, slow := newConstantCost(10*us), newConstantCost(20*us)
	failing := func(sampleCall) (float64, error) { return 0, errors.New("panicked") }
	unchanged, regressed, broken := collectSamples(fast, fast), collectSamples(fast, slow), collectSamples(failing, failing)
	fault, headFault := map[string]bench.IsolationFault{"s": {}}, map[string]bench.IsolationFault{"s": {AffectsHead: true}}
	one, two := newAllocationResults(1), newAllocationResults(2)
	same := []bench.StoredResults{{Base: one, Head: one}}
	failed := &bench.Results{Failures: []bench.Failure{{Suite: "s", Name: "A", Reason: "panicked"}}}
	unsampled := &bench.Results{Failures: []bench.Failure{{Suite: "s", Name: "A", Reason: "any wording", ReasonCode: bench.ReasonBudgetExhausted}}}
	err, suites := errors.New("did not build"), []bench.Failure{{Suite: "s"}}
	for name, test := range map[string]struct {
		evidence bench.Evidence
		expected string
	}{
		"no evidence":           {bench.Evidence{}, "neutral"},
		"unchanged":             {bench.Evidence{Samples: unchanged}, "pass unchanged:"},
		"fault and unchanged":   {bench.Evidence{Samples: unchanged, IsolationFaults: fault}, "neutral inconclusive:isolation_fault"},
		"fault and regressed":   {bench.Evidence{Samples: regressed, IsolationFaults: fault}, "fail regressed:"},
		"base fault and stored": {bench.Evidence{Stored: same, IsolationFaults: fault}, "pass unchanged:"},
		"head fault and stored": {bench.Evidence{Stored: same, IsolationFaults: headFault}, "neutral inconclusive:isolation_fault"},
		"both sides fail":       {bench.Evidence{Samples: broken}, "neutral broken:run_failed"},
		"base never ran":        {bench.Evidence{Samples: broken, BaseNotRun: map[string]bool{"s": true}}, "error failed:run_failed"},
		"ancestor":              {bench.Evidence{Stored: []bench.StoredResults{{Base: one, Head: two, IsAncestor: true}}}, "neutral inconclusive:ancestor_baseline"},
		"stored runs both fail": {bench.Evidence{Stored: []bench.StoredResults{{Base: failed, Head: failed}}}, "neutral broken:run_failed"},
		"never sampled":         {bench.Evidence{Stored: []bench.StoredResults{{Base: one, Head: unsampled}}}, "error unmeasured:budget_exhausted"},
		"both files fail":       {bench.Evidence{Files: []bench.FileResults{{Base: failed, Head: failed}}}, "error failed:run_failed"},
		"no file on base":       {bench.Evidence{Files: []bench.FileResults{{Head: one, BaseErr: err}}}, "neutral added: inconclusive:base_unavailable"},
		"invalid file":          {bench.Evidence{Files: []bench.FileResults{{Err: err}}}, "error failed:invalid_file"},
		"identical":             {bench.Evidence{Identical: []string{"s"}}, "pass identical:"},
		"uncompared":            {bench.Evidence{Uncompared: []bench.UncomparedSuite{{Suite: "s", BaseErr: err}}}, "neutral inconclusive:base_unavailable"},
		"missing":               {bench.Evidence{Identical: []string{"t"}, Missing: one.Results}, "neutral identical: removed:missing"},
		"deleted":               {bench.Evidence{Identical: []string{"t"}, Deleted: suites}, "neutral identical: removed:missing"},
		"pending":               {bench.Evidence{Identical: []string{"t"}, Pending: suites}, "neutral identical: inconclusive:pending"},
		"failure":               {bench.Evidence{Samples: regressed, Failures: suites}, "error regressed: failed:run_failed"},
	} {
		c := bench.Evaluate(test.evidence, bench.DefaultOptions())
		if got := formatVerdicts(c); got != test.expected {
			t.Errorf("%s: got %q, expected %q", name, got, test.expected)
		}
		if diff := cmp.Diff(c, bench.Evaluate(test.evidence, bench.DefaultOptions())); diff != "" {
			t.Errorf("%s: a second evaluation differs: %s", name, diff)
		}
	}
}

func TestLimitAppliesWithAncestorBaseline(t *testing.T) {
	opts := bench.DefaultOptions()
	opts.Rules = bench.Rules{{Max: &bench.Bound{Value: 1, Text: "1"}}}
	stored := bench.StoredResults{Base: newAllocationResults(1), Head: newAllocationResults(2), IsAncestor: true}
	if got := formatVerdicts(bench.Evaluate(bench.Evidence{Stored: []bench.StoredResults{stored}}, opts)); got != "fail regressed:limit_exceeded" {
		t.Errorf("got %q", got)
	}
}

func TestApplyAcceptancesPreservesReasonAndIsRevocable(t *testing.T) {
	opts := bench.DefaultOptions()
	opts.Rules = bench.Rules{{Max: &bench.Bound{Value: 1, Text: "1"}}}
	original := bench.Evaluate(bench.Evidence{
		Stored:    []bench.StoredResults{{Base: newAllocationResults(2), Head: newAllocationResults(2)}},
		Identical: []string{"t"}, Deleted: []bench.Failure{{Suite: "u"}},
	}, opts)
	acceptances := map[bench.Key]bench.Acceptance{}
	for _, row := range original.Rows {
		acceptances[row.Key()] = bench.Acceptance{By: "ann", Reason: "intended"}
	}
	accepted := bench.ApplyAcceptances(original, acceptances)
	if got := formatVerdicts(accepted); got != "pass accepted:limit_exceeded identical: accepted:missing" || accepted.Rows[0].Reason != "above its limit of 1, as base is" {
		t.Errorf("got %q with reason %q", got, accepted.Rows[0].Reason)
	}
	if diff := cmp.Diff(original, bench.ApplyAcceptances(accepted, nil)); diff != "" || original.Verdict != bench.Fail {
		t.Errorf("the original is %s; after revoking: %s", original.Verdict, diff)
	}
}

func TestComparisonWithoutReasonCodesLoads(t *testing.T) {
	const stored = `{"schema":1,"verdict":"pass","rows":[{"suite":"s","name":"A","verdict":"accepted","reason":"accepted by ann: fine"}]}`
	var c bench.Comparison
	if err := json.Unmarshal([]byte(stored), &c); err != nil {
		t.Fatal(err)
	}
	if revoked := bench.ApplyAcceptances(&c, nil); formatVerdicts(revoked) != "fail regressed:" || revoked.Rows[0].Reason != "" {
		t.Errorf("got %+v", revoked)
	}
}

func TestAttachCausesReturnsCopy(t *testing.T) {
	c, cause := bench.CompareStored(newAllocationResults(1), newAllocationResults(2), nil, bench.DefaultOptions()), &bench.Cause{Summary: "slower"}
	if got := bench.AttachCauses(c, map[bench.Key]*bench.Cause{c.Rows[0].Key(): cause}); got.Rows[0].Cause != cause || got.Verdict != bench.Fail || c.Rows[0].Cause != nil {
		t.Errorf("got %+v from %+v", got, c)
	}
}

func TestMergeComparisonsKeepsMostSevereRowAndKnownBase(t *testing.T) {
	identical := bench.Evaluate(bench.Evidence{Identical: []string{"s"}}, bench.DefaultOptions())
	identical.Base = "abc"
	merged := bench.MergeComparisons([]*bench.Comparison{bench.NewFailedComparison(bench.Failure{Suite: "s"}), identical})
	if got := formatVerdicts(merged); got != "error failed:run_failed" || merged.Base != "abc" {
		t.Errorf("got %q with base %q", got, merged.Base)
	}
}

func TestNewFailureClassifiesErrorsByType(t *testing.T) {
	ctx, cancel := bench.WithTimeout(t.Context(), 0)
	defer cancel()
	for expected, err := range map[bench.ReasonCode]error{
		bench.ReasonRunFailed:       errors.New("stopped: timed out, skipped"),
		bench.ReasonHalted:          fmt.Errorf("%w at the ceiling", bench.ErrHalted),
		bench.ReasonSkipped:         fmt.Errorf("%w: no fixture", bench.ErrSkipped),
		bench.ReasonProgramNotFound: &exec.Error{Name: "cargo", Err: exec.ErrNotFound},
		bench.ReasonBuildFailed:     &bench.RunError{ReasonCode: bench.ReasonBuildFailed},
		bench.ReasonTimeout:         context.Cause(ctx),
	} {
		if got := bench.NewFailure("s", "A", err).ReasonCode; got != expected {
			t.Errorf("%v: got %s, expected %s", err, got, expected)
		}
	}
}

func TestInvalidOptionsNameEachField(t *testing.T) {
	_, err := bench.Compare(t.Context(), nil, bench.Options{Tolerance: -1, Warmup: -2, Timeout: -us, Shard: bench.Shard{Index: 3, Count: 2}})
	expected := []string{
		"bench: Options.Tolerance must be at least 0, got -1",
		"bench: Options.Iterations must be at least 1, got 0",
		"bench: Options.Warmup must be at least 0, got -2",
		"bench: Options.Budget must be positive, got 0s",
		"bench: Options.Timeout must be positive, got -1µs",
		"bench: Options.Shard.Index must be between 1 and 2, got 3",
	}
	if diff := cmp.Diff(expected, strings.Split(fmt.Sprint(err), "\n")); diff != "" {
		t.Error(diff)
	}
}
