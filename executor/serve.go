package executor

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/org/fathom-bench/executor/profiler"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/internal/jsonerror"
)

// invalidRequest is the code of the single result returned for a line that cannot be parsed.
const invalidRequest = "invalid_request"

// Main implements the main function of a program that serves its own tools for `fathom bench
// --executor`. It calls tools with the root directory, serves requests from standard input, and
// exits with status 2 on any error.
func Main(tools func(root string) ([]Tool, error)) {
	if err := serveStandardInput(tools); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func serveStandardInput(makeTools func(root string) ([]Tool, error)) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	tools, err := makeTools(cmp.Or(os.Getenv(protocol.RootVariable), "."))
	if err != nil {
		return err
	}
	registry, err := NewRegistry(tools...)
	if err != nil {
		return err
	}
	return New(registry, Options{}).Serve(ctx, os.Stdin, os.Stdout)
}

// Serve reads [protocol] requests from in, one per line, and writes the replies to out, until in
// reaches EOF or ctx is done. An invalid line gets an error reply and serving continues; Serve
// returns the first such error at the end.
//
// A request in concurrent mode sets GOMAXPROCS to 1 for the whole process while it runs. If ctx is
// done first, a read from in stays pending until the caller closes in.
func (e *Executor) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, protocol.MaxLine)
	// The reader goroutine scans only on request, so it uses no CPU time while a batch runs.
	scanRequests, scanned := make(chan struct{}), make(chan bool, 1)
	defer close(scanRequests)
	go func() {
		for range scanRequests {
			scanned <- scanner.Scan()
		}
	}()

	s := server{executor: e, epoch: time.Now()}
	defer s.stopProfile()
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var firstErr error
	for lineNumber := 1; ctx.Err() == nil; lineNumber++ {
		scanRequests <- struct{}{}
		select {
		case <-ctx.Done():
			continue
		case more := <-scanned:
			if !more {
				return errors.Join(firstErr, wrapReadError(lineNumber, scanner.Err()))
			}
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		reply, err := s.handleRequest(ctx, line)
		if err != nil {
			err = fmt.Errorf("line %d: %w", lineNumber, err)
			reply, firstErr = s.newErrorReply(line, err), cmp.Or(firstErr, err)
		}
		if err := encoder.Encode(reply); err != nil {
			return fmt.Errorf("answering line %d: %w", lineNumber, err)
		}
	}
	return context.Cause(ctx)
}

func wrapReadError(line int, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d: longer than the limit of %d MiB", line, protocol.MaxLine>>20)
	}
	return fmt.Errorf("line %d: %w", line, err)
}

type server struct {
	executor *Executor
	epoch    time.Time
	recorder *profiler.Recorder // nil unless a profile is being recorded
}

// convertTime converts t to Unix time, using the monotonic clock relative to s.epoch.
func (s *server) convertTime(t time.Time) protocol.Time {
	return protocol.Time(s.epoch.UnixNano() + int64(t.Sub(s.epoch)))
}

func (s *server) handleRequest(ctx context.Context, line []byte) (any, error) {
	request, err := parseRequest(line)
	if err != nil {
		return nil, err
	}
	var reply protocol.Reply
	isSingleCall := func(name string) bool { return len(request.Calls) == 1 && request.Calls[0].Function.Name == name }
	switch {
	case isSingleCall(protocol.Describe):
		reply, err = s.handleDescribe(request.Calls[0].ID)
	case isSingleCall(protocol.Profile):
		content, callErr := s.handleProfile(request.Calls[0].Function.Arguments)
		reply = s.newControlReply(request.Calls[0].ID, content, callErr)
	default:
		reply = s.handleBatch(ctx, request)
	}
	if line[0] == '[' {
		return reply.Results, err
	}
	return reply, err
}

// newErrorReply returns a reply that reports reason, in the same protocol form as line.
func (s *server) newErrorReply(line []byte, reason error) any {
	now := s.convertTime(time.Now())
	if line[0] == '{' {
		return protocol.Reply{Version: protocol.Version, Results: []protocol.Result{}, Start: now, End: now, Error: reason.Error()}
	}
	return []protocol.Result{{Content: reason.Error(), Code: invalidRequest, Start: now, End: now}}
}

