package report

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/executor/trace"
)

func newNativeSummary() *trace.Summary {
	return &trace.Summary{
		Schema: 1, Path: "calls.db", Source: trace.Native, Calls: 1210, Succeeded: 1200, Failed: 10,
		Tools: []trace.Tool{
			{Name: "file_read", Calls: 1200, Succeeded: 1191, Failed: 9, MeanMS: 0.25, P50MS: 0.0412, P95MS: 1.5, TotalMS: 300, Batched: 1200, Overlapped: 1150},
			{Name: "shell", Calls: 6, Succeeded: 5, Failed: 1, MeanMS: 450, P50MS: 200, P95MS: 1500, TotalMS: 2700, Batched: 4, Exclusive: 6},
			{Name: "file_edit", Calls: 3, Succeeded: 3, MeanMS: 1, P50MS: 1, P95MS: 1, TotalMS: 3, Batched: 2},
			{Name: "glob", Calls: 1, Succeeded: 1, MeanMS: 2, P50MS: 2, P95MS: 2, TotalMS: 2},
		},
		Batches: 305, BatchingFactor: 1210. / 305, BatchSizes: []trace.Group{{Size: 1, Count: 4}, {Size: 4, Count: 300}, {Size: 6, Count: 1}},
		MeasuredCalls: 1210, PeakConcurrency: 4, WindowMS: 61000, ActiveMS: 2805, BusyMS: 3005, TimeSavedMS: 200,
		NeverOverlap: []string{"shell", "file_edit", "glob"},
	}
}

func newFathomSummary() *trace.Summary {
	return &trace.Summary{
		Schema: 1, Path: "out/.research.db", Source: trace.Fathom, Calls: 3, Succeeded: 3, UndatedCalls: 1,
		Tools:   []trace.Tool{{Name: "web_fetch", Calls: 3, Succeeded: 3, MeanMS: 500, P50MS: 500, P95MS: 1000, TotalMS: 1500, Batched: 2, Overlapped: 2}},
		Batches: 1, BatchingFactor: 2, BatchSizes: []trace.Group{{Size: 2, Count: 1}}, StartGroups: []trace.Group{{Size: 1, Count: 2}},
		MeasuredCalls: 2, PeakConcurrency: 2, WindowMS: 1000, ActiveMS: 1000, BusyMS: 1500, TimeSavedMS: 500, WindowSavedMS: 500,
		Sessions: []trace.Session{{ID: "s-1", Query: "Compare the harbours", Status: "running", Created: "2026-05-02T12:00:00+00:00"}},
		Agents: []trace.Agent{
			{ID: "a-1", Role: "lead", Status: "completed", Task: "Write it up", Tokens: 1900, WallMS: new(7250.0), Calls: 3, Succeeded: 3, BusyMS: 1500},
			{ID: "a-2", Role: "scout", Status: "running", Task: "Fetch the charts"},
		},
		Tokens: 1900, TokensPerSecond: 1900,
	}
}

func TestStatsMatchTheirGoldenFiles(t *testing.T) {
	table := Options{Width: 100}
	assertGolden(t, "stats.txt", renderToString(t, Stats, newNativeSummary(), table))
	assertGolden(t, "stats.csv", renderToString(t, Stats, newNativeSummary(), Options{Format: CSV}))
	assertGolden(t, "stats-fathom.md", renderToString(t, Stats, newFathomSummary(), Options{Format: Markdown}))
	assertGolden(t, "stats-fathom.json", renderToString(t, Stats, newFathomSummary(), Options{Format: JSON}))
	assertGolden(t, "stats-empty.txt", renderToString(t, Stats, &trace.Summary{Path: "calls.db"}, table))
}

func TestStatsEscapesTraceText(t *testing.T) {
	const name = "=1\x1b[2J\n::error::@someone<img src=x>"
	s := newFathomSummary()
	s.Path, s.Tools[0].Name, s.NeverOverlap = name, name, []string{name}
	s.Sessions[0] = trace.Session{ID: name, Query: name, Status: name, Created: name}
	s.Agents[0] = trace.Agent{ID: name, Role: name, Status: name, Task: name}
	s.Timeline = []trace.Call{{End: 5}, {Tool: -1, Start: 9, End: 3}, {Tool: 99, Start: -4, End: math.MaxInt64}}
	assertOnlyTrustedMarkup(t, renderToString(t, Stats, s, Options{Format: HTML}))
	for _, format := range []Format{Table, Markdown, CSV, JSON} {
		actual := renderToString(t, Stats, s, Options{Format: format})
		if !strings.Contains(actual, "@someone") || strings.Contains(actual, "\x1b") || strings.Contains(actual, "\n::") || strings.Contains(actual, "\n=") {
			t.Errorf("as %s:\n%s", format, actual)
		}
	}
}

// newSummaryWithCalls returns a trace summary with about n calls, in batches of four separated by
// idle time.
func newSummaryWithCalls(n int) *trace.Summary {
	s, at := newNativeSummary(), time.Duration(0)
	for batch := range n / 4 {
		for i := range 3 {
			s.Timeline = append(s.Timeline, trace.Call{Start: at, End: at + time.Duration(2+i+batch%5)*time.Millisecond})
		}
		at += 9 * time.Millisecond
		s.Timeline = append(s.Timeline, trace.Call{Tool: 1 + batch%3, Start: at, End: at + 20*time.Millisecond})
		at += time.Duration(25+200*batch/n*(batch%7)) * time.Millisecond
	}
	return s
}

func TestTimelineSizeIsBounded(t *testing.T) {
	if actual := strings.Count(renderToString(t, Stats, newSummaryWithCalls(400), Options{Format: HTML}), "<rect"); actual != 400 {
		t.Errorf("400 calls gave %d bars", actual)
	}
	actual := renderToString(t, Stats, newSummaryWithCalls(1e6), Options{Format: HTML})
	if len(actual) > 300<<10 {
		t.Errorf("a million calls gave %d bytes", len(actual))
	}
	assertMatches(t, actual, `file_read</code> 750,000 calls`)
}
