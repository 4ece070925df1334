package process

import (
	"context"
	"errors"
	"io"
	"os"
)

// A Timer runs one command line repeatedly with minimal overhead: it uses no pipes, and no shell
// unless the line needs one. Standard output is discarded.
type Timer struct {
	line, directory string
	env             []string
	// program and args are set if the line needs no shell.
	program      string
	args         []string
	null, stderr *os.File
}

// NewTimer prepares line to run in dir with env, as in [os/exec.Cmd]. It keeps
// a file in temp until it is closed.
func NewTimer(line, directory string, env []string, temp string) (t *Timer, err error) {
	cmd := NewShellCommand(line)
	cmd.Dir, cmd.Env = directory, env
	t = &Timer{line: line, directory: directory, env: cmd.Environ()}
	t.program, t.args = parseDirectCommand(line, directory, t.env)
	if t.null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	if t.stderr, err = os.CreateTemp(temp, "stderr-"); err != nil {
		return nil, errors.Join(err, t.null.Close())
	}
	return t, nil
}

// Run runs the command until it exits or ctx is done, and then kills the rest of its process group. If
// peak is set it also measures peak memory, which takes extra time outside the timed period.
func (t *Timer) Run(ctx context.Context, peak bool) (Cost, error) {
	if ctx.Err() != nil {
		return Cost{}, context.Cause(ctx)
	}
	if written, _ := t.stderr.Seek(0, io.SeekCurrent); written > 0 {
		_, err := t.stderr.Seek(0, io.SeekStart)
		if err = errors.Join(err, t.stderr.Truncate(0)); err != nil {
			return Cost{}, err
		}
	}
	return t.runCommand(ctx, peak)
}

// Output returns the two ends of what the last run wrote to standard error.
func (t *Timer) Output() string {
	var excerpt Excerpt
	written, _ := t.stderr.Seek(0, io.SeekCurrent)
	_, _ = io.Copy(&excerpt, io.NewSectionReader(t.stderr, 0, written)) // a partial excerpt is still useful
	return excerpt.String()
}

// Close removes the timer's file.
func (t *Timer) Close() error {
	return errors.Join(t.null.Close(), t.stderr.Close(), os.Remove(t.stderr.Name()))
}
