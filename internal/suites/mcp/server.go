package mcp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/process"
	"github.com/org/fathom-bench/internal/suites/runerror"
)

const (
	// lastHandshakeVersion is the newest protocol version that starts with initialize. It is tried first, because
	// older servers may exit or hang on any other first message.
	lastHandshakeVersion = "2025-11-25"
	// A server has stdinCloseTimeout to exit after its input closes, and then terminateTimeout after SIGTERM.
	stdinCloseTimeout = 100 * time.Millisecond
	terminateTimeout  = 2 * time.Second
)

// errHandshakeRejected wraps a JSON-RPC error response to the handshake.
var errHandshakeRejected = errors.New("the server refused the handshake")

// A server is a running server process and the client connected to it.
type server struct {
	group     *process.Group
	transport *transport
	client    *sdk.ClientSession
	tools     []string
	// log holds the standard error, and any line of standard output that is not JSON-RPC.
	log process.Excerpt
}

// A cost is the time and response size of one exchange with a server.
type cost struct {
	process.Cost
	bytes int
}

// getCost returns the cost of the exchange that traffic describes, which must have just ended.
func (s *server) getCost(traffic trafficStats) cost {
	c := cost{s.group.TakeCost(), traffic.bytes}
	c.Wall = traffic.responseTime.Sub(traffic.requestTime)
	c.WakeupLatency = min(traffic.readDelay, c.Wall)
	c.RunQueueWait = min(c.RunQueueWait, c.Wall-c.WakeupLatency)
	return c
}

// startServer starts a server and lists its tools. It returns the cost of both steps.
func (s *suite) startServer(ctx context.Context) (*server, cost, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, cost{}, err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, cost{}, errors.Join(err, stdin.Close(), requests.Close())
	}
	srv := new(server)
	srv.transport = newTransport(requests, replies, &srv.log)
	cmd := process.NewShellCommand(s.Command)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Dir, s.Env, stdin, stdout, &srv.log
	startTime := time.Now()
	srv.group, err = process.Start(cmd)
	_, _ = stdin.Close(), stdout.Close() // the child process has its own descriptors
	if err != nil {
		srv.transport.close()
		return nil, cost{}, &bench.RunError{Reason: "the server did not start: " + err.Error(), ReasonCode: runerror.Classify(err)}
	}
	defer context.AfterFunc(ctx, srv.transport.close)()
	if err := srv.performHandshake(ctx, s.isStateless); err != nil {
		return nil, cost{}, srv.stopAndExplain(ctx, err)
	}
	traffic := srv.transport.takeTraffic()
	traffic.requestTime = startTime
	return srv, srv.getCost(traffic), nil
}

func (s *server) performHandshake(ctx context.Context, isStateless bool) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "fathom", Version: "1"}, &sdk.ClientOptions{
		Capabilities:   &sdk.ClientCapabilities{},
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}, // it would retry calls implicitly
	})
	opts := &sdk.ClientSessionOptions{ProtocolVersion: lastHandshakeVersion}
	if isStateless {
		opts = nil
	}
	s.client, err = client.Connect(ctx, &sdk.IOTransport{Reader: s.transport, Writer: s.transport, MaxLineLength: -1}, opts)
	if _, isRejected := errors.AsType[*jsonrpc.Error](err); isRejected {
		return fmt.Errorf("%w: %w", errHandshakeRejected, err)
	} else if err != nil {
		return fmt.Errorf("the handshake failed: %w", err)
	}
	if capabilities := s.client.InitializeResult().Capabilities; capabilities == nil || capabilities.Tools == nil {
		return nil
	}
	for tool, err := range s.client.Tools(ctx, nil) {
		if err != nil {
			return fmt.Errorf("tools/list failed: %w", err)
		}
		s.tools = append(s.tools, tool.Name)
	}
	return nil
}

// exchangeCalls sends calls concurrently, and waits for all responses.
func (s *server) exchangeCalls(ctx context.Context, calls []encodedCall) (cost, error) {
	s.group.TakeCost() // reset the counters
	s.transport.takeTraffic()
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range calls {
		group.Go(func() error { return s.callTool(ctx, c) })
	}
	if err := group.Wait(); err != nil {
		return cost{}, err
	}
	return s.getCost(s.transport.takeTraffic()), nil
}

func (s *server) callTool(ctx context.Context, c encodedCall) error {
	result, err := s.client.CallTool(ctx, &sdk.CallToolParams{Name: c.tool, Arguments: c.arguments})
	switch {
	case err != nil:
	case result.NeedsInput():
		err = errors.New("it requested user input, which a benchmark cannot provide")
	case result.IsError:
		err = errors.New(cmp.Or(joinTextContent(result), "it reported an error"))
	default:
		return nil
	}
	if !slices.Contains(s.tools, c.tool) {
		err = fmt.Errorf("the server lists no such tool\n%w\nIts tools are: %s", err, strings.Join(s.tools, ", "))
	}
	return fmt.Errorf("tool %s failed: %w", c.tool, err)
}

func joinTextContent(result *sdk.CallToolResult) string {
	var lines []string
	for _, content := range result.Content {
		if content, ok := content.(*sdk.TextContent); ok {
			lines = append(lines, content.Text)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// stopAndExplain stops the server to collect its complete log, and returns err as a [bench.RunError]. The first
// line of err has the form "OPERATION failed: CAUSE".
func (s *server) stopAndExplain(ctx context.Context, err error) error {
	reason, detail, _ := strings.Cut(err.Error(), "\n")
	operation, _, _ := strings.Cut(reason, ": ")
	code := bench.ReasonRunFailed
	switch pipeErr := s.transport.getPipeError(); {
	case ctx.Err() != nil:
		reason = fmt.Sprintf("%s: %v", operation, context.Cause(ctx))
		code = runerror.Classify(context.Cause(ctx))
	case errors.Is(pipeErr, bufio.ErrTooLong):
		reason = fmt.Sprintf("%s: the server wrote a line longer than the limit of %d MiB", operation, maxLineBytes>>20)
	case pipeErr != nil && s.waitForExit(terminateTimeout):
		reason = fmt.Sprintf("%s: the server ended with %v", operation, cmp.Or(s.group.Err(), errors.New("exit status 0")))
		code = runerror.Classify(s.group.Err())
	case pipeErr != nil:
		reason = operation + ": the server closed its input or output"
	}
	s.stop()
	runErr := &bench.RunError{Reason: fmt.Sprintf("%.300s", reason), ReasonCode: code, Output: strings.TrimSpace(fmt.Sprintf("%.2000s\n%s", detail, &s.log))}
	return serverError{runErr, err}
}

// A serverError has the message of its [bench.RunError], and also wraps cause.
type serverError struct {
	*bench.RunError
	cause error
}

func (f serverError) Unwrap() []error { return []error{f.RunError, f.cause} }

// stop shuts the server down gracefully, so that it can release its locks, and then kills its process group.
func (s *server) stop() {
	s.group.Resume()
	s.transport.closeRequests()
	if !s.waitForExit(stdinCloseTimeout) {
		s.group.Terminate()
		s.waitForExit(terminateTimeout)
	}
	s.group.Kill()
	s.transport.close()
	if s.client != nil {
		_ = s.client.Close() // always fails, because the transport is closed
	}
}

func (s *server) waitForExit(timeout time.Duration) bool {
	select {
	case <-s.group.Done():
		return true
	case <-time.After(timeout):
		return false
	}
}
