package scenario

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/internal/jsonerror"
)

// A client implements the executor protocol for one runner.
type client struct {
	runner
	lines *bufio.Scanner
	// Version is 0 for a program that supports only the basic form.
	protocol.Description
	// unknownToolMessage is such a program's error for the call to [protocol.Describe].
	unknownToolMessage string
}

// newClient requests the description of r, which also waits for r to start.
func newClient(ctx context.Context, r runner) (*client, error) {
	c := &client{runner: r, lines: bufio.NewScanner(r)}
	c.lines.Buffer(nil, protocol.MaxLine)
	reply, err := c.exchangeBatch(ctx, protocol.Parallel, []step{{Name: protocol.Describe, Arguments: "{}"}})
	if err != nil {
		return nil, err
	}
	answer := reply.Results[0]
	if !answer.Success {
		c.unknownToolMessage = answer.Content
		return c, nil
	}
	err = json.Unmarshal([]byte(answer.Content), &c.Description)
	switch {
	case c.Version > protocol.Version:
		return nil, c.stopWithError("", "the executor speaks protocol version %d, which is newer than this fathom's %d", c.Version, protocol.Version)
	case err != nil || c.Version < 1:
		return nil, c.stopWithError(answer.Content, "the executor neither described itself nor failed the call to %s", protocol.Describe)
	}
	return c, nil
}

func (c *client) supportsMode(mode protocol.Mode) bool {
	return c.Version > 0 && (mode == protocol.Parallel || slices.Contains(c.Modes, mode))
}

// hasTool reports whether the executor has the tool of s. Only an unknown-tool error counts as absent, so that a
// failing tool is not skipped.
func (c *client) hasTool(ctx context.Context, s step) (bool, error) {
	if c.Version > 0 {
		return slices.ContainsFunc(c.Tools, func(t protocol.Tool) bool { return t.Name == s.Name }), nil
	}
	reply, err := c.exchangeBatch(ctx, protocol.Parallel, []step{s})
	if err != nil {
		return false, err
	}
	answer := reply.Results[0]
	isDistinctive := strings.Contains(c.unknownToolMessage, protocol.Describe) || strings.Contains(strings.ToLower(c.unknownToolMessage), "unknown")
	isUnknownTool := isDistinctive && answer.Content == strings.ReplaceAll(c.unknownToolMessage, protocol.Describe, s.Name)
	return answer.Success || !isUnknownTool && answer.Code != string(executor.UnknownTool), nil
}

// runBatch executes steps in mode, and validates every result and its timestamps.
func (c *client) runBatch(ctx context.Context, mode protocol.Mode, steps []step) (protocol.Reply, error) {
	startTime := time.Now()
	reply, err := c.exchangeBatch(ctx, mode, steps)
	if err != nil {
		return reply, err
	}
	// The bound detects a wrong time unit, and leaves a margin for coarse clocks.
	maxDuration := protocol.Time(2*time.Since(startTime) + 50*time.Millisecond)
	isValidInterval := func(start, end protocol.Time) bool {
		return end != 0 && start <= end && uint64(end-start) <= uint64(maxDuration)
	}
	for i, result := range reply.Results {
		tool := steps[i].Name
		if !result.Success {
			return reply, c.stopWithError(result.Content, "%s failed", tool)
		}
		if err := steps[i].check(result.Content); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			return reply, c.stopWithError(result.Content, "%s gave a wrong answer: %.300s", tool, reason)
		}
		if !isValidInterval(result.Start, result.End) {
			return reply, c.stopWithError("", "%s reported start_ns %d and end_ns %d, which are not its times in nanoseconds", tool, result.Start, result.End)
		}
	}
	if !isValidInterval(reply.Start, reply.End) {
		return reply, c.stopWithError("", "the batch reported start_ns %d and end_ns %d, which are not its times in nanoseconds", reply.Start, reply.End)
	}
	return reply, nil
}

// exchangeBatch sends steps as one request and decodes the reply. In the basic form it omits mode, and the batch
// lasts from the earliest start to the latest end.
func (c *client) exchangeBatch(ctx context.Context, mode protocol.Mode, steps []step) (reply protocol.Reply, err error) {
	calls := make([]protocol.Call, len(steps))
	for i, s := range steps {
		calls[i] = protocol.Call{ID: "call_" + strconv.Itoa(i+1), Type: "function", Function: s.Function}
	}
	var request, answer any = calls, &reply.Results
	if c.Version > 0 {
		request, answer = protocol.Request{Version: c.Version, Mode: mode, Calls: calls}, &reply
	}
	line, err := c.roundTrip(ctx, request)
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(line, answer); err != nil {
		return reply, c.stopWithError(string(line), "the executor wrote a line that is not a reply (logs belong on standard error): %v", jsonerror.Explain(err, "reply"))
	}
	switch {
	case reply.Error != "":
		return reply, c.stopWithError(reply.Error, "the executor refused a request")
	case len(reply.Results) != len(calls):
		return reply, c.stopWithError(string(line), "the executor answered %d calls with %d results", len(calls), len(reply.Results))
	}
	for i, result := range reply.Results {
		if result.ID != calls[i].ID {
			return reply, c.stopWithError("", "result %d has id %.40q, not %q; results must be in call order", i+1, result.ID, calls[i].ID)
		}
		if c.Version == 0 {
			if i == 0 {
				reply.Start, reply.End = result.Start, result.End
			}
			reply.Start, reply.End = min(reply.Start, result.Start), max(reply.End, result.End)
		}
	}
	return reply, nil
}

func (c *client) roundTrip(ctx context.Context, request any) ([]byte, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, c.stop)()
	// A write fails only if the executor has exited, which the read below reports.
	_, _ = c.Write(append(text, '\n'))
	for ctx.Err() == nil && c.lines.Scan() {
		if line := bytes.TrimSpace(bytes.TrimPrefix(c.lines.Bytes(), []byte("\uFEFF"))); len(line) > 0 {
			return line, nil
		}
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, c.stopWithCode(bench.ReasonTimeout, "", "%v waiting for the executor, which must write and flush one line for each line it reads", context.Cause(ctx))
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(c.lines.Err(), bufio.ErrTooLong):
		return nil, c.stopWithError("", "the executor wrote a line longer than the limit of %d MiB", protocol.MaxLine>>20)
	}
	exit, code := c.describeExit()
	return nil, c.stopWithCode(code, "", "the executor %s before it answered", exit)
}

// stopWithError stops the executor to collect its complete log, and returns a [bench.RunError] whose output is
// response and that log.
func (c *client) stopWithError(response, format string, args ...any) error {
	return c.stopWithCode(bench.ReasonRunFailed, response, format, args...)
}

// stopWithCode is [client.stopWithError] for a failure with a specific cause.
func (c *client) stopWithCode(code bench.ReasonCode, response, format string, args ...any) error {
	c.stop()
	return &bench.RunError{
		Reason:     fmt.Sprintf(format, args...),
		ReasonCode: code,
		Output:     strings.TrimSpace(fmt.Sprintf("%.1000s\n%s", strings.ToValidUTF8(response, "\uFFFD"), c.getLog())),
	}
}
