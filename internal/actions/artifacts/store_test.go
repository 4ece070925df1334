package artifacts

import (
	"slices"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
)

func TestArtifactNamesStayDistinct(t *testing.T) {
	names := []string{workflow.BuildSlug("a/b", "c"), workflow.BuildSlug("a", "b/c"), workflow.BuildSlug("a:b", "c"), workflow.BuildSlug("a b c")}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		t.Errorf("got %q", names)
	}
}

func TestTrimTrendsDropsUnchangedRowsFirst(t *testing.T) {
	trend := &bench.Trend{Points: make([]bench.Point, maxTrendPoints/2)}
	rows := []bench.Row{{Verdict: verdict.Unchanged, Trend: trend}, {Verdict: verdict.Unchanged, Trend: trend}, {Verdict: verdict.Regressed, Trend: trend}}
	if TrimTrends(rows); rows[0].Trend == nil || rows[1].Trend != nil || rows[2].Trend == nil {
		t.Errorf("kept %v, %v and %v", rows[0].Trend != nil, rows[1].Trend != nil, rows[2].Trend != nil)
	}
}
