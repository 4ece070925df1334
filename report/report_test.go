package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func TestParseFormatIgnoresCaseAndListsValidFormats(t *testing.T) {
	if f, err := ParseFormat("MarkDown"); f != Markdown || err != nil {
		t.Errorf("got %q, %v", f, err)
	}
	const expected = `unknown output format "xml"; use table, json, csv, markdown, html or benchfmt`
	_, parseErr := ParseFormat("xml")
	for _, err := range []error{parseErr, Results(io.Discard, newResults(), Options{Format: "xml"})} {
		if err == nil || err.Error() != expected {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestHeadlineSummarizesEachOutcome(t *testing.T) {
	slow := addCountRows(newTimeRow(parserSuite, "Slow", 100, 0.25, 0.01, verdict.Regressed), 10, 90, 1, 9)
	allocating := addCountRows(newTimeRow(parserSuite, "Hungry", 100, 0, 0.01, verdict.Unchanged), 100, 150, 1, 1)
	inconclusive := []bench.Row{newTimeRow(parserSuite, "Unsure", 100, 0, 0.5, verdict.Inconclusive)}
	overLimit := []bench.Row{newTimeRow(parserSuite, "Capped", 100, 0.02, 0.01, verdict.Regressed)}
	accepted := []bench.Row{newTimeRow(parserSuite, "Accepted", 100, 0.5, 0.01, verdict.Accepted)}
	customTolerance := []bench.Row{newTimeRow(parserSuite, "Lenient", 100, 0.2, 0.01, verdict.Unchanged)}
	customTolerance[0].Tolerance = new(0.3)
	for expected, c := range map[string]*bench.Comparison{
		"1 of 4 benchmarks is beyond a set limit":                      newComparison(bench.Fail, overLimit, newUnchangedRows()),
		"2 benchmarks regressed by up to 800%, or beyond a set limit":  newComparison(bench.Fail, overLimit, slow),
		"1 regression accepted, and no other in 4 benchmarks":          newComparison(bench.Pass, accepted, newUnchangedRows()),
		"1 regression accepted, but 1 of 2 benchmarks is inconclusive": newComparison(bench.Neutral, accepted, inconclusive),
		"No regression above its tolerance in 1 benchmark":             newComparison(bench.Pass, customTolerance),
		"1 of 4 benchmarks is 25% slower":                              newComparison(bench.Fail, slow, newUnchangedRows()),
		"1 benchmark regressed by 50%":                                 newComparison(bench.Fail, allocating),
		"2 benchmarks regressed by up to 800%":                         newComparison(bench.Fail, allocating, slow),
		"1 benchmark regressed by more than 10%":                       newComparison(bench.Fail, addCountRows(newTimeRow(parserSuite, "New", 1, 0, 0, verdict.Unchanged), 0, 8, 0, 1)),
		"No regression above 10% in 3 benchmarks":                      newComparison(bench.Pass, newUnchangedRows()),
		"No regression above 10% in 1 benchmark; 1 improved":           newComparison(bench.Pass, []bench.Row{newTimeRow(parserSuite, "Fast", 9, -0.5, 0, verdict.Improved)}),
		"No regression found, but 1 of 4 benchmarks is inconclusive":   newComparison(bench.Neutral, inconclusive, newUnchangedRows()),
		"No verdict: 1 benchmark is inconclusive":                      newComparison(bench.Neutral, inconclusive),
		"No verdict: nothing could be compared":                        newComparison(bench.Neutral, makeOneSided(newUnchangedRows(), verdict.Added)),
		"Could not measure 1 suite; 1 regressed":                       newComparison(bench.Error, slow, []bench.Row{newRowWithoutValues(renderSuite, "", verdict.Failed, "did not build", "")}),
		"Could not measure this change":                                newComparison(""),
	} {
		if actual := Headline(c); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestComparisonListsUnknownVerdict(t *testing.T) {
	c := newComparison(bench.Neutral, []bench.Row{newTimeRow(parserSuite, "Odd", 100, 0.5, 0, "novel")})
	if actual := renderToString(t, Comparison, c, Options{}); !strings.Contains(actual, "Odd") {
		t.Errorf("the row is missing from:\n%s", actual)
	}
}

func TestJSONRoundTripsAndRenderingDoesNotModifyInput(t *testing.T) {
	for name, c := range newComparisonsByName() {
		for _, f := range []Format{Table, Markdown, CSV, HTML, Benchfmt} {
			renderToString(t, Comparison, c, Options{Format: f})
		}
		var actual bench.Comparison
		if err := json.Unmarshal([]byte(renderToString(t, Comparison, c, Options{Format: JSON})), &actual); err != nil {
			t.Fatal(err)
		}
		expected := newComparisonsByName()[name]
		expected.Rows = replaceNilWithEmpty(expected.Rows)
		if diff := cmp.Diff(expected, &actual); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestJSONArraysAreNeverNull(t *testing.T) {
	o := Options{Format: JSON}
	for _, actual := range []string{
		renderToString(t, Results, &bench.Results{Results: []bench.Result{{}}}, o),
		renderToString(t, Comparison, &bench.Comparison{Runner: &bench.Runner{}}, o),
	} {
		if strings.Contains(actual, "null") {
			t.Errorf("null in %s", actual)
		}
	}
}

func TestMarkdownRespectsMaxBytesAndCountsOmittedRegressions(t *testing.T) {
	c := newLargeComparison()
	omissionPattern := regexp.MustCompile(`(?s)### Regressions.*?_([\d,]+) rows left out`)
	for _, limit := range []int{3000, 20000, 65535} {
		actual := renderToString(t, Comparison, c, Options{Format: Markdown, MaxBytes: limit})
		if len(actual) > limit || len(actual) < limit-200 {
			t.Errorf("used %d bytes of %d", len(actual), limit)
		}
		for _, expected := range []string{Headline(c), "`Slow/size=1665`", "`Crash`", "`New`", c.Base, c.Reproduce[1]} {
			if !strings.Contains(actual, expected) {
				t.Errorf("limit %d lost %q", limit, expected)
			}
		}
		dropped, _ := strconv.Atoi(omissionPattern.FindStringSubmatch(actual)[1])
		if shown := strings.Count(actual, "`Slow/"); shown+dropped != 833 || strings.Contains(actual, "`Steady/") {
			t.Errorf("limit %d: %d regressions shown and %d left out of 833, or an unchanged row displaced them", limit, shown, dropped)
		}
	}
}

func TestMarkdownRespectsMaxBytesOrReturnsError(t *testing.T) {
	c := newComparisonsByName()["error"]
	unlimited := renderToString(t, Comparison, c, Options{Format: Markdown})
	for limit := len(unlimited); limit > 0; limit -= 23 {
		var b strings.Builder
		err := Comparison(&b, c, Options{Format: Markdown, MaxBytes: limit})
		switch actual := b.String(); {
		case err != nil && (limit > 500 || actual != ""):
			t.Fatalf("limit %d: %v, after writing %q", limit, err, actual)
		case err != nil:
		case len(actual) > limit, !strings.Contains(strings.ReplaceAll(actual, "`", ""), Headline(c)), !strings.HasSuffix(actual, c.Reproduce[1]+"\n```\n"):
			t.Fatalf("limit %d gave %d bytes:\n%s", limit, len(actual), actual)
		case strings.Contains(actual, "left out") != (actual != unlimited):
			t.Fatalf("limit %d does not say what it dropped:\n%s", limit, actual)
		}
	}
}

func TestTableFitsWidthWithoutTruncatingNames(t *testing.T) {
	c := newComparisonsByName()["error"]
	c.Rows = append(slices.DeleteFunc(c.Rows, func(r bench.Row) bool { return r.Output != "" }), newAnnotatedComparison().Rows[9:]...)
	for width := 40; width <= 140; width += 4 {
		actual := renderToString(t, Comparison, c, Options{Width: width})
		for line := range strings.SplitSeq(actual, "\n") {
			// Only a name or a command may exceed the width, because neither is wrapped.
			if isUnbreakable := len(strings.Fields(line)) == 1 || slices.Contains(c.Reproduce, strings.TrimSpace(line)); uniseg.StringWidth(line) > width && !isUnbreakable {
				t.Errorf("wider than %d: %q", width, line)
			}
		}
		for _, r := range c.Rows {
			if r.Mode != bench.Limit && !strings.Contains(actual, r.Name) {
				t.Errorf("width %d lost %q", width, r.Name)
			}
		}
	}
}

func TestColorAddsOnlyEscapeSequences(t *testing.T) {
	c := newComparisonsByName()["fail"]
	plain, colored := renderToString(t, Comparison, c, Options{Width: 80}), renderToString(t, Comparison, c, Options{Width: 80, Color: true})
	if !strings.Contains(colored, "\x1b[1;31m+25.3%") {
		t.Errorf("the regression is not red:\n%q", colored)
	}
	if diff := cmp.Diff(plain, regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored, "")); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkComparison(b *testing.B) {
	for _, rows := range []int{5000, 100000} {
		c := newComparisonWithTrends(rows)
		for _, o := range []Options{{Format: Markdown, MaxBytes: 65535}, {Format: Markdown}, {Format: Table, Width: 100}, {Format: CSV}, {Format: Benchfmt}, {Format: HTML}} {
			b.Run(fmt.Sprintf("rows=%d/%s/limit=%d", rows, o.Format, o.MaxBytes), func(b *testing.B) {
				for b.Loop() {
					if !strings.Contains(renderToString(b, Comparison, c, o), fmt.Sprintf("size=%d", rows-1)) {
						b.Fatal("the worst regression is missing")
					}
				}
			})
		}
	}
}

func TestUncommittedHeadIsLabelledAsWorkingTree(t *testing.T) {
	var out strings.Builder
	if err := Comparison(&out, &bench.Comparison{Base: "735ae2b", Head: "735ae2b"}, Options{Format: Markdown}); err != nil || !strings.Contains(out.String(), "Head: the working tree") {
		t.Errorf("got %s, %v", &out, err)
	}
}

func BenchmarkHistoryAsHTML(b *testing.B) {
	h := &bench.History{Name: "main"}
	for _, r := range newComparisonWithTrends(1500).Rows {
		h.Series = append(h.Series, bench.HistorySeries{Suite: r.Suite, Metric: r.Metric, Trend: *r.Trend})
	}
	for b.Loop() {
		if !strings.Contains(renderToString(b, History, h, Options{Format: HTML}), "size=1499") {
			b.Fatal("the last series is missing")
		}
	}
}
