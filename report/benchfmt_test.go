package report

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"

	"github.com/org/fathom-bench/bench"
)

// readSamples parses written as benchstat does, and returns the values keyed by "SIDE PKG NAME
// UNIT".
func readSamples(t *testing.T, written string) map[string][]float64 {
	t.Helper()
	samples := map[string][]float64{}
	for reader := benchfmt.NewReader(strings.NewReader(written), "samples"); reader.Scan(); {
		switch r := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Fatalf("%v in:\n%s", r, written)
		case *benchfmt.Result:
			for _, v := range r.Values {
				if v.OrigUnit != "" {
					v.Value, v.Unit = v.OrigValue, v.OrigUnit
				}
				key := strings.Join([]string{r.GetConfig("side"), r.GetConfig("pkg"), r.Name.String(), v.Unit}, " ")
				samples[key] = append(samples[key], v.Value)
			}
		}
	}
	return samples
}

func TestBenchfmtKeepsEverySampleOfBothSides(t *testing.T) {
	c := newFileComparison()
	c.Rows[1].Suite, c.Rows[1].Name = "algo", "BenchmarkSort"
	c.Rows[1].BaseSamples, c.Rows[1].HeadSamples = []float64{1, 2.5}, []float64{3, 4, 5e12}
	actual := renderToString(t, Comparison, c, Options{Format: Benchfmt})
	expected := map[string][]float64{
		"base  fib_20 ops/s": {31000}, "head  fib_20 ops/s": {*c.Rows[0].Head},
		"base algo Sort ns/op": {1, 2.5}, "head algo Sort ns/op": {3, 4, 5e12},
		"base  bundle bytes": {3e5}, "head  bundle bytes": {3e5},
	}
	if diff := cmp.Diff(expected, readSamples(t, actual)); diff != "" {
		t.Error(diff)
	}
	assertMatches(t, actual, `(?m)^Unit ops/s better=higher$`, `(?m)^Unit bytes better=lower$`)
}

func TestBenchfmtReturnsErrorForReportsWithoutSamples(t *testing.T) {
	o := Options{Format: Benchfmt}
	for _, err := range []error{History(io.Discard, &bench.History{}, o), Stats(io.Discard, newNativeSummary(), o)} {
		if err == nil || !strings.Contains(err.Error(), "only results and comparisons") {
			t.Errorf("got %v", err)
		}
	}
}
