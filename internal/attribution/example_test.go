package attribution_test

import (
	"fmt"
	"log"

	"github.com/org/fathom-bench/internal/attribution"
)

func Example() {
	change := attribution.NewChange(
		newTree("func Parse() {", "scan()", "}"),
		newTree("func Parse() {", "regexp.MustCompile(pattern)", "scan()", "}"),
	)
	// Real recordings come from a bench.Profiler. These have a sample for each 10 ns of an operation.
	cpu := attribution.Recordings{
		newCPURecording(stacks{"Parse:3": 400}),
		newCPURecording(stacks{"Parse:4": 400, "Parse:3 regexp.MustCompile runtime.mallocgc": 200}),
	}
	found, err := change.ExplainCPUTime(attribution.Regression{Base: 4000, Head: 6000}, cpu, newEmptyAllocationRecordings())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Summary)
	fmt.Println(found.Lines[0].File, found.Lines[0].Line)
	// Output:
	// app.Parse adds 2 µs of CPU time to an operation, mostly in regexp.MustCompile.
	// app/app.go 3
}
