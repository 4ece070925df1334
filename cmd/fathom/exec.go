package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/memory"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/executor/tools"
	"github.com/org/fathom-bench/executor/trace"
)

// execOptions holds the flags of fathom exec.
type execOptions struct {
	executor                    executor.Options
	tools                       tools.Options
	root, traceFile, memoryFile string
	toolNames                   []string
}

func newExecCommand(con console) *cobra.Command {
	var options execOptions
	cmd := &cobra.Command{
		Use:   "exec",
		Short: "Run batches of tool calls from standard input",
		Long: `Runs tool calls for a program in any language. Each line of input is a JSON array
of calls, and gets one line of results in the same order. Calls overlap unless
one writes what another accesses. The shell tool runs with your permissions.`,
		Example: `  echo '[{"id":"1","function":{"name":"glob","arguments":{"pattern":"*.go"}}}]' | fathom exec
  echo '[{"id":"1","function":{"name":"fathom.describe"}}]' | fathom exec`,
		PreRun: con.startWatchdog,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.validateFlags(cmd.Flags()); err != nil {
				return err
			}
			return runExec(cmd.Context(), options, con)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.root, "root", "", "the `DIR` that file tools stay inside (default $"+protocol.RootVariable+", or the working directory)")
	flags.StringVar(&options.traceFile, "trace", "", "record every call in this SQLite `FILE`, for fathom stats")
	flags.StringVar(&options.memoryFile, "memory", "", "keep the memory tools' facts in this SQLite `FILE`, not only until exit")
	flags.StringSliceVar(&options.toolNames, "tools", nil, "serve only the tools with these `NAMES`")
	flags.IntVar(&options.executor.Concurrency, "concurrency", executor.DefaultConcurrency, "run at most `N` calls at once")
	flags.DurationVar(&options.executor.Timeout, "timeout", 0, "stop any call after this `DURATION`, such as 30s")
	flags.BoolVar(&options.tools.AllowInternal, "allow-internal", false, "let web tools reach loopback and private addresses")
	flags.StringSliceVar(&options.tools.ShellKeepEnv, "shell-keep-env", nil, "give the shell the variables with these `NAMES`, although they look secret")
	return cmd
}

func (options execOptions) validateFlags(flags *pflag.FlagSet) error {
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("exec reads calls from standard input and takes no argument such as %q", flags.Arg(0))
	case options.executor.Concurrency < 1:
		return fmt.Errorf("--concurrency is %d; it must be at least 1", options.executor.Concurrency)
	case options.executor.Timeout < 0:
		return fmt.Errorf("--timeout is %v; it cannot be negative", options.executor.Timeout)
	}
	// An empty value usually comes from an unset shell variable. Using the default instead would widen the tools' access or lose data.
	for _, name := range []string{"root", "trace", "memory", "tools"} {
		if flags.Changed(name) && slices.Contains([]string{"", "[]"}, flags.Lookup(name).Value.String()) {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}

func runExec(ctx context.Context, options execOptions, con console) (err error) {
	toolSet, err := tools.Open(cmp.Or(options.root, con.getenv(protocol.RootVariable), "."), options.tools)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, toolSet.Close()) }()
	store, err := openMemory(ctx, options.memoryFile)
	if err != nil {
		return fmt.Errorf("--memory: %w", err)
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	registry, err := selectTools(append(toolSet.Tools(), store.Tools()...), options.toolNames)
	if err != nil {
		return err
	}
	if options.traceFile != "" {
		recorder, openErr := trace.Open(ctx, options.traceFile)
		if openErr != nil {
			return fmt.Errorf("--trace: %w", openErr)
		}
		defer func() { err = errors.Join(err, recorder.Close()) }()
		options.executor.Recorder = recorder
	}
	return executor.New(registry, options.executor).Serve(ctx, con.stdin, con.stdout)
}

func openMemory(ctx context.Context, file string) (*memory.Store, error) {
	if file == "" {
		return memory.OpenInMemory(ctx)
	}
	return memory.Open(ctx, file)
}

// selectTools returns a registry of the tools in all that names lists, or of every tool if names is empty.
func selectTools(all []executor.Tool, names []string) (*executor.Registry, error) {
	var knownNames []string
	for _, tool := range all {
		knownNames = append(knownNames, tool.Name())
	}
	for _, name := range names {
		if !slices.Contains(knownNames, name) {
			return nil, fmt.Errorf("--tools: there is no tool %q; the tools are %s", name, strings.Join(knownNames, ", "))
		}
	}
	return executor.NewRegistry(slices.DeleteFunc(all, func(tool executor.Tool) bool {
		return len(names) > 0 && !slices.Contains(names, tool.Name())
	})...)
}
