//go:build browser && unix

package report

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/org/fathom-bench/report/internal/render"
)

func renderPages(t testing.TB) map[string]string {
	o := Options{Format: HTML}
	return map[string]string{
		"explained": renderToString(t, Comparison, newAnnotatedComparison(), o), "error": renderToString(t, Comparison, newComparisonsByName()["error"], o),
		"fail": renderToString(t, Comparison, newComparisonsByName()["fail"], o), "files": renderToString(t, Comparison, newFileComparison(), o),
		"results": renderToString(t, Results, newResults(), o), "workloads": renderToString(t, Results, newWorkloadResults(), o),
		"history": renderToString(t, History, newHistory(), o),
		"stats":   renderToString(t, Stats, newSummaryWithCalls(120), o), "stats-large": renderToString(t, Stats, newSummaryWithCalls(1e5), o),
		"untrusted": renderToString(t, Comparison, newComparisonWithText(`</script><img src="x.png">"'`+strings.Repeat("long", 40)), o),
	}
}

const (
	// visibleNamesScript evaluates to the names of the visible rows of the first table.
	visibleNamesScript = `[...document.querySelector("table").tBodies].filter(b => b.checkVisibility()).map(b => b.querySelector("th code:not(.faint code)").textContent)`
	// isExpandedScript evaluates to true if the charts of the first row are visible.
	isExpandedScript = `document.querySelector(".details figure")?.checkVisibility() ?? false`
)

func TestBrowser(t *testing.T) {
	b := startBrowser(t)
	run := func(name string, test func(*testing.T, tab)) {
		t.Run(name, func(t *testing.T) { test(t, b.openTab(t)) })
	}

	run("EveryPageFitsEveryScreenAndMakesNoRequests", func(t *testing.T, tab tab) {
		for name, page := range renderPages(t) {
			tab.openPage(page)
			for _, s := range []viewport{{1280, "light"}, {1280, "dark"}, {360, "light"}} {
				tab.setViewport(s)
				tab.assertScriptResult(name+" overflows by", `document.documentElement.scrollWidth - document.documentElement.clientWidth`, 0)
				tab.assertScriptResult(name+" is dark", `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128`, s.scheme == "dark")
				tab.saveScreenshot(fmt.Sprintf("%s-%d-%s", name, s.width, s.scheme))
			}
			if unnamed := tab.listUnnamedControls(); len(unnamed) > 0 {
				t.Errorf("%s: a screen reader has no name for %v", name, unnamed)
			}
			if pageErrors := tab.listErrors(); len(pageErrors) > 0 {
				t.Errorf("%s: %s", name, pageErrors)
			}
		}
	})

	run("PolicyBlocksRequestsAndForeignScripts", func(t *testing.T, tab tab) {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		defer server.Close()
		tab.openPage(renderToString(t, Comparison, newAnnotatedComparison(), Options{Format: HTML}) + `<script>document.title = "ran"</script>`)
		tab.assertScriptResult("a foreign script ran", `document.title == "ran"`, false)
		tab.assertScriptResult("a request", `fetch("`+server.URL+`", {mode: "no-cors"}).then(() => "answered", () => "refused")`, "refused")
		if requests.Load() > 0 || len(tab.listErrors()) == 0 {
			t.Errorf("%d requests arrived, or no policy violation was logged", requests.Load())
		}
	})

	run("RowsFilterSortAndExpandFromTheKeyboard", func(t *testing.T, tab tab) {
		tab.openPage(renderToString(t, Comparison, newAnnotatedComparison(), Options{Format: HTML}))
		tab.assertScriptResult("the worst", visibleNamesScript+`.slice(0, 3)`, []string{"Flush", "Parse/large", "Page"})
		tab.assertScriptResult("without the counts that did not move", visibleNamesScript+`.length`, 9)
		tab.pressKeys(`button[value=unchanged]`, "Enter")
		tab.assertScriptResult("with them", visibleNamesScript+`.length`, 10)
		tab.pressKeys(`button[value=unchanged]`, "Enter")
		tab.pressKeys(`button[value=regressed]`, "Enter")
		tab.assertScriptResult("regressed", visibleNamesScript, []string{"Flush", "Parse/large", "Page"})
		const before = `thead th:nth-child(3) button`
		tab.pressKeys(before, "Enter")
		tab.assertScriptResult("by value, whatever the unit", visibleNamesScript, []string{"Page", "Parse/large", "Flush"})
		tab.pressKeys(before, "Enter", "Enter")
		tab.assertScriptResult("as at first", visibleNamesScript, []string{"Flush", "Parse/large", "Page"})
		tab.assertScriptResult("expanded on load", isExpandedScript, false)
		tab.pressKeys(`[aria-expanded]`, "Enter")
		tab.assertScriptResult("expanded", isExpandedScript, true)
		tab.pressKeys(`[aria-expanded=false]`, "Enter")
		tab.saveScreenshot("expanded")
		tab.pressKeys(`input`, "R", "E", "N", "D", " ", "p", "a")
		tab.assertScriptResult("both words", visibleNamesScript, []string{"Page"})
		tab.assertScriptResult("the status", `document.querySelector("output").value`, "1 of 15 match")
	})

	run("FlameGraphZoomsFromTheKeyboard", func(t *testing.T, tab tab) {
		tab.openPage(renderToString(t, Comparison, newAnnotatedComparison(), Options{Format: HTML}))
		const width = `Math.round(parseFloat(document.activeElement.getAttribute("width")))`
		tab.pressKeys(`[role=treeitem]`, "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
		tab.assertScriptResult("the readout", `document.querySelector(".readout").textContent`, parserSuite+".(*tree).add: 400 µs → 430 µs (+30.0 µs)")
		tab.assertScriptResult("zoomed", width, 100)
		tab.assertScriptResult("calls in view", `document.querySelectorAll("[role=treeitem]:not(.outside)").length`, 5)
		tab.pressKeys(`:focus`, "Escape")
		tab.assertScriptResult("zoomed out", width, 28)
	})

	run("TimelineZooms", func(t *testing.T, tab tab) {
		tab.openPage(renderToString(t, Stats, newSummaryWithCalls(120), Options{Format: HTML}))
		tab.pressKeys(`button[value="10"]`, "Enter")
		tab.assertScriptResult("screens", `(s => Math.round(s.scrollWidth / s.clientWidth))(document.querySelector(".sheet"))`, 10)
	})

	run("AllOf2000RowsCanBeReached", func(t *testing.T, tab tab) {
		tab.openPage(renderToString(t, Comparison, newComparisonWithTrends(2000), Options{Format: HTML}))
		tab.assertScriptResult("at first", visibleNamesScript+`.length`, render.InitialHTMLRows)
		tab.pressKeys(`.more`, "Enter")
		tab.assertScriptResult("all", visibleNamesScript+`.length`, 2000)
		tab.pressKeys(`input`, strings.Split("=1998", "")...)
		tab.assertScriptResult("the last", visibleNamesScript, []string{"Steady/size=1998"})
	})
}

// BenchmarkBrowserOpens2000Rows measures the time from navigation to the first frame after the load event.
func BenchmarkBrowserOpens2000Rows(b *testing.B) {
	tab, page := startBrowser(b).openTab(b), renderToString(b, Comparison, newComparisonWithTrends(2000), Options{Format: HTML})
	for b.Loop() {
		tab.openPage(page)
		tab.assertScriptResult("the worst", `new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => `+visibleNamesScript+`[0])`, "Slow/size=1999")
	}
	b.ReportMetric(float64(len(page))/1e6, "MB")
}
