package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/internal/starter"
)

func newInitCommand(con console) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write fathom.toml and workflows for this repository",
		Long: `Looks for Go, Vitest, benchmark.js, Cargo and pytest benchmarks in and below this
directory. Writes fathom.toml and two GitHub workflows: one runs the benchmarks,
and one posts the comment on pull requests from forks. It overwrites nothing.`,
		Example: `  fathom init
  fathom init --dry-run`,
		Args: rejectArguments("run init in the project's directory"),
		RunE: func(cmd *cobra.Command, _ []string) error { return runInit(cmd.Context(), dryRun, con) },
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the files instead of writing them")
	return cmd
}

func runInit(ctx context.Context, dryRun bool, con console) error {
	plan, err := starter.NewPlan(ctx, con.env, readVersion())
	if err == nil && !dryRun {
		err = plan.Write()
	}
	if err != nil {
		return err
	}

	printLine := func(format string, args ...any) {
		fmt.Fprintln(con.stdout, replaceControlCharacters(fmt.Sprintf(format, args...)))
	}
	for _, suite := range plan.SuiteDescriptions {
		printLine("Found %s", suite)
	}
	for _, file := range plan.Files {
		switch {
		case file.Exists:
			printLine("Kept  %s, which was already there", file.Path)
		case dryRun:
			printLine("\n==> %s\n%s", file.Path, file.Content)
		default:
			printLine("Wrote %s", file.Path)
		}
	}
	printLine("")
	for _, warning := range plan.Warnings {
		printLine("%s", warning)
	}
	if config := plan.Files[0]; len(plan.SuiteDescriptions) == 0 && !config.Exists {
		printLine("No benchmarks were found. Finish the suite that is commented out in %s.", config.Path)
	}
	printLine("Try it with: fathom compare --base %s", plan.DefaultBranch)
	return nil
}
