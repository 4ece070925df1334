package report

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestAcceptanceIsRenderedBesideTheReason(t *testing.T) {
	overLimit := newTimeRow(parserSuite, "OverLimit", 100, 0.5, 0.01, verdict.Accepted)
	overLimit.Reason, overLimit.Acceptance = "above its limit", &bench.Acceptance{By: "ada", Reason: "validates input"}
	removed := newRowWithoutValues(parserSuite, "Obsolete", verdict.Accepted, "", "")
	removed.Acceptance = &bench.Acceptance{By: "grace", Reason: "the parser is gone"}
	legacy := newTimeRow(parserSuite, "Legacy", 100, 0.5, 0.01, verdict.Accepted)
	legacy.Reason = "accepted by edsger: simpler code"
	c := newComparison(bench.Pass, []bench.Row{overLimit, removed, legacy})
	for _, format := range []Format{Table, Markdown, HTML, CSV, JSON} {
		actual := renderToString(t, Comparison, c, Options{Format: format})
		for _, expected := range []string{"above its limit", "ada", "validates input", "Obsolete", "grace", "the parser is gone", "edsger", "simpler code"} {
			if !strings.Contains(actual, expected) {
				t.Errorf("format %s lacks %q:\n%s", format, expected, actual)
			}
		}
	}
}
