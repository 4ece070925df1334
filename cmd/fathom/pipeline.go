package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/report"
)

// A configLoader returns the configuration that results from the parsed flags and fathom.toml.
type configLoader func() (config.Config, error)

// addPipelineFlags adds to cmd the flags that entryPoint accepts, with completion of their values.
func (con console) addPipelineFlags(cmd *cobra.Command, entryPoint config.EntryPoint) configLoader {
	readFlags := config.AddFlags(cmd.Flags(), entryPoint)
	loadConfig := func() (config.Config, error) {
		cfg, err := readFlags()
		if err != nil {
			return cfg, err
		}
		return cfg.Load(".")
	}
	con.registerPipelineCompletions(cmd, loadConfig)
	return loadConfig
}

// newPipelineRun returns a run in the working directory. It returns an error if an output
// would overwrite one of the run's input files, or a file that the positional args name.
func (con console) newPipelineRun(loadConfig configLoader, args []string) (pipeline.Run, error) {
	cfg, err := loadConfig()
	if err != nil {
		return pipeline.Run{}, err
	}
	run := pipeline.Run{Config: cfg, Dir: ".", Env: con.env}
	if cfg.OutputFile == "" && cfg.ProfileDir == "" {
		return run, nil
	}
	inputs := append(run.ListInputFiles(), args...)
	return run, cmp.Or(checkOutputFile(cfg.OutputFile, inputs...), checkProfileDirectory(cfg.ProfileDir, cfg.OutputFile, inputs))
}

// runWithProgress calls step and shows its progress on stderr. If step fails, it prints the amount already spent.
func runWithProgress[T any](con console, run pipeline.Run, step func(pipeline.Run) (T, error)) (T, error) {
	progress := newProgress(con.stderr, con.isTerminal(con.stderr))
	run.Progress = progress.Update
	result, err := step(run)
	progress.Close()
	if spent := run.ModelCalls.GetSpentUSD(); err != nil && spent > 0 {
		fmt.Fprintf(con.stderr, "Spent %s before stopping.\n", bench.FormatDollars(spent))
	}
	return result, err
}

// reportComparison writes the report and profiles of comparison, and returns its exit code as an error.
func (con console) reportComparison(cfg config.Config, comparison *bench.Comparison) error {
	if err := con.writeReport(cfg.Output, cfg.OutputFile, func(w io.Writer, opts report.Options) error { return report.Comparison(w, comparison, opts) }); err != nil {
		return err
	}
	if err := con.saveProfiles(cfg.ProfileDir, comparison.Rows); err != nil {
		return fmt.Errorf("--profile-dir: %w", err)
	}
	code := pipeline.GetExitCode(comparison.Verdict, cfg.FailOn)
	hasHeadline := !slices.Contains([]report.Format{report.JSON, report.CSV, report.Benchfmt}, cfg.Output)
	if code == pipeline.ExitError || cfg.OutputFile != "" || (comparison.Verdict == bench.Neutral && !hasHeadline) {
		fmt.Fprintln(con.stderr, "fathom:", report.Headline(comparison))
	}
	return exitCode(code)
}

func (con console) saveProfiles(directory string, rows []bench.Row) error {
	for _, row := range rows {
		if directory == "" || row.Cause == nil {
			continue
		}
		for name, profile := range row.Cause.Profiles {
			if err := cmp.Or(os.MkdirAll(directory, 0o755), con.writeOutput(filepath.Join(directory, name), profile)); err != nil {
				return err
			}
		}
	}
	return nil
}
