package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
)

const nothingToMeasureNote = "No Go benchmarks were found, so nothing of this repository was measured. " +
	"Add a func BenchmarkXxx(b *testing.B) to a _test.go file, or a suite to fathom.toml; fathom init writes one."

// measureHead samples head alone. If sampling is interrupted, it returns the partial results with the error.
func measureHead(ctx context.Context, s *session) (*bench.Results, error) {
	if err := buildSuites(ctx, s.head.suites, s.reportProgress); err != nil {
		return nil, err
	}
	prepareDuration := time.Since(s.workspace.StartTime)
	results, err := bench.Measure(ctx, listSamplers(s.head.suites), s.getSamplingOptions())
	if results == nil {
		return nil, err
	}
	if err := s.outputWatcher.CheckUnread(); err != nil {
		return nil, err
	}
	for _, fileSuite := range s.head.files {
		file := fileSuite.ResultFile
		file.Qualify()
		results.Results = append(results.Results, file.Results.Results...)
		results.Failures = append(results.Failures, file.Failures...)
		results.Notes = append(results.Notes, file.Notes...)
	}
	results.Host = s.head.describeHost(results.Host)
	s.recordModelUsage(results)
	results.Host.Toolchain, results.Timing.Prepare = s.head.getToolchain(), prepareDuration
	if s.workspace.IsClean {
		results.Commit = s.workspace.HeadCommit
	}
	if err != nil {
		return results, err
	}
	results.Notes = append(results.Notes, describeUnusedRules(s.Config, listKeys(results.Results), len(results.Failures)+len(results.Skipped) > 0)...)
	results.Notes = append(results.Notes, s.Config.Sampling.Rules.ListLimitViolations(results.Results)...)
	if len(results.Results)+len(results.Failures)+len(results.Skipped) == 0 && !hasShardedCases(results.Shard) {
		if err := checkFilterUnset(s.Config); err != nil {
			return nil, err
		}
		if !s.MeasuresRunner && len(s.Config.Suites) > 0 {
			return nil, errors.New("the selected suites contain no benchmark; check their paths and patterns")
		}
		if !s.MeasuresRunner {
			return nil, errors.New("no Go benchmarks were found here, and no scenario is selected")
		}
		results.Notes = append(results.Notes, nothingToMeasureNote)
	}
	return results, addRunnerResults(ctx, s, results)
}

// hasShardedCases reports whether any shard of the run has a case to measure.
func hasShardedCases(shard *bench.ShardRecord) bool { return shard != nil && len(shard.Cases) > 0 }

// checkFilterUnset is for a run that measured nothing. It returns an error that names c.Filter, if that is set.
func checkFilterUnset(c config.Config) error {
	if c.Filter == nil {
		return nil
	}
	return fmt.Errorf("filter %q matches no benchmark", c.Filter)
}
