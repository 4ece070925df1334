package report_test

import (
	"log"
	"os"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/report"
)

func ExampleComparison() {
	c := &bench.Comparison{
		Verdict: bench.Fail, Tolerance: 0.1, Confidence: 0.95,
		Rows: []bench.Row{{
			Suite: "example.com/parser", Name: "Parse", Unit: bench.Nanoseconds,
			Base: new(1200.0), Head: new(1500.0), Change: new(0.25), Low: new(0.22), High: new(0.28),
			Verdict: verdict.Regressed, Method: bench.Paired,
		}},
	}
	if err := report.Comparison(os.Stdout, c, report.Options{Format: report.Table}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ✗ 1 benchmark is 25% slower
	// 1 regressed · tolerance 10% · example.com/parser
	//
	// Regressions
	//   Benchmark   Before    After  Change      95% interval
	//   Parse      1.20 µs  1.50 µs  +25.0%  +22.0% to +28.0%
}
