package command

import (
	"context"
	"io"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/process"
)

// The row names of a timed command. wall is also the name of its only case.
const (
	wall       = "wall"
	cpu        = "cpu"
	peakMemory = "peak-memory"
)

// Changes below these floors are operating system noise.
const (
	cpuFloor    = time.Millisecond
	memoryFloor = 1 << 20
)

// NewTimedSuite returns a suite that times the command as a whole. Its only case, "wall", also yields the rows "cpu" and
// "peak-memory" if the operating system reports them.
func NewTimedSuite(opts Options) bench.Suite { return &timedSuite{Options: opts} }

type timedSuite struct {
	Options
	timer *process.Timer
}

// Cases runs the command once, and captures its output for the error message.
func (t *timedSuite) Cases(ctx context.Context, timeout time.Duration) ([]bench.Case, error) {
	ctx, cancel := bench.WithTimeout(ctx, timeout)
	defer cancel()
	if err := t.runBeforeStep(ctx); err != nil {
		return nil, err
	}
	if _, err := t.runShell(ctx, "the command", t.Command, io.Discard); err != nil {
		return nil, err
	}
	return []bench.Case{{Name: wall, Fresh: true}}, nil
}

func (t *timedSuite) Open(context.Context) (_ bench.Session, err error) {
	if t.timer == nil {
		if t.timer, err = process.NewTimer(t.Command, t.Dir, t.Env, t.Temp); err != nil {
			return nil, err
		}
	}
	return &timedSession{suite: t}, nil
}

func (t *timedSuite) Close() error {
	timer := t.timer
	if t.timer = nil; timer == nil {
		return nil
	}
	return timer.Close()
}

// A timedSession measures peak memory only in its first run, because that adds overhead.
type timedSession struct {
	suite  *timedSuite
	hasRun bool
	peak   int64
}

func (s *timedSession) Sample(ctx context.Context, _ string, _ int64) (bench.Sample, error) {
	if err := s.suite.runBeforeStep(ctx); err != nil {
		return bench.Sample{}, err
	}
	cost, err := s.suite.timer.Run(ctx, !s.hasRun)
	if err != nil {
		return bench.Sample{}, newCommandError(ctx, "the command", err, s.suite.timer.Output())
	}
	s.hasRun, s.peak = true, max(s.peak, cost.PeakMemory)
	certainDelay, possibleDelay := cost.SplitDelays()
	measurements := []bench.Measurement{{
		Name: wall, Unit: bench.Nanoseconds,
		Total: float64(cost.Wall), Ops: 1, Stalled: float64(certainDelay), StalledWithin: true, Stray: float64(possibleDelay),
	}}
	if cost.CPU > 0 {
		measurements = append(measurements, bench.Measurement{
			Name: cpu, Unit: bench.Nanoseconds, Floor: float64(cpuFloor), Total: float64(cost.CPU), Ops: 1,
		})
	}
	return bench.Sample{Measurements: measurements}, nil
}

func (s *timedSession) Finish(context.Context) ([]bench.Measurement, error) {
	if s.peak == 0 {
		return nil, nil
	}
	return []bench.Measurement{{Name: peakMemory, Unit: "B", Floor: memoryFloor, Total: float64(s.peak), Ops: 1}}, nil
}

func (s *timedSession) Close() error { return nil }
