package trace_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/trace"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "trace")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	recorder, err := trace.Open(ctx, filepath.Join(dir, "calls.db"))
	if err != nil {
		log.Panic(err)
	}
	registry, err := executor.NewRegistry(executor.NewTool(executor.Spec[struct{}]{
		Name:   "ping",
		Access: executor.Pure[struct{}],
		Run:    func(context.Context, struct{}) (string, error) { return "pong", nil },
	}))
	if err != nil {
		log.Panic(err)
	}
	batches := executor.New(registry, executor.Options{Recorder: recorder})
	batches.Run(ctx, []executor.Call{{Name: "ping"}, {Name: "ping"}})
	batches.Run(ctx, []executor.Call{{Name: "ping"}})
	if err := recorder.Close(); err != nil {
		log.Panic(err)
	}

	summary, err := trace.Summarize(ctx, dir)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(summary.Calls, "calls,", summary.BatchingFactor, "per batch")
	// Output: 3 calls, 1.5 per batch
}
