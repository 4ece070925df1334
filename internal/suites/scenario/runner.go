package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/memory"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/executor/tools"
	"github.com/org/fathom-bench/internal/process"
	"github.com/org/fathom-bench/internal/suites/runerror"
)

// A runner is a running executor. Write sends requests, and Read receives replies.
type runner interface {
	io.ReadWriter
	pause()
	resume()
	// takeCPUWait returns the time spent waiting for a CPU since the last call.
	takeCPUWait() time.Duration
	// stop terminates the executor and unblocks Read and Write. It is idempotent and safe for concurrent use.
	stop()
	// describeExit returns why the executor stopped responding.
	describeExit() (string, bench.ReasonCode)
	// getLog returns the executor's standard error.
	getLog() string
}

// A program is an executor in another process.
type program struct {
	requests, replies *os.File
	group             *process.Group
	stderr            process.Excerpt
}

func startProgram(opts Options, root string) (runner, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer stdout.Close()
	p := &program{requests: requests, replies: replies}
	cmd := exec.Command(opts.Command[0], opts.Command[1:]...)
	cmd.Dir, cmd.Env = opts.Dir, opts.Env
	cmd.Env = append(cmd.Environ(), protocol.RootVariable+"="+root)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &p.stderr
	if p.group, err = process.Start(cmd); err != nil {
		p.closePipes()
		return nil, &bench.RunError{Reason: "the executor did not start: " + err.Error(), ReasonCode: runerror.Classify(err)}
	}
	return p, nil
}

func (p *program) Read(b []byte) (int, error)  { return p.replies.Read(b) }
func (p *program) Write(b []byte) (int, error) { return p.requests.Write(b) }
func (p *program) pause()                      { p.group.Pause() }
func (p *program) resume()                     { p.group.Resume() }
func (p *program) takeCPUWait() time.Duration  { return p.group.TakeRunQueueWait() }
func (p *program) getLog() string              { return p.stderr.String() }

func (p *program) stop() {
	p.group.Kill()
	p.closePipes()
}

func (p *program) closePipes() {
	_, _ = p.requests.Close(), p.replies.Close() // fails only when they are closed
}

func (p *program) describeExit() (string, bench.ReasonCode) {
	// The pipes close a moment before the exit status is known.
	select {
	case <-p.group.Done():
	case <-time.After(2 * time.Second):
		return "closed its input or output", bench.ReasonRunFailed
	}
	if err := p.group.Err(); err != nil {
		return fmt.Sprintf("ended with %v", err), runerror.Classify(err)
	}
	return "exited", bench.ReasonRunFailed
}

// builtIn is the in-process executor, configured as `fathom exec` configures it.
type builtIn struct {
	*io.PipeWriter
	*io.PipeReader
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func startBuiltIn(ctx context.Context, root string) (runner, error) {
	set, err := tools.Open(root, tools.Options{})
	if err != nil {
		return nil, err
	}
	store, err := memory.OpenInMemory(ctx)
	if err != nil {
		return nil, errors.Join(err, set.Close())
	}
	registry, err := executor.NewRegistry(append(set.Tools(), store.Tools()...)...)
	if err != nil {
		return nil, errors.Join(err, store.Close(), set.Close())
	}
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	b := &builtIn{PipeWriter: requests, PipeReader: replies, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		err := executor.New(registry, executor.Options{}).Serve(ctx, in, out)
		b.err = errors.Join(err, store.Close(), set.Close(), in.Close(), out.Close())
	}()
	return b, nil
}

func (*builtIn) pause()                     {}
func (*builtIn) resume()                    {}
func (*builtIn) takeCPUWait() time.Duration { return 0 }
func (*builtIn) getLog() string             { return "" }

func (b *builtIn) stop() {
	b.cancel()
	_ = b.PipeReader.Close() // never fails
	<-b.done
}

func (b *builtIn) describeExit() (string, bench.ReasonCode) {
	b.stop()
	return fmt.Sprintf("ended with %v", b.err), bench.ReasonRunFailed
}
