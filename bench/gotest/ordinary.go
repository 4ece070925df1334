package gotest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/internal/gobench"
	"github.com/org/fathom-bench/internal/process"
)

// minOrdinaryDuration is the minimum duration of an ordinary sample. It spans enough garbage collections that the
// one forced before the sample is negligible.
const minOrdinaryDuration = 40 * time.Millisecond

// An ordinarySession runs the unpatched test binary once for each sample.
type ordinarySession struct{ suite *Suite }

func (ordinarySession) Close() error { return nil }

func (o ordinarySession) Sample(ctx context.Context, name string, ops int64) (bench.Sample, error) {
	runs, err := o.suite.runOrdinary(ctx, name, ops)
	if err != nil {
		return bench.Sample{}, err
	}
	i := slices.IndexFunc(runs, func(r ordinaryRun) bool { return r.name == name })
	switch {
	case i < 0:
		return bench.Sample{}, &bench.RunError{Reason: "printed no result", ReasonCode: bench.ReasonRunFailed}
	case runs[i].err != nil:
		return bench.Sample{}, runs[i].err
	case len(runs[i].values) == 0 || runs[i].values[0].Unit != bench.Nanoseconds:
		return bench.Sample{}, newSkipError("it hides its time, and only a resident process can size its samples")
	}
	return bench.Sample{Measurements: runs[i].values}, nil
}

// listOrdinary fills s.listing. Each top-level benchmark runs in a separate process, so a crash affects no other.
func (s *Suite) listOrdinary(ctx context.Context, timeout time.Duration) error {
	for _, f := range s.functions {
		timeoutCtx, cancel := bench.WithTimeout(ctx, timeout)
		runs, err := s.runOrdinary(timeoutCtx, f.name, 1)
		cancel()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		isAttributed := false
		for _, run := range runs {
			if errors.Is(run.err, errFailed) {
				run.err, isAttributed = err, true
			}
			if run.err != nil || run.values != nil {
				s.listing.cases = append(s.listing.cases, bench.Case{Name: run.name, Shortest: minOrdinaryDuration, Err: run.err})
			}
		}
		if err != nil && !isAttributed {
			s.listing.cases = slices.DeleteFunc(s.listing.cases, func(c bench.Case) bool { return c.Name == f.name })
			s.listing.cases = append(s.listing.cases, bench.Case{Name: f.name, Err: err})
		}
	}
	return nil
}

func (s *Suite) runOrdinary(ctx context.Context, name string, ops int64) ([]ordinaryRun, error) {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	cmd := s.newTestCommand("-test.v", "-test.benchmem", "-test.bench="+pattern, fmt.Sprintf("-test.benchtime=%dx", ops))
	var output process.Excerpt
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&output, writer), &output
	parsed := make(chan []ordinaryRun)
	go func() { parsed <- parseOrdinary(reader) }()
	err := process.Run(ctx, cmd)
	_ = writer.Close()
	runs := <-parsed
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return runs, s.newCrashError(err, output.String())
	}
	if err != nil {
		return runs, s.newRunError(err, output.String())
	}
	return runs, nil
}

// An ordinaryRun is the outcome of one benchmark in the output of go test -v. A parent has no values.
type ordinaryRun struct {
	name   string
	values []bench.Measurement
	err    error
}

var errFailed = errors.New("failed")

// parseOrdinary reads r to EOF. It takes each name from the line that announces
// the benchmark, because the result line adds a GOMAXPROCS suffix.
func parseOrdinary(r io.Reader) (runs []ordinaryRun) {
	var parser gobench.Parser
	reader := bufio.NewReaderSize(r, 64<<10)
	for {
		text, _, err := reader.ReadLine()
		if err != nil {
			return runs
		}
		line := parser.ParseLine(string(text), "")
		if line.Kind == gobench.Pending || line.Kind == gobench.Incomplete { // the benchmark's own output starts with a name
			line = parser.ParseOutput(line.Rest, "")
		}
		switch {
		case line.Kind == gobench.Start && line.Name == string(text):
			runs = append(runs, ordinaryRun{name: line.Name})
		case line.Kind == gobench.Fail, line.Kind == gobench.Skip:
			recordRunError(runs, line.Name, line.Kind == gobench.Fail)
		case line.Kind == gobench.Result && line.Iterations > 0 && len(runs) > 0:
			if last := &runs[len(runs)-1]; last.values == nil && strings.Contains(line.Name, last.name) {
				last.values = convertResult(line)
			}
		}
	}
}

// recordRunError marks the last run called name as failed, or as skipped if hasFailed is false.
func recordRunError(runs []ordinaryRun, name string, hasFailed bool) {
	for i := range slices.Backward(runs) {
		switch run := &runs[i]; {
		case hasFailed && errors.Is(run.err, errFailed) && strings.HasPrefix(run.name, name+"/"):
			return // the failure of a sub-benchmark propagates to its parent
		case run.name == name && hasFailed:
			run.err = errFailed
			return
		case run.name == name:
			run.err = bench.ErrSkipped
			return
		}
	}
}

// convertResult returns the measurements of line, except MB/s, which is derived from the time.
func convertResult(line gobench.Line) (measurements []bench.Measurement) {
	for _, value := range line.Values {
		m := newMeasurement(value.Unit, value.Number, line.Iterations)
		if value.Unit == timeUnit {
			m.Unit = bench.Nanoseconds
		}
		if value.Unit != "MB/s" {
			measurements = append(measurements, m)
		}
	}
	return measurements
}
