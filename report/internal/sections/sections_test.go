package sections

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/executor/trace"
	doc "github.com/org/fathom-bench/report/internal/document"
)

func TestLabelSuitesUsesShortestUniqueSuffix(t *testing.T) {
	expected := suiteLabels{
		"x.io/m/a/codec": "a/codec", "x.io/m/b/codec": "b/codec", "x.io/m/v2": "m/v2", "x.io/m/lex": "lex",
		"mixed": "mixed", "x.io/m/mixed": "m/mixed", "./run.sh in/big": "./run.sh in/big",
	}
	var suites []string
	for suite := range expected {
		suites = append(suites, suite, suite)
	}
	if diff := cmp.Diff(expected, labelSuites(suites)); diff != "" {
		t.Error(diff)
	}
}

func newRow(name string, v verdict.Verdict) bench.Row {
	return bench.Row{Suite: "suite", Name: name, Unit: bench.Nanoseconds, Verdict: v, Method: bench.Paired}
}

func TestBuildComparisonSelectsTablesByLayout(t *testing.T) {
	c := &bench.Comparison{Verdict: bench.Fail, Rows: []bench.Row{newRow("A", verdict.Improved), newRow("B", verdict.Regressed), newRow("C", verdict.Regressed)}}
	for layout, expected := range map[Layout][]string{
		{MaxRows: 9}:                    {"Regressions: 2 rows, 0 omitted", "Improvements: 1 rows, 0 omitted"},
		{MaxRows: 1}:                    {"Regressions: 1 rows, 1 omitted", "Improvements: 1 rows, 0 omitted"},
		{MaxRows: 2, Interactive: true}: {"Metrics: 2 rows, 1 omitted"},
	} {
		var actual []string
		for _, s := range BuildComparison(c, layout).Sections {
			actual = append(actual, fmt.Sprintf("%s: %d rows, %d omitted", s.Title, len(s.Table.Rows), s.Table.OmittedRows))
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("layout %+v: %s", layout, diff)
		}
	}
}

func TestCollectOutputsMergesIdenticalOutputs(t *testing.T) {
	rows := []bench.Row{newRow("A", verdict.Failed), newRow("B", verdict.Failed), newRow("C", verdict.Failed)}
	rows[0].Output, rows[1].Output, rows[2].Output = "panic", "timeout", "panic"
	var actual []string
	for _, output := range collectOutputs(labelSuites(listSuites(rows)), GroupByBenchmark(rows)) {
		actual = append(actual, output.Title.String()+": "+output.Body)
	}
	if diff := cmp.Diff([]string{"Output of A and 1 other: panic", "Output of B: timeout"}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestTimelineAggregatesAboveMaxBars(t *testing.T) {
	for callCount, expected := range map[int]int{maxTimelineBars: 0, maxTimelineBars + 1: timelineBuckets} {
		summary := &trace.Summary{Timeline: slices.Repeat([]trace.Call{{End: 5}}, callCount)}
		if actual := buildTimelineSection(summary).Figure.(doc.Timeline).BucketCount; actual != expected {
			t.Errorf("%d calls: got %d buckets, expected %d", callCount, actual, expected)
		}
	}
}

func TestBenchmarkIsCountedUnderItsMostSevereVerdict(t *testing.T) {
	for _, first := range listDisplayOrder() {
		for _, second := range listDisplayOrder() {
			if first == changedSlightly || second == changedSlightly {
				continue
			}
			expected := slices.MaxFunc([]verdict.Verdict{first, second}, func(a, b verdict.Verdict) int { return a.Severity() - b.Severity() })
			if actual := findMostSevereVerdict(benchmark{new(newRow("A", first)), new(newRow("A", second))}); actual != expected {
				t.Errorf("%s and %s: got %s, expected %s", first, second, actual, expected)
			}
		}
	}
}

func TestHeadlineDetectsLimitFromReasonCodeAndIgnoresReasonText(t *testing.T) {
	const overLimit, overTolerance = "1 benchmark is beyond a set limit", "1 benchmark is more than 10% slower"
	for _, test := range []struct {
		code     bench.ReasonCode
		change   *float64
		expected string
	}{
		{bench.ReasonLimitExceeded, nil, overLimit},
		{bench.ReasonLimitExceeded, new(0.5), overLimit},
		{"", new(0.02), overLimit},
		{"", nil, overTolerance},
	} {
		for _, reason := range []string{"", "any text"} {
			row := newRow("A", verdict.Regressed)
			row.Base, row.Head, row.Change, row.ReasonCode, row.Reason = new(0.0), new(8.0), test.change, test.code, reason
			if actual := FormatHeadline(&bench.Comparison{Verdict: bench.Fail, Tolerance: 0.1, Rows: []bench.Row{row}}); actual != test.expected {
				t.Errorf("code %q, reason %q: got %q, expected %q", test.code, reason, actual, test.expected)
			}
		}
	}
}

func TestRemovedInformationalMetricDoesNotHideAcceptance(t *testing.T) {
	rows := []bench.Row{newRow("A", verdict.Accepted), newRow("A", verdict.Removed)}
	rows[0].Head, rows[1].Kind, rows[1].Unit = new(8.0), bench.Info, "B"
	const expected = "1 regression accepted, and no other in 1 benchmark"
	if actual := FormatHeadline(&bench.Comparison{Verdict: bench.Pass, Rows: rows}); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
