package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/executor/trace"
	"github.com/org/fathom-bench/report"
)

func newStatsCommand(con console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats PATH",
		Short: "Show per-tool figures from a trace",
		Long: `Prints each tool's calls, failures and times, and how far calls overlapped.
PATH is a trace from fathom exec --trace or from Fathom, or a directory that
contains one. It is only read, and may still be being written.`,
		Example: `  fathom stats calls.db
  fathom stats research-output --output json
  fathom stats calls.db --output html --output-file calls.html`,
	}
	formatName := cmd.Flags().String("output", string(report.Table), "the `FORMAT`: table, json, csv, markdown or html")
	outputFile := cmd.Flags().String("output-file", "", "write the report to this `PATH` instead of standard output")
	registerCompletions(cmd, map[string]cobra.CompletionFunc{"output": completeValues("table", "json", "csv", "markdown", "html")})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("stats needs one PATH: a trace, or a directory that contains one")
		}
		return runStats(cmd.Context(), args[0], *formatName, *outputFile, con)
	}
	return cmd
}

func runStats(ctx context.Context, tracePath, formatName, outputFile string, con console) error {
	format, err := report.ParseFormat(formatName)
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	if err := checkOutputFile(outputFile); err != nil {
		return err
	}
	summary, err := trace.Summarize(ctx, tracePath)
	if err != nil {
		return err
	}
	if err := checkOutputFile(outputFile, summary.Path, summary.Path+"-wal", summary.Path+"-shm", summary.Path+"-journal"); err != nil {
		return err
	}
	return con.writeReport(format, outputFile, func(w io.Writer, opts report.Options) error { return report.Stats(w, summary, opts) })
}
