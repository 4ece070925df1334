package ebp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/internal/redact"
	"github.com/org/fathom-bench/internal/process"
)

// maxOutputBytes is the length of the suffix of standard output that is searched for the
// result.
const maxOutputBytes = 1 << 20

// A Process is a harness that has been launched.
type Process struct {
	// Launched is the time just before the process was created.
	Launched time.Time
	cmd      *exec.Cmd
	group    *process.Group
	stdout   tailBuffer
	output   process.Excerpt
	// redactedStdout and redactedStderr write to output.
	redactedStdout, redactedStderr *redact.Writer
}

// Start launches the harness on workloadFile. Its environment is inherited, h.Env and
// overrides, in increasing precedence. keys are redacted from its output. The caller must call
// [Process.Wait].
func (h Harness) Start(workloadFile string, inherited, overrides []string, keys ...string) (*Process, error) {
	p := &Process{cmd: exec.Command(h.Command, append(slices.Clone(h.Args), workloadFile)...)}
	redactor := redact.New(keys...)
	p.redactedStdout, p.redactedStderr = redactor.NewWriter(&p.output), redactor.NewWriter(&p.output)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = h.Dir, io.MultiWriter(&p.stdout, p.redactedStdout), p.redactedStderr
	p.Launched = time.Now()
	p.cmd.Env = slices.Concat(inherited, h.Env, overrides, []string{StartVariable + "=" + strconv.FormatInt(p.Launched.UnixNano(), 10)})
	var err error
	if p.group, err = process.Start(p.cmd); err != nil {
		return nil, &bench.RunError{ReasonCode: h.classifyStartError(err), Reason: fmt.Sprintf("could not be started (%v)", err)}
	}
	return p, nil
}

// classifyStartError returns the reason code for err, an error from starting h.
func (h Harness) classifyStartError(err error) bench.ReasonCode {
	// A missing working directory also produces os.ErrNotExist.
	_, dirErr := os.Stat(cmp.Or(h.Dir, "."))
	if errors.Is(err, exec.ErrNotFound) || (errors.Is(err, os.ErrNotExist) && dirErr == nil) {
		return bench.ReasonProgramNotFound
	}
	return bench.ReasonRunFailed
}

// Pid returns the process ID, which on Unix is also the process group ID.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// State returns the exit state. It is valid after [Process.Wait] returns.
func (p *Process) State() *os.ProcessState { return p.cmd.ProcessState }

// Output returns the beginning and end of the harness's output. Call it after [Process.Wait].
func (p *Process) Output() string {
	_, _ = p.redactedStdout.Flush(), p.redactedStderr.Flush() // writing to an Excerpt cannot fail
	return p.output.String()
}

// Wait waits for the harness to exit and returns its result. On exit, or when ctx is done, it
// kills the process group.
func (p *Process) Wait(ctx context.Context) (Result, error) {
	defer p.group.Kill()
	select {
	case <-ctx.Done():
		code := bench.ReasonRunFailed
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			code = bench.ReasonTimeout
		}
		return Result{}, &bench.RunError{ReasonCode: code, Reason: context.Cause(ctx).Error(), Output: p.Output()}
	case <-p.group.Done():
	}
	// ErrWaitDelay means that a descendant process still has the output pipes open.
	if err := p.group.Err(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return Result{}, &bench.RunError{ReasonCode: bench.ReasonRunFailed, Reason: fmt.Sprintf("failed (%v)", err), Output: p.Output()}
	}
	result, err := Parse(p.stdout.data)
	if err != nil {
		return Result{}, &bench.RunError{ReasonCode: bench.ReasonRunFailed, Reason: fmt.Sprintf("printed no EBP result: %v", err), Output: p.Output()}
	}
	return result, nil
}

// A tailBuffer retains at least the last maxOutputBytes written to it.
type tailBuffer struct{ data []byte }

func (t *tailBuffer) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > 2*maxOutputBytes {
		t.data = bytes.Clone(t.data[len(t.data)-maxOutputBytes:])
	}
	return len(p), nil
}
