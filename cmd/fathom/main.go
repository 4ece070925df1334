// Command fathom tells whether a change made anything slower.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/internal/process"
)

// exitCode is an error that only sets the exit code: run prints no message for it.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func main() {
	// Child processes have their own process groups, so they get these signals only through ctx.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := run(ctx, os.Args[1:], console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: os.Environ(), ownsProcess: true})
	stop()
	os.Exit(code)
}

// run executes the command line args, prints any error to con.stderr, and returns the exit code.
func run(ctx context.Context, args []string, con console) int {
	root := newRootCommand(con)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err == nil {
		return pipeline.ExitPass
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(con.stderr, "fathom:", replaceControlCharacters(err.Error()))
	return pipeline.ExitError
}

func newRootCommand(con console) *cobra.Command {
	root := &cobra.Command{
		Use:                   "fathom",
		Long:                  "fathom tells whether a change made anything slower.\n\nExit codes: 0 no regression, 1 regression, 2 error.",
		Version:               readVersion(),
		SilenceErrors:         true,
		SilenceUsage:          true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprint(con.stderr, cmd.UsageString())
			return exitCode(pipeline.ExitError)
		},
	}
	root.SetOut(con.stdout)
	root.SetErr(con.stderr)
	root.SetVersionTemplate("fathom {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fmt.Errorf("%w; --help lists the flags", err) })
	for _, cmd := range []*cobra.Command{
		newCompareCommand(con), newBenchCommand(con), newHistoryCommand(con), newExecCommand(con), newStatsCommand(con),
		newInitCommand(con), newActionCommand(con), newCompletionCommand(con), newVersionCommand(con),
	} {
		cmd.Flags().SortFlags = false
		cmd.SetUsageFunc(con.printGroupedUsage)
		root.AddCommand(cmd)
	}

	// By default, cobra's help command exits with 0 for an unknown command.
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
	return root
}

func newVersionCommand(con console) *cobra.Command {
	return &cobra.Command{
		Use:    "version",
		Short:  "Print the version, as --version does",
		Hidden: true,
		Run:    func(cmd *cobra.Command, _ []string) { fmt.Fprintln(con.stdout, "fathom", cmd.Root().Version) },
	}
}

// startWatchdog is the PreRun hook of commands that start child processes.
// The watchdog kills those processes when this one exits, even after SIGKILL.
func (con console) startWatchdog(*cobra.Command, []string) {
	if !con.ownsProcess {
		return
	}
	if err := process.KillDescendantsOnExit(); err != nil {
		fmt.Fprintln(con.stderr, "fathom: child processes would survive a SIGKILL:", err)
	}
}

// rejectArguments returns a validator that accepts no positional argument. Its error ends with advice.
func rejectArguments(advice string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("unexpected argument %q; %s", args[0], advice)
		}
		return nil
	}
}

func readVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown)"
}
