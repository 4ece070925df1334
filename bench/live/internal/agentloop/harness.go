package agentloop

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/workload"
)

// FrameworkName is the name of the built-in agent loop in results.
const FrameworkName = "fathom"

// RunHarness runs workloadFile in this process, configured by the environment variables
// of package ebp, and prints the result to stdout. It enforces no cost ceiling, so the
// provider endpoint should be a meter.
func RunHarness(ctx context.Context, workloadFile string, getenv func(string) string, stdout io.Writer) error {
	w, err := workload.Load(workloadFile)
	if err != nil {
		return err
	}
	endpoint, err := provider.FromEnv(provider.Wire(getenv(ebp.ProviderVariable)), getenv)
	if err != nil {
		return err
	}
	getPositiveInt := func(name string) int64 {
		n, _ := strconv.ParseInt(getenv(name), 10, 64) // an unset variable means 1
		return max(1, n)
	}
	client := provider.New(provider.Config{Endpoint: endpoint})
	defer client.Close()
	runs, concurrency := getPositiveInt(ebp.RunsVariable), getPositiveInt(ebp.ConcurrencyVariable)
	a, err := New(w, client, getenv(ebp.StreamVariable) == "1", concurrency == 1)
	if err != nil {
		return err
	}
	firstRequestTimes, overheads := make([]time.Time, runs), make([]float64, runs)
	group, ctx := errgroup.WithContext(ctx)
	for agent := range concurrency {
		group.Go(func() (err error) {
			for i := agent; i < runs && err == nil; i += concurrency {
				var overhead time.Duration
				firstRequestTimes[i], overhead, err = a.runConversation(ctx)
				overheads[i] = float64(overhead)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	first := slices.MinFunc(firstRequestTimes, time.Time.Compare).UnixNano()
	return json.NewEncoder(stdout).Encode(ebp.Result{
		Framework: FrameworkName, Workload: w.Name, FirstLLMCallEpochNS: uint64(first),
		ColdStartUS: ebp.RoundToMicroseconds(float64(first - getPositiveInt(ebp.StartVariable))), LoopOverhead: ebp.Summarize(overheads),
	})
}
