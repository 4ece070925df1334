package report

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// assertGolden compares actual with the file testdata/name.
func assertGolden(t *testing.T, name, actual string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(actual), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expected, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(expected), "\r\n", "\n"), actual); diff != "" {
		t.Errorf("%s differs; if that is intended, run go test ./report -update\n%s", path, diff)
	}
}

func renderToString[T any](t testing.TB, write func(io.Writer, T, Options) error, v T, o Options) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, v, o); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestReportsMatchTheirGoldenFiles(t *testing.T) {
	table, markdown := Options{Width: 100}, Options{Format: Markdown}
	all := newComparisonsByName()
	for name, c := range all {
		assertGolden(t, name+".txt", renderToString(t, Comparison, c, table))
		assertGolden(t, name+".md", renderToString(t, Comparison, c, markdown))
	}
	assertGolden(t, "error.csv", renderToString(t, Comparison, all["error"], Options{Format: CSV}))
	assertGolden(t, "error-narrow.txt", renderToString(t, Comparison, all["error"], Options{Width: 72}))
	assertGolden(t, "empty.json", renderToString(t, Comparison, all["empty"], Options{Format: JSON}))
	assertGolden(t, "large.md", renderToString(t, Comparison, newLargeComparison(), Options{Format: Markdown, MaxBytes: 5000, Rest: "the job summary"}))

	assertGolden(t, "explained-phone.txt", renderToString(t, Comparison, all["explained"], Options{Width: 44}))
	assertGolden(t, "explained.csv", renderToString(t, Comparison, all["explained"], Options{Format: CSV}))

	assertGolden(t, "workloads.txt", renderToString(t, Results, newWorkloadResults(), table))
	assertGolden(t, "workloads.md", renderToString(t, Results, newWorkloadResults(), markdown))
	assertGolden(t, "history.txt", renderToString(t, History, newHistory(), table))
	assertGolden(t, "history.md", renderToString(t, History, newHistory(), markdown))
	assertGolden(t, "history-empty.txt", renderToString(t, History, &bench.History{Name: "main"}, table))
	short := &bench.History{Series: []bench.HistorySeries{{Suite: "s", Name: "n", Unit: "ns", Trend: *newTrend("cpu", 100, 3, bench.Step{At: 2, Change: 0.5})}}}
	assertGolden(t, "history.csv", renderToString(t, History, short, Options{Format: CSV}))

	assertGolden(t, "results.benchfmt", renderToString(t, Results, newResults(), Options{Format: Benchfmt}))
	assertGolden(t, "results.txt", renderToString(t, Results, newResults(), table))
	assertGolden(t, "results.md", renderToString(t, Results, newResults(), markdown))
	assertGolden(t, "results.csv", renderToString(t, Results, newResults(), Options{Format: CSV}))
	assertGolden(t, "results-empty.json", renderToString(t, Results, &bench.Results{Schema: bench.Schema}, Options{Format: JSON}))
}
