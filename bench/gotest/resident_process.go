package gotest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/org/fathom-bench/internal/process"
)

// cleanupTimeout is the time that TestMain and deferred calls have before the process is killed.
const cleanupTimeout = 10 * time.Second

// A residentProcess is a test binary that speaks the protocol in driver/serve.go.
type residentProcess struct {
	*process.Group
	suite             *Suite
	commands, replies *os.File
	replyReader       *bufio.Reader
	output            process.Excerpt
}

// errNoMoreBenchmarks means that the process exited with status 0 after its last benchmark.
var errNoMoreBenchmarks = errors.New("no more benchmarks")

func (s *Suite) startResidentProcess() (*residentProcess, error) {
	childCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childCommands.Close()
	replies, childReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commands.Close())
	}
	defer childReplies.Close()
	p := &residentProcess{suite: s, commands: commands, replies: replies, replyReader: bufio.NewReader(replies)}
	cmd := s.newTestCommand("-test.bench=.")
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, "FATHOM_RESIDENT=1"), []*os.File{childCommands, childReplies}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	if p.Group, err = process.Start(cmd); err != nil {
		return nil, errors.Join(err, commands.Close(), replies.Close())
	}
	return p, nil
}

// sendOpCount answers an "at" or "ran" reply with ops. It ignores write errors, because readReply reports the
// exit.
func (p *residentProcess) sendOpCount(ops int64) { _, _ = fmt.Fprintln(p.commands, ops) }

// readReply returns the next reply, split after its first word. After an error, the process has exited.
func (p *residentProcess) readReply(ctx context.Context) (kind, rest string, err error) {
	defer context.AfterFunc(ctx, func() { _ = p.replies.SetReadDeadline(time.Now()) })()
	line, err := p.replyReader.ReadString('\n')
	kind, rest, _ = strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	if err == nil && kind != "failed" {
		return kind, rest, nil
	}
	p.stopProcess(ctx.Done())
	switch {
	case kind == "failed":
		return "", "", p.suite.newRunError(errFailed, strings.TrimSuffix(strings.TrimSuffix(p.output.String(), "\nFAIL"), "\nPASS"))
	case ctx.Err() != nil:
		return "", "", p.suite.newRunError(context.Cause(ctx), p.output.String())
	case p.Err() == nil:
		return "", "", errNoMoreBenchmarks
	}
	return "", "", p.suite.newCrashError(p.Err(), p.output.String())
}

// stopProcess closes the command pipe, waits for the process to exit, and kills its group. The wait ends after
// cleanupTimeout, or when canceled is closed.
func (p *residentProcess) stopProcess(canceled <-chan struct{}) {
	_ = p.commands.Close()
	select {
	case <-p.Done():
	default:
		p.Resume()
	}
	select {
	case <-p.Done():
	case <-canceled:
	case <-time.After(cleanupTimeout):
	}
	p.Kill()
	_ = p.replies.Close()
}
