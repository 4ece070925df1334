package live_test

import (
	"context"
	"fmt"
	"log"

	"github.com/org/fathom-bench/bench/live"
)

func Example() {
	cfg := live.DefaultConfig()
	cfg.Provider, cfg.Iterations, cfg.Warmup = live.Scripted, 1, 0

	report, err := live.RunAll(context.Background(), cfg)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range report.Results {
		fmt.Println(r.Workload, r.Metrics[live.Turns].Value, r.ColdStart > 0, r.LoopOverhead > 0)
	}
	// Output:
	// simple_tool_call 2 true true
	// multi_step_reasoning 4 true true
	// parallel_tool_invocation 2 true true
}
