package gotest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/org/fathom-bench/bench"
)

// A listing is the result of running every benchmark once.
type listing struct {
	cases []bench.Case
	seen  map[string]listingEntry // by name, including parent benchmarks
}

type listingEntry struct {
	duration time.Duration
	failed   bool
	// overrides holds the units that the benchmark reports itself.
	overrides map[string]bool
}

// A benchmarkFrame is a benchmark that the process has entered and not yet left.
type benchmarkFrame struct {
	name      string
	startTime time.Time
	isLeaf    bool
	listingEntry
}

// listResident fills s.listing. After a failure it starts a new process and skips the benchmarks already seen, so
// a crash or timeout fails only one case.
func (s *Suite) listResident(ctx context.Context, timeout time.Duration) error {
	for ctx.Err() == nil {
		c, err := s.startResidentProcess()
		if err != nil {
			return err
		}
		l := lister{Suite: s, child: c, started: time.Now()}
		for err == nil {
			err = l.handleNextReply(ctx, timeout)
		}
		hasExited := errors.Is(err, errNoMoreBenchmarks)
		switch {
		case len(l.stack) > 0:
			if hasExited {
				err = s.newCrashError(nil, c.output.String())
			}
			l.popBenchmark(err)
			continue
		case !l.hasReplied && !hasExited:
			return err
		case !l.hasReplied:
			for _, f := range s.functions {
				s.listing.cases = append(s.listing.cases, bench.Case{Name: f.name, Err: newSkipError("TestMain ran no benchmarks")})
			}
			return nil
		case hasExited:
			return nil
		}
		s.listing.cases = append(s.listing.cases, bench.Case{Name: "TestMain", Err: err})
		return nil
	}
	return context.Cause(ctx)
}

// A lister drives one process through the benchmarks.
type lister struct {
	*Suite
	child      *residentProcess
	started    time.Time
	hasReplied bool
	stack      []benchmarkFrame
}

func (l *lister) handleNextReply(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := bench.WithTimeout(ctx, timeout)
	defer cancel()
	kind, rest, err := l.child.readReply(ctx)
	if err != nil {
		return err
	}
	l.hasReplied = true
	switch kind {
	case "at":
		if _, seen := l.listing.seen[rest]; seen || l.getFunction(rest) == nil {
			l.child.sendOpCount(0)
			break
		}
		l.stack = append(l.stack, benchmarkFrame{name: rest, startTime: time.Now()})
		l.child.output.Reset()
		l.child.sendOpCount(1)
	case "ran":
		top := &l.stack[len(l.stack)-1]
		top.isLeaf, top.overrides = true, findOverriddenUnits(rest)
		l.child.sendOpCount(0)
	case "left":
		if units := findOverriddenUnits(rest); len(units) > 0 {
			l.stack[len(l.stack)-1].overrides = units
		}
		l.popBenchmark(nil)
	case "skipped":
		l.popBenchmark(newSkipError(rest))
	}
	return nil
}

func (l *lister) popBenchmark(err error) {
	top := l.stack[len(l.stack)-1]
	l.stack = l.stack[:len(l.stack)-1]
	top.duration, top.failed = time.Since(top.startTime), err != nil
	l.listing.seen[top.name] = top.listingEntry
	if top.isLeaf || err != nil {
		l.listing.cases = append(l.listing.cases, bench.Case{Name: top.name, Startup: time.Since(l.started), Err: err})
	}
}

func newSkipError(reason string) error {
	if reason == "" {
		return bench.ErrSkipped
	}
	return fmt.Errorf("%w: %s", bench.ErrSkipped, reason)
}
