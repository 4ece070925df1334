// Package mcp measures a Model Context Protocol server over standard input and
// output: its start-up, and batches of tool calls sent one at a time and all at once.
//
// Only the calls in the batches are made, but each is made many times. A call that returns an error fails its
// batch.
package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
)

// Options configure the server and the calls to measure.
type Options struct {
	// Command is the shell command that starts the server.
	Command string
	// Dir and Env are the server's working directory and environment, as in [os/exec.Cmd].
	Dir     string
	Env     []string
	Batches []Batch
	// Filter, if set, selects cases by name. The tools of rejected cases are not called during warm-up.
	Filter func(name string) bool
}

// A Batch is the tool calls that an agent would make in one turn. Their order must not matter.
type Batch struct {
	Name  string
	Calls []Call
}

// A Call is one call of a tool.
type Call struct {
	Tool      string
	Arguments map[string]any
}

// startup is the name of the case, and of the row, that times the server's start.
const startup = "startup"

type suite struct {
	Options
	batchCases []batchCase
	// isStateless is set once the server has rejected the initialize handshake.
	isStateless bool
}

// A batchCase is one batch in one mode, sequential or concurrent.
type batchCase struct {
	batch string
	mode  bench.Mode
	calls []encodedCall
}

// An encodedCall is a [Call] whose arguments are already encoded as JSON.
type encodedCall struct {
	tool      string
	arguments json.RawMessage
}

func (t batchCase) getName() string { return t.batch + "/" + string(t.mode) }

// New returns a suite for the server in opts. It starts no process.
func New(opts Options) (bench.Suite, error) {
	s := &suite{Options: opts}
	for i, batch := range opts.Batches {
		switch {
		case batch.Name == "" || len(batch.Calls) == 0:
			return nil, fmt.Errorf("batch %d needs a name and at least one call", i+1)
		case slices.ContainsFunc(opts.Batches[:i], func(b Batch) bool { return b.Name == batch.Name }):
			return nil, fmt.Errorf("two batches are named %q; give each its own name", batch.Name)
		}
		calls := make([]encodedCall, len(batch.Calls))
		for j, c := range batch.Calls {
			if c.Arguments == nil {
				c.Arguments = map[string]any{}
			}
			arguments, err := json.Marshal(c.Arguments)
			if err != nil {
				return nil, fmt.Errorf("batch %q: the arguments of %s: %w", batch.Name, c.Tool, err)
			}
			calls[j] = encodedCall{c.Tool, arguments}
		}
		s.batchCases = append(s.batchCases, batchCase{batch.Name, bench.Sequential, calls})
		if len(calls) > 1 {
			s.batchCases = append(s.batchCases, batchCase{batch.Name, bench.Concurrent, calls})
		}
	}
	return s, nil
}

// Cases starts the server, and measures the warm-up of each batch.
func (s *suite) Cases(ctx context.Context, timeout time.Duration) ([]bench.Case, error) {
	session := &session{suite: s}
	defer session.Close()
	timeCase := func(name string) (time.Duration, error) {
		ctx, cancel := bench.WithTimeout(ctx, timeout)
		defer cancel()
		got, err := session.Sample(ctx, name, 1)
		if err != nil {
			return 0, err
		}
		m := got.Measurements[0]
		return time.Duration(max(m.Total-m.Stalled, 1) / m.Ops), nil
	}
	startupDuration, err := timeCase(startup)
	if errors.Is(err, errHandshakeRejected) {
		s.isStateless = true
		startupDuration, err = timeCase(startup)
	}
	if err != nil {
		return nil, err
	}
	cases := []bench.Case{{Name: startup, Source: computeFingerprint(s.Command), Fresh: true, Startup: startupDuration}}
	for _, t := range s.batchCases {
		c := bench.Case{Name: t.getName(), Source: computeFingerprint(t.calls), Startup: startupDuration}
		if s.Filter == nil || s.Filter(c.Name) {
			var batchDuration time.Duration
			c.Warmup, batchDuration, c.Err = measureWarmup(func() (time.Duration, error) { return timeCase(c.Name) })
			c.Startup += batchDuration
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func computeFingerprint(definition any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s", definition)))
}

// Open returns a session. Its first sample starts the server, so that the sample's timeout applies.
func (s *suite) Open(context.Context) (bench.Session, error) { return &session{suite: s}, nil }

func (s *suite) Close() error { return nil }
