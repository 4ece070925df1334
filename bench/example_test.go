package bench_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
)

// prompt is a suite of one case, which counts the words of a prompt. It needs
// no process, so it is its own session.
type prompt string

func (p prompt) Cases(context.Context, time.Duration) ([]bench.Case, error) {
	return []bench.Case{{Name: "system prompt"}}, nil
}
func (p prompt) Open(context.Context) (bench.Session, error) { return p, nil }
func (p prompt) Close() error                                { return nil }

func (p prompt) Sample(context.Context, string, int64) (bench.Sample, error) {
	words := bench.Measurement{Unit: "words", Kind: bench.Count, Total: float64(len(strings.Fields(string(p)))), Ops: 1}
	return bench.Sample{Measurements: []bench.Measurement{words}}, nil
}

func ExampleCompare() {
	pair := bench.Pair{Name: "agent", Base: prompt("Be brief."), Head: prompt("Be very brief.")}
	comparison, err := bench.Compare(context.Background(), []bench.Pair{pair}, bench.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	row := comparison.Rows[0]
	fmt.Printf("%s: %s %s by %.0f%%\n", comparison.Verdict, row.Name, row.Verdict, 100**row.Change)
	// Output: fail: system prompt regressed by 50%
}
