package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/report"
)

func newHistoryCommand(con console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [BASELINE... | --branch NAME]",
		Short: "List since when each benchmark has been slower or faster",
		Long: `Lists since which commit each benchmark has cost more or less, from saved
baselines (all, or those named, or files) or from a branch's artifacts on GitHub.`,
		Example: `  fathom history
  fathom history main --filter Parse
  fathom history v1.0 v1.1 v1.2
  GH_TOKEN=$(gh auth token) fathom history --branch main --output html --output-file history.html`,
	}
	branch := cmd.Flags().String("branch", "", "read the artifacts of the branch with this `NAME`")
	loadConfig := con.addPipelineFlags(cmd, config.History)
	cmd.ValidArgsFunction = loadConfig.completeBaselines
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := con.newPipelineRun(loadConfig, args)
		if err != nil {
			return err
		}
		return runHistory(cmd.Context(), run, args, *branch, con)
	}
	return cmd
}

// runHistory reports on the artifacts of branch or, if branch is empty, on the local baselines in names.
func runHistory(ctx context.Context, run pipeline.Run, names []string, branch string, con console) (err error) {
	cfg := run.Config
	history := &bench.History{Schema: bench.Schema, Name: branch}
	var baselines []baseline.Named
	switch {
	case branch == "":
		baselines, err = run.GetBaselineStore().LoadBaselines(names)
		var joinedNames []string
		if baselines, joinedNames = baseline.JoinSnapshots(baselines); joinedNames != nil {
			history.Notes = []string{"These baselines hold one run each, and are read as one series in this order: " + strings.Join(joinedNames, ", ") + "."}
		}
	case len(names) > 0:
		err = errors.New("history takes baselines or --branch, not both")
	default:
		baselines, history.Notes, err = artifacts.DownloadLatestBaselines(ctx, ".", con.env, branch)
	}
	if err != nil {
		return err
	}
	var corruptionErrors []error
	for _, saved := range baselines {
		corruptionErrors = append(corruptionErrors, saved.HistoryErr)
		for _, series := range saved.ListTrends(cfg.GetSamplingOptions()) {
			if len(baselines) > 1 {
				series.Suite = saved.Name + ": " + series.Suite
			}
			history.Series = append(history.Series, series)
		}
	}
	if len(baselines) == 1 {
		history.Name = cmp.Or(history.Name, baselines[0].Name)
	}
	if len(history.Series) == 0 && cfg.Filter != nil {
		return fmt.Errorf("filter %q matches no benchmark", cfg.Filter)
	}
	err = con.writeReport(cfg.Output, cfg.OutputFile, func(w io.Writer, opts report.Options) error { return report.History(w, history, opts) })
	return errors.Join(append(corruptionErrors, err)...)
}
