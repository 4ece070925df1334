package baseline

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func newCommitBaseline(commit string, value float64, previous ...*Baseline) *Baseline {
	r := newResults("cpu", map[string]float64{"Work": value})
	r.Commit = commit
	return New(r, previous...)
}

func TestConcurrentPushesMergeInCommitOrder(t *testing.T) {
	a := newCommitBaseline("a", 1)
	b, c := newCommitBaseline("b", 2, a), newCommitBaseline("c", 3, a)
	d := newCommitBaseline("d", 4, c, b, a)
	d.History.SortByCommits([]string{"d", "c", "b"})
	got := d.History.NewValueLookup(d.Host)(bench.Key{Suite: "s", Name: "Work", Unit: "ns"})
	if !slices.Equal(got, []float64{1, 2, 3, 4}) || d.History.Runs[1].Commit != "b" {
		t.Errorf("got %v of %v", got, d.History.Runs)
	}
}

func TestCorruptHistoryIsReportedAndResultsLoad(t *testing.T) {
	for history, expected := range map[string]string{
		`{"runs":[{}],"series":[{"name":"A","values":[1,2]}]}`: `"A" has 2 values for 1 runs`,
		`{"runs":"many"}`: "history.runs must be an array",
		`null`:            "it has 0 runs",
	} {
		b, err := Decode(strings.NewReader(`{"version":1,"results":[{"name":"A","samples":[1]}],"history":`+history+`}`), "b.json")
		if err != nil || len(b.Results.Results) != 1 || !strings.Contains(fmt.Sprint(b.HistoryErr), expected) {
			t.Errorf("%s: got %+v, %v", history, b, err)
		}
	}
}

func TestCPUChangeStartsNewSeriesWithoutStep(t *testing.T) {
	var b *Baseline
	for i := range 20 {
		b = New(newResults([]string{"slow", "fast"}[i/12], map[string]float64{"Work": float64(200 - 100*(i/12))}), b)
	}
	trends := b.ListTrends(bench.DefaultOptions())
	if len(trends) != 2 || len(trends[0].Points) != 12 || len(trends[0].Steps)+len(trends[1].Steps) > 0 {
		t.Errorf("got %+v", trends)
	}
}

func TestUnchangedRowReportsCreep(t *testing.T) {
	var b *Baseline
	for i, value := 0, 100.0; i <= 10; i, value = i+1, value*1.02 {
		b = newCommitBaseline("", value, b)
	}
	rows := []bench.Row{{Suite: "s", Name: "Work", Unit: "ns", Verdict: verdict.Unchanged}}
	b.History.AddTrends(rows, bench.DefaultOptions())
	if rows[0].Trend == nil || rows[0].Trend.Creep == nil || rows[0].Trend.Creep.Change < 0.18 {
		t.Errorf("got %+v", rows[0].Trend)
	}
}

func TestFullHistoryOf3000BenchmarksIsUnder5MB(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	r := newResults("cpu", nil)
	for i := range 3000 {
		for unit, value := range map[string]func() float64{
			"ns": func() float64 { return 1e3 + 1e3*random.Float64() }, "B/op": func() float64 { return 4096 }, "allocs/op": func() float64 { return 12 },
		} {
			result := bench.Result{Suite: "example.com/project/codec", Value: value(), Source: "0123456789abcdef",
				Name: fmt.Sprint("BenchmarkDecode/size=", i), Unit: unit, Better: bench.Lower, Kind: bench.Noisy}
			for range 10 {
				result.Samples = append(result.Samples, value())
			}
			r.Results = append(r.Results, result)
		}
	}
	b := New(r)
	b.History = buildHistory(slices.Repeat(b.History.listColumns(), minHistoryRuns+10))
	var encoded bytes.Buffer
	if b = New(r, b); b.Encode(&encoded) != nil || encoded.Len() > 5e6 || len(b.History.Runs) != minHistoryRuns {
		t.Errorf("%d bytes with %d runs", encoded.Len(), len(b.History.Runs))
	}
}
