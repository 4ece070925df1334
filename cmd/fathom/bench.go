package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/pipeline"
)

func newBenchCommand(con console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure this checkout; save or check a baseline",
		Long: `Measures the suites of fathom.toml, or else the Go benchmarks in and below this
directory, or else the built-in tool-executor scenarios.`,
		Example: `  fathom bench --scenario parallel-io,mixed
  fathom bench --command './app big.csv'
  fathom bench --provider scripted              # agent workloads, for free
  fathom bench --save-baseline main
  fathom bench --check-regression main --tolerance 5`,
		PreRun: con.startWatchdog,
	}
	loadConfig := con.addPipelineFlags(cmd, config.Bench)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && cmd.Flags().Changed("ebp") {
			// A harness receives its workload file as a positional argument.
			_ = cmd.Flags().Set("workload", args[0]) // Set only stores the text; loadConfig validates it
		} else if err := rejectArguments("--help lists the flags")(cmd, args); err != nil {
			return err
		}
		run, err := con.newPipelineRun(loadConfig, args)
		if err != nil {
			return err
		}
		return runBench(cmd.Context(), run, con)
	}
	return cmd
}

func runBench(ctx context.Context, run pipeline.Run, con console) error {
	if err := con.runPreflight(ctx, &run); err != nil {
		return err
	}
	cfg := run.Config
	if cfg.CheckRegression != "" {
		return checkBaseline(ctx, run, con)
	}
	results, err := measureAndSave(ctx, run, con)
	if results == nil {
		return err
	}
	if err := con.writeReport(cfg.Output, cfg.OutputFile, con.newResultsRenderer(run, results)); err != nil {
		return err
	}
	if err == nil && len(results.Failures) > 0 {
		first := results.Failures[0]
		return fmt.Errorf("%d could not be measured, first %s %s: %s", len(results.Failures), first.Suite, first.Name, first.Reason)
	}
	if err == nil && len(cfg.Sampling.Rules.ListLimitViolations(results.Results)) > 0 {
		return exitCode(pipeline.GetExitCode(bench.Fail, cfg.FailOn))
	}
	return err
}

// measureAndSave measures the working tree, and saves the results if --save-baseline is set.
func measureAndSave(ctx context.Context, run pipeline.Run, con console) (*bench.Results, error) {
	name := run.Config.SaveBaseline
	if name == "" {
		return runWithProgress(con, run, func(run pipeline.Run) (*bench.Results, error) { return run.Bench(ctx) })
	}
	results, err := runWithProgress(con, run, func(run pipeline.Run) (*bench.Results, error) { return run.SaveBaseline(ctx, name) })
	if err == nil {
		fmt.Fprintf(con.stderr, "Saved baseline %s to %s\n", name, run.GetBaselineStore().GetPath(name))
	}
	return results, err
}

// checkBaseline runs --check-regression and then --save-baseline. In the other order,
// a baseline that both flags name would be compared with itself.
func checkBaseline(ctx context.Context, run pipeline.Run, con console) error {
	cfg := run.Config
	comparison, err := runWithProgress(con, run, func(run pipeline.Run) (*bench.Comparison, error) { return run.CheckBaseline(ctx, cfg.CheckRegression) })
	if err != nil {
		return err
	}
	outcome := con.reportComparison(cfg, comparison)
	switch failed := comparison.Verdict == bench.Fail || pipeline.GetExitCode(comparison.Verdict, cfg.FailOn) != pipeline.ExitPass; {
	case cfg.SaveBaseline == "":
	case failed && cfg.SaveBaseline == cfg.CheckRegression:
		fmt.Fprintf(con.stderr, "Baseline %s is left as it was, because the check failed.\n", cfg.SaveBaseline)
	default:
		if _, err := measureAndSave(ctx, run, con); err != nil {
			return err
		}
	}
	return outcome
}
