package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

// runnerPrefix distinguishes the built-in scenarios in a baseline from the same
// scenarios on the repository's executor.
const runnerPrefix = "runner/"

// measureRunner runs the built-in scenarios to describe the machine, if they
// are selected. They are not the repository's code, so a failure is only a note.
func measureRunner(ctx context.Context, s *session) (*bench.Results, error) {
	isRequested := len(s.Config.Scenarios) > 0 && !s.hasSelection((*selection).runsScenarios) && !s.MeasuresFathom
	if (!s.MeasuresRunner && !isRequested) || s.Config.Sampling.Shard.Index > 1 {
		return new(bench.Results), nil
	}
	builtIn, err := s.createBuiltInScenarios(scenario.Options{})
	if err != nil {
		return nil, err
	}
	opts := bench.DefaultOptions()
	opts.Iterations = min(3, s.Config.Sampling.Iterations) // these results affect no verdict
	opts.Progress = func(p bench.Progress) {
		p.Stage = "measuring this runner"
		s.reportProgress(p)
	}
	results, err := bench.Measure(ctx, listSamplers(builtIn), opts)
	if err != nil {
		return nil, err
	}
	// Fixture sizes and counts are the same on every machine.
	results.Results = slices.DeleteFunc(results.Results, func(r bench.Result) bool { return r.Kind != bench.Noisy && r.Mode == "" })
	for _, f := range results.Failures {
		results.Notes = append(results.Notes, fmt.Sprintf("The built-in scenario %s could not run here: %s.", f.Suite, f.Reason))
	}
	return results, nil
}

// addRunnerResults appends the results of measureRunner to results, under runnerPrefix.
func addRunnerResults(ctx context.Context, s *session, results *bench.Results) error {
	runner, err := measureRunner(ctx, s)
	if err != nil {
		return err
	}
	for _, r := range runner.Results {
		r.Suite = runnerPrefix + r.Suite
		results.Results = append(results.Results, r)
	}
	results.Notes = append(results.Notes, runner.Notes...)
	if results.Host.Noise == 0 {
		results.Host.Noise = runner.Host.Noise
	}
	return nil
}

// addRunnerComparison sets c.Runner, including this machine's speed relative to that of stored, which may be nil.
func addRunnerComparison(ctx context.Context, s *session, c *bench.Comparison, stored *baseline.Baseline) error {
	runner, err := measureRunner(ctx, s)
	if err != nil {
		return err
	}
	c.Notes = append(c.Notes, runner.Notes...)
	if len(runner.Results) == 0 {
		return nil
	}
	c.Runner = &bench.Runner{Results: runner.Results}
	if c.Host.Noise == 0 {
		c.Host.Noise = runner.Host.Noise
	}
	if stored == nil {
		return nil
	}
	storedTimes := map[bench.Key]float64{}
	for _, r := range stored.Results.Results {
		var ok bool
		if r.Suite, ok = strings.CutPrefix(r.Suite, runnerPrefix); ok && r.Unit == bench.Nanoseconds {
			storedTimes[r.Key()] = r.Value
		}
	}
	var ratios []float64
	for _, r := range runner.Results {
		if before := storedTimes[r.Key()]; before > 0 {
			ratios = append(ratios, r.Value/before)
		}
	}
	if median, err := stats.Median(ratios); err == nil {
		c.Runner.BaselineCPU, c.Runner.Relative = stored.Host.CPU, median
	}
	return nil
}
