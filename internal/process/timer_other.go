//go:build !linux

package process

import (
	"context"
	"os/exec"
	"time"
)

func (t *Timer) runCommand(ctx context.Context, _ bool) (Cost, error) {
	if t.program != "" {
		cost, started, err := t.timeCommand(ctx, &exec.Cmd{Path: t.program, Args: t.args})
		if started {
			return cost, err
		}
		t.program = "" // the shell can run a script without #!, or say what is wrong
	}
	cost, _, err := t.timeCommand(ctx, NewShellCommand(t.line))
	return cost, err
}

func (t *Timer) timeCommand(ctx context.Context, cmd *exec.Cmd) (cost Cost, started bool, err error) {
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.directory, t.env, t.null, t.null, t.stderr
	start := time.Now()
	if err := Run(ctx, cmd); err != nil {
		return Cost{}, cmd.Process != nil, err
	}
	cost.Wall = time.Since(start)
	cost.CPU, cost.PeakMemory = readResourceUsage(cmd.ProcessState.SysUsage())
	return cost, true, nil
}