func listModes() []protocol.Mode {
	return []protocol.Mode{protocol.Parallel, protocol.Sequential, protocol.Concurrent, protocol.Gather}
}

func parseRequest(line []byte) (request protocol.Request, err error) {
	const usage = `write an array of tool calls, or {"version":1,"calls":[…]}, on one line`
	switch line[0] {
	case '[':
		request.Version = protocol.Version
		err = jsonerror.Explain(json.Unmarshal(line, &request.Calls), "calls")
	case '{':
		err = jsonerror.Explain(json.Unmarshal(line, &request), "")
	default:
		return request, fmt.Errorf("%.40q is not a request; %s", line, usage)
	}
	_, isTypeError := errors.AsType[*jsonerror.TypeError](err)
	switch {
	case request.Version > protocol.Version:
		return request, fmt.Errorf("protocol version %d is newer than this program's %d", request.Version, protocol.Version)
	case isTypeError:
		return request, fmt.Errorf("%w; %s", err, usage)
	case err != nil:
		return request, fmt.Errorf("not valid JSON: %w; %s", err, usage)
	case request.Version < 1 || request.Calls == nil:
		return request, fmt.Errorf(`the object lacks "version" or "calls"; %s`, usage)
	case request.Mode != "" && !slices.Contains(listModes(), request.Mode):
		return request, fmt.Errorf("mode %.40q is not one of %v", request.Mode, listModes())
	}
	return request, nil
}

func (s *server) handleDescribe(id string) (protocol.Reply, error) {
	definitions, err := s.executor.registry.Definitions()
	if err != nil {
		return protocol.Reply{}, err
	}
	description := protocol.Description{Version: protocol.Version, Modes: listModes(), Tools: []protocol.Tool{}, Features: []string{protocol.Profile}}
	for _, definition := range definitions {
		description.Tools = append(description.Tools, protocol.Tool(definition))
	}
	content, err := json.Marshal(description)
	return s.newControlReply(id, content, nil), err
}

// newControlReply returns the reply to a Describe or Profile call, which fails if callErr is set.
func (s *server) newControlReply(id string, content []byte, callErr error) protocol.Reply {
	now := s.convertTime(time.Now())
	result := protocol.Result{ID: id, Success: true, Content: string(content), Start: now, End: now}
	if callErr != nil {
		result.Success, result.Content, result.Code = false, callErr.Error(), string(InvalidArguments)
	}
	return protocol.Reply{Version: protocol.Version, Results: []protocol.Result{result}, Start: now, End: now}
}

func (s *server) handleBatch(ctx context.Context, request protocol.Request) protocol.Reply {
	calls := make([]Call, len(request.Calls))
	for i, call := range request.Calls {
		calls[i] = Call{call.ID, call.Function.Name, string(call.Function.Arguments)}
	}
	executor := *s.executor
	if request.Mode == protocol.Sequential {
		executor.options.Concurrency = 1
	}
	if request.Mode == protocol.Concurrent {
		// If two servers share a process, only the one that lowered GOMAXPROCS restores it.
		if cores := runtime.GOMAXPROCS(1); cores > 1 {
			defer runtime.GOMAXPROCS(cores)
		}
	}
	s.recorder.Timing(true)
	batch := executor.runBatch(ctx, calls, request.Mode == protocol.Gather)
	s.recorder.Timing(false)

	reply := protocol.Reply{
		Version: protocol.Version, Results: make([]protocol.Result, len(calls)),
		Start: s.convertTime(batch.Start), End: s.convertTime(batch.End),
	}
	for i, r := range batch.Results {
		reply.Results[i] = protocol.Result{
			ID: r.ID, Success: r.Success, Content: r.Content, Parallel: r.Parallel,
			Start: s.convertTime(r.Start), End: s.convertTime(r.End), Code: string(r.Code), Exclusive: r.Exclusive,
		}
	}
	return reply
}
