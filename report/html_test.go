package report

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/report/internal/render"
)

func parseHTML(t *testing.T, page string) *html.Node {
	t.Helper()
	root, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func findNodes(root *html.Node, selector string) []*html.Node {
	return cascadia.MustCompile(selector).MatchAll(root)
}

// readPercentAttribute returns the numeric value of attribute on the first node that matches
// selector.
func readPercentAttribute(t *testing.T, root *html.Node, selector, attribute string) float64 {
	t.Helper()
	for _, n := range findNodes(root, selector) {
		for _, a := range n.Attr {
			if v, err := strconv.ParseFloat(strings.TrimSuffix(a.Val, "%"), 64); a.Key == attribute && err == nil {
				return v
			}
		}
	}
	t.Fatalf("no %s has %s", selector, attribute)
	return 0
}

// assertOnlyTrustedMarkup fails if page has an element or attribute that the renderer does not
// emit, or a malformed coordinate.
func assertOnlyTrustedMarkup(t *testing.T, page string) {
	t.Helper()
	elements := regexp.MustCompile(`^(html|head|meta|link|title|style|body|header|nav|b|a|h1|h2|span|p|code|wbr|main|section|div|input|button|output|table|thead|tbody|tr|th|td|small|details|summary|pre|ul|li|figure|figcaption|svg|g|rect|line|circle|path|text|footer|noscript|script)$`)
	attributes := regexp.MustCompile(`^(lang|charset|http-equiv|content|name|rel|id|class|type|placeholder|value|scope|colspan|hidden|open|role|tabindex|viewBox|preserveAspectRatio|text-anchor|d[xy]|(aria|data)-[a-z]+)=|^href=(#s\d+|data:,)$|^([cr]?[xy][12]?|r|width|height)=[\d.]+%?$|^d=[MLh\d. ]*$`)
	root := parseHTML(t, page)
	for _, n := range findNodes(root, "*") {
		if !elements.MatchString(n.Data) {
			t.Fatalf("the page has a %s", n.Data)
		}
		for _, a := range n.Attr {
			if !attributes.MatchString(a.Key + "=" + a.Val) {
				t.Fatalf("a %s has %s=%q", n.Data, a.Key, a.Val)
			}
		}
	}
	if n := len(findNodes(root, "script, style, link")); n != 3 {
		t.Fatalf("the page has %d scripts, styles and links", n)
	}
}

func TestIntervalsAreDrawnAgainstEachRowsTolerance(t *testing.T) {
	root := parseHTML(t, renderToString(t, Comparison, newAnnotatedComparison(), Options{Format: HTML}))
	row := func(name string) *html.Node { return findNodes(root, `#s0 tbody:contains("`+name+`")`)[0] }
	tolerance := func(name string) float64 { return readPercentAttribute(t, row(name), "line.tolerance", "x1") }
	for name, beyond := range map[string]bool{"Flush": true, "large": true, "Escape": true, "Page": false, "flat": false, "Peek": false} {
		low, dot, high := readPercentAttribute(t, row(name), ".range", "x1"), readPercentAttribute(t, row(name), "circle", "cx"), readPercentAttribute(t, row(name), ".range", "x2")
		if low >= dot || dot >= high || (low > tolerance(name)) != beyond {
			t.Errorf("%s: %g, %g and %g against a tolerance at %g", name, low, dot, high, tolerance(name))
		}
	}
	if tolerance("Flush") <= tolerance("large") {
		t.Error("a row's own tolerance is not drawn")
	}
}

func TestHistoryDrawsOneSeriesPerCPU(t *testing.T) {
	root := parseHTML(t, renderToString(t, History, newHistory(), Options{Format: HTML}))
	for cpu, expected := range map[string]int{"Xeon": 1, "EPYC": 3, bench.AnyCPU: 1} {
		if actual := len(findNodes(root, `section:has(h2:contains("Trends")) figure:contains("`+cpu+`") .series`)); actual != expected {
			t.Errorf("%s has %d lines, expected %d", cpu, actual, expected)
		}
	}
}

func TestFlameGraphColoursOnlyChangedFrames(t *testing.T) {
	root := parseHTML(t, renderToString(t, Comparison, newAnnotatedComparison(), Options{Format: HTML}))
	for name, class := range map[string]string{"strings.Count": ".most", "DecodeRune": ".same", "slices.Insert": ".shrank"} {
		if len(findNodes(root, `[role=treeitem]`+class+`:contains("`+name+`")`)) != 1 {
			t.Errorf("%s is not %s", name, class)
		}
	}
	if actual := readPercentAttribute(t, root, `[role=treeitem]:contains("strings.Count")`, "width"); math.Abs(actual-100*240./1509) > 0.01 {
		t.Errorf("strings.Count is %g%% wide", actual)
	}
}

func TestHTMLCountsOmittedRows(t *testing.T) {
	c := newComparison(bench.Pass, make([]bench.Row, render.MaxHTMLRows+5))
	assertMatches(t, renderToString(t, Comparison, c, Options{Format: HTML}), `5 rows left out to keep this page quick`)
}
