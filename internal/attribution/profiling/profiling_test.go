package profiling_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/attribution/profiling"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

func newRegressedRow(suite, name, unit string, base, head float64) bench.Row {
	return bench.Row{
		Suite: suite, Name: name, Unit: unit, Base: &base, Head: &head, Change: new(head/base - 1),
		Verdict: verdict.Regressed, Method: bench.Paired,
	}
}

func Example() {
	// The built-in executor runs in this process, so it cannot be profiled, and its row says that.
	suite, err := scenario.New("dispatch", scenario.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer suite.Close()
	c := &bench.Comparison{Rows: []bench.Row{newRegressedRow("dispatch", "one-call", "ns", 1000, 2000)}}
	c = profiling.ProfileRegressions(context.Background(), c, profiling.Options{
		Pairs: []bench.Pair{{Name: "dispatch", Base: suite, Head: suite}}, Budget: time.Minute, Timeout: time.Minute,
	})
	fmt.Println(c.Rows[0].Cause.Summary)
	// Output: Not profiled: the built-in executor shares its process with fathom.
}

func TestAllocationCausesAreExactAndExcludeSetup(t *testing.T) {
	c := &bench.Comparison{Rows: []bench.Row{
		newRegressedRow(shop, "BenchmarkMoreAllocations", "B/op", 48, 104), newRegressedRow(shop, "BenchmarkMoreAllocations", "allocs/op", 2, 4),
		newRegressedRow(shop, "BenchmarkMoreGarbage", "B/op", 480, 4512),
	}}
	c = profiling.ProfileRegressions(t.Context(), c, buildShop(t))
	for i, expected := range []bench.Function{{Name: "text.Label", Base: 48, Head: 104}, {Name: "text.Label", Base: 2, Head: 4}, {Name: "shop.Print", Base: 64, Head: 4096}} {
		got := c.Rows[i].Cause
		if len(got.Functions) != 1 || len(got.Lines) != 1 || len(got.Profiles) != 2 {
			t.Fatalf("row %d: got %q, %v, %v", i, got.Summary, got.Functions, got.Lines)
		}
		if f := got.Functions[0]; f.Name != expected.Name || math.Abs(f.Base-expected.Base)+math.Abs(f.Head-expected.Head) > 0.01*expected.Head {
			t.Errorf("row %d: got %v, expected %v", i, f, expected)
		}
		if tree := fmt.Sprint(got.Flame); i < 2 && strings.Contains(tree, "Print") {
			t.Errorf("row %d holds set-up: %s", i, tree)
		}
		for name := range got.Profiles {
			if !regexp.MustCompile(`^BenchmarkMore\w+-[0-9a-f]{8}\.(bytes|allocs)\.(base|head)\.pprof$`).MatchString(name) {
				t.Errorf("a file is named %q", name)
			}
		}
	}
}

// failingSuite cannot be opened.
type failingSuite struct{ bench.Suite }

func (failingSuite) Open(context.Context) (bench.Session, error) {
	return nil, errors.New("it broke\nbadly")
}

func TestLargestRegressionIsProfiledFirstAndFailureBecomesSummary(t *testing.T) {
	c := &bench.Comparison{Verdict: bench.Fail, Rows: []bench.Row{
		newRegressedRow("s", "mild", "ns", 10, 12), newRegressedRow("s", "worst", "ns", 10, 50), newRegressedRow("s", "own", "misses/op", 1, 2), newRegressedRow("other", "x", "ns", 1, 9),
	}}
	c = profiling.ProfileRegressions(t.Context(), c, profiling.Options{Pairs: []bench.Pair{{Name: "s", Base: failingSuite{}, Head: failingSuite{}}}})
	for i, expected := range []string{"", "Profiling failed, which does not affect the verdict: it broke.", "Not profiled: profiles hold time and allocations, and this metric is neither.", ""} {
		if row := c.Rows[i]; row.Verdict != verdict.Regressed || (row.Cause == nil) != (expected == "") || row.Cause != nil && row.Cause.Summary != expected {
			t.Errorf("%s: got %+v", row.Name, row.Cause)
		}
	}
	if c.Verdict != bench.Fail || len(c.Notes) != 1 || !strings.Contains(c.Notes[0], "worst 1 of 2") {
		t.Errorf("got %s, %q", c.Verdict, c.Notes)
	}
}
