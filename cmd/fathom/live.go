package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/report"
)

// runPreflight checks the estimated cost before bench or compare measures anything.
// It returns exitCode(0) if the command is complete, as after --dry-run.
func (con console) runPreflight(ctx context.Context, run *pipeline.Run) error {
	cfg := run.Config
	againstCommit := cfg.IsAgainstCommit()
	switch {
	case cfg.Live.EBP && con.getenv(ebp.RunsVariable) != "" && con.getenv(ebp.ProviderVariable) != "":
		return con.serveAsHarness(ctx, run)
	case cfg.Live.DryRun:
		return con.printDryRun(run, againstCommit)
	case !cfg.Live.ConfirmCost:
		return run.CheckModelCost(againstCommit)
	}
	estimate, err := run.EstimateCost(againstCommit)
	if err != nil {
		return err
	}
	if err := errors.Join(report.Estimate(con.stderr, estimate, report.Options{Width: getTerminalWidth(con.stderr)}), run.CheckModelCost(againstCommit)); err != nil {
		return err
	}
	return con.confirmCost(ctx)
}

// serveAsHarness runs one workload for a parent fathom process, which measures it and enforces the cost limit.
func (con console) serveAsHarness(ctx context.Context, run *pipeline.Run) error {
	suites := run.Config.Suites
	if len(suites) != 1 || len(suites[0].Workloads) != 1 {
		return fmt.Errorf("%s is set, so this is a harness, which takes one workload file", ebp.RunsVariable)
	}
	if err := live.RunBuiltinHarness(ctx, suites[0].Workloads[0], con.getenv, con.stdout); err != nil {
		return err
	}
	return exitCode(0)
}

func (con console) printDryRun(run *pipeline.Run, againstCommit bool) error {
	cfg := run.Config
	estimate, err := run.EstimateCost(againstCommit)
	if err != nil {
		return err
	}
	if err := con.writeReport(cfg.Output, cfg.OutputFile, func(w io.Writer, opts report.Options) error { return report.Estimate(w, estimate, opts) }); err != nil {
		return err
	}
	if err := estimate.Check(); err != nil {
		return err
	}
	if err := run.CheckModelCost(againstCommit); err != nil {
		fmt.Fprintln(con.stderr, "A real run would stop:", err)
	}
	return exitCode(0)
}

func (con console) confirmCost(ctx context.Context) error {
	if file, ok := con.stdin.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return errors.New("--confirm-cost needs a terminal to ask on, so nothing was sent; without one, rely on --max-cost-usd")
	}
	fmt.Fprint(con.stderr, "Go ahead? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(con.stdin).ReadString('\n') // a read error counts as "no"
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return errors.New("the cost was not confirmed, so nothing was sent")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// newResultsRenderer returns a function that writes results as a report or, with --ebp, as one EBP line for each workload and framework.
func (con console) newResultsRenderer(run pipeline.Run, results *bench.Results) func(io.Writer, report.Options) error {
	return func(w io.Writer, opts report.Options) error {
		if !run.Config.Live.EBP {
			return report.Results(w, results, opts)
		}
		if err := con.printNonEBPResults(*results); err != nil {
			return err
		}
		for _, r := range live.GroupResults(results.Results) {
			if err := json.NewEncoder(w).Encode(r.EBP(run.ModelCalls.GetFirstRequestTime())); err != nil {
				return err
			}
		}
		return nil
	}
}

// printNonEBPResults writes to stderr what EBP cannot represent: the notes, and the results of suites other than workloads.
func (con console) printNonEBPResults(results bench.Results) error {
	results.Results = slices.DeleteFunc(slices.Clone(results.Results), func(r bench.Result) bool { return r.Framework != "" })
	if len(results.Results) > 0 {
		return report.Results(con.stderr, &results, report.Options{Width: getTerminalWidth(con.stderr)})
	}
	for _, note := range results.Notes {
		fmt.Fprintln(con.stderr, replaceControlCharacters(note))
	}
	return nil
}
