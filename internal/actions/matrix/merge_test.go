package matrix

import (
	"io"
	"slices"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/report"
)

func newPart(variant string, jobIndex int, v verdict.Verdict) artifacts.Envelope {
	return artifacts.Envelope{
		Invocation: workflow.Invocation{Variant: variant, JobIndex: jobIndex, JobCount: 3},
		Comparison: &bench.Comparison{Head: "head", Rows: []bench.Row{{Suite: "py[slow]", Name: "parse", Verdict: v}}},
	}
}

func TestMergeComparisonsRecordsTheVariantOfEachRow(t *testing.T) {
	parts := []artifacts.Envelope{newPart("mac", 0, verdict.Regressed), newPart("linux/arm, 1.26", 1, verdict.Unchanged)}
	variants, errs := GroupByVariant(parts, &workflow.Change{Head: "head"})
	c := MergeComparisons("head", variants, nil)
	var actual []string
	for _, row := range c.Rows {
		actual = append(actual, row.Suite, row.Variant, GetUnlabeledSuite(row))
	}
	expected := []string{"py[slow][linux:arm,1.26]", "linux/arm, 1.26", "py[slow]", "py[slow][mac]", "mac", "py[slow]"}
	if errs != nil || c.Verdict != bench.Fail || !slices.Equal(actual, expected) {
		t.Errorf("errors %v, verdict %s, rows %q", errs, c.Verdict, actual)
	}
}

func TestGroupByVariantRejectsPartOfAnotherCommit(t *testing.T) {
	for _, change := range []*workflow.Change{nil, {Head: "other"}} {
		if variants, errs := GroupByVariant([]artifacts.Envelope{newPart("", 0, verdict.Unchanged)}, change); len(variants) != 0 || len(errs) != 1 {
			t.Errorf("change %v: variants %v, errors %v", change, variants, errs)
		}
	}
}

func TestFormatMissingJobsIsOneBased(t *testing.T) {
	if actual := FormatMissingJobs([]artifacts.Envelope{newPart("", 1, verdict.Unchanged)}); actual != "1, 3" {
		t.Errorf("got %q", actual)
	}
}

func TestMergeInvocationsSelectsStrictestFailOn(t *testing.T) {
	var parts []artifacts.Envelope
	for _, failOn := range []config.FailOn{"never", config.FailOnInconclusive, config.FailOnRegression} {
		parts = append(parts, artifacts.Envelope{Invocation: workflow.Invocation{FailOn: failOn}})
	}
	if actual := MergeInvocations(workflow.Invocation{Variant: "mac"}, parts); actual != (workflow.Invocation{FailOn: config.FailOnInconclusive}) {
		t.Errorf("got %+v", actual)
	}
}

func TestMergeResultsNamesBaselineOnlyForAllShards(t *testing.T) {
	var variant Variant
	for i, cpu := range []string{"Xeon", "EPYC"} {
		variant.Shards = append(variant.Shards, artifacts.Envelope{Baseline: "name", Results: &bench.Results{
			Host: host.Record{CPU: cpu}, Shard: &bench.ShardRecord{Index: i + 1, Count: 2}, Results: []bench.Result{{Suite: "s", Name: cpu}},
		}})
		merged := variant.MergeResults()
		if isComplete := i == 1; (merged.Envelope.Baseline != "") != isComplete || (merged.Envelope.Results.Failures == nil) != isComplete || len(merged.ByMachine) != i+1 {
			t.Errorf("%d of 2 shards: baseline %q, failures %v, %d machines", i+1, merged.Envelope.Baseline, merged.Envelope.Results.Failures, len(merged.ByMachine))
		}
	}
}

// FuzzEnvelope checks that every valid envelope can be merged and rendered.
func FuzzEnvelope(f *testing.F) {
	const head = `{"version":1,"use":{"name":"n","legs":1},"comparison":{"head":"0123456789012345678901234567890123456789",`
	f.Add(head + `"rows":[{"suite":"s","name":"n","unit":"ns","verdict":"regressed","base":1,"head":2,"change":1,"low":0.5,"high":2,"trend":{"points":[{"value":1}],"steps":[{"at":0}],"creep":{}},"cause":{"functions":[{}],"flame":{"calls":[{}]}}}]}}`)
	f.Add(head + `"shard":{"index":3,"count":2,"cases":[{}]},"live":{},"runner":{"results":[{}]},"rows":[{"verdict":"improved"},{"verdict":"regressed","unit":"ns"},{"verdict":"unchanged","unit":"ns","change":-1},{"verdict":"inconclusive","low":1,"high":1}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := artifacts.DecodeEnvelope([]byte(text))
		if err != nil || e.Comparison == nil {
			return
		}
		c := MergeComparisons(e.Comparison.Head, []Variant{{Shards: []artifacts.Envelope{e}}}, nil)
		if err := report.Comparison(io.Discard, c, report.Options{Format: report.Markdown}); err != nil {
			t.Error(err)
		}
	})
}
