package report_test

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/report"
)

func TestFrameworkTableRanksInformationalResults(t *testing.T) {
	for externalTokens, expected := range map[float64]bool{300: true, 100: false} {
		c := &bench.Comparison{Verdict: bench.Pass, Rows: []bench.Row{
			{Suite: "w", Name: "tokens", Unit: "tokens", Kind: bench.Info, Framework: "fathom", Head: new(100.0), Verdict: verdict.Info},
			{Suite: "w", Name: "theirs/tokens", Unit: "tokens", Kind: bench.Count, Framework: "theirs", Head: &externalTokens, Verdict: verdict.Added},
		}}
		var out strings.Builder
		if err := report.Comparison(&out, c, report.Options{Format: report.Markdown}); err != nil {
			t.Fatal(err)
		}
		if actual := out.String(); strings.Contains(actual, "(3.0×)") != expected || strings.Contains(actual, "multiple of the best") != expected {
			t.Errorf("expected a multiple, and the promise of one: %v\n%s", expected, actual)
		}
	}
}
