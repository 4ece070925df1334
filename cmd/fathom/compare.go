package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/pipeline"
)

func newCompareCommand(con console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare (--base REF | OLD NEW)",
		Short: "Judge the working tree against a branch or commit",
		Long: `Runs the working tree and its merge base with REF in alternation, and judges
each benchmark. The working tree, index and stash are left as they are.
Given two result files, of any known format, it judges those instead.`,
		Example: `  fathom compare --base main
  fathom compare --base HEAD --filter Parse     # only uncommitted changes
  fathom compare --base main --setup 'go build -o agent .' --executor './agent exec'
  fathom compare --base main --setup make --command './app big.csv'
  fathom compare --base main --run 'pytest {name} --benchmark-json out.json' --results out.json
  fathom compare old.txt new.txt`,
		PreRun: con.startWatchdog,
	}
	ref := cmd.Flags().String("base", "", "the branch, tag or commit (`REF`) to compare with")
	loadConfig := con.addPipelineFlags(cmd, config.Compare)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := con.newPipelineRun(loadConfig, args)
		switch {
		case err != nil:
			return err
		case *ref == "" && len(args) == 2:
			return compareFiles(cmd.Context(), run, args[0], args[1], con)
		case *ref == "":
			return errors.New("compare needs --base REF, such as --base main, or two result files")
		case len(args) > 0:
			return fmt.Errorf("unexpected argument %q; compare takes --base REF or two result files, not both", args[0])
		}
		return compareWithRef(cmd.Context(), run, *ref, con)
	}
	return cmd
}

func compareFiles(ctx context.Context, run pipeline.Run, basePath, headPath string, con console) error {
	comparison, err := run.CompareFiles(ctx, basePath, headPath)
	if err != nil {
		return err
	}
	return con.reportComparison(run.Config, comparison)
}

// compareWithRef compares the working tree with the merge base of HEAD and ref.
func compareWithRef(ctx context.Context, run pipeline.Run, ref string, con console) error {
	base, err := run.FindMergeBase(ctx, ref)
	if err != nil {
		return fmt.Errorf("--base: %w", err)
	}
	if err := con.runPreflight(ctx, &run); err != nil {
		return err
	}
	comparison, err := runWithProgress(con, run, func(run pipeline.Run) (*bench.Comparison, error) {
		return run.Compare(ctx, pipeline.Base{Commit: base})
	})
	if err != nil {
		return err
	}
	return con.reportComparison(run.Config, comparison)
}
