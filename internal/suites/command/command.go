// Package command measures shell commands. It either times a command as a whole, or reads the benchmarks that the
// command reports in a format of package formats.
//
// Every sample is a separate process. A nonzero exit status is a failure.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/process"
	"github.com/org/fathom-bench/internal/suites/runerror"
)

// Options configure the command to measure.
type Options struct {
	// Command is a command line for the system shell.
	Command string
	// Before, if set, is a command line that runs untimed before each run of Command.
	Before string
	// Dir and Env are the working directory and environment of both commands, as in [os/exec.Cmd].
	Dir string
	Env []string
	// Temp is the directory for temporary files. Empty means [os.TempDir].
	Temp string
}

// runShell runs line with the additional variables env, and copies its standard output to stdout. It returns an
// excerpt of both output streams. description names the command in errors.
func (o Options) runShell(ctx context.Context, description, line string, stdout io.Writer, env ...string) (string, error) {
	var output process.Excerpt
	cmd := process.NewShellCommand(line)
	cmd.Dir, cmd.Env = o.Dir, o.Env
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), env...), io.MultiWriter(&output, stdout), &output
	// ErrWaitDelay means that a background process kept the output open, and was killed.
	if err := process.Run(ctx, cmd); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", newCommandError(ctx, description, err, output.String())
	}
	return output.String(), nil
}

func (o Options) runBeforeStep(ctx context.Context) error {
	if o.Before == "" {
		return nil
	}
	_, err := o.runShell(ctx, "the before step", o.Before, io.Discard)
	return err
}

func newCommandError(ctx context.Context, description string, err error, output string) error {
	if ctx.Err() != nil {
		return &bench.RunError{Reason: fmt.Sprint(description, " ", context.Cause(ctx)), ReasonCode: runerror.Classify(context.Cause(ctx)), Output: output}
	}
	return &bench.RunError{Reason: fmt.Sprint(description, " ended with ", err), ReasonCode: runerror.Classify(err), Output: output}
}
