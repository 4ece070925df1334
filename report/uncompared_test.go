package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestHeadlineNamesUncomparedBenchmarks(t *testing.T) {
	unchanged := newTimeRow(parserSuite, "Steady", 100, 0, 0.01, verdict.Unchanged)
	removed := func(count int) (rows []bench.Row) {
		for i := range count {
			rows = append(rows, newRowWithoutValues(parserSuite, fmt.Sprint("Old", i), verdict.Removed, "", ""))
		}
		return append(rows, unchanged)
	}
	metric := bench.Row{Suite: parserSuite, Name: "Steady", Unit: "B/op", Verdict: verdict.Removed}
	for expected, rows := range map[string][]bench.Row{
		"No verdict: Old0 is missing on head":                          removed(1),
		"No verdict: Old0 and Old1 are missing on head":                removed(2),
		"No verdict: Old0, Old1, Old2 and 97 more are missing on head": removed(100),
		"No verdict: Steady (B/op) is missing on head":                 {unchanged, metric},
		"No verdict: Crash fails on both sides":                        {unchanged, newRowWithoutValues(parserSuite, "Crash", verdict.Broken, "panicked", "")},
	} {
		c := newComparison(bench.Neutral, rows)
		if actual := Headline(c); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
		for _, format := range []Format{Table, Markdown, HTML} {
			if page := renderToString(t, Comparison, c, Options{Format: format}); !strings.Contains(strings.ReplaceAll(strings.ReplaceAll(page, "`", ""), `\`, ""), expected) {
				t.Errorf("format %s lacks %q", format, expected)
			}
		}
	}
}
