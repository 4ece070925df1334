package gotest

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
)

// maxSiblingDuration is the maximum duration of an earlier sub-benchmark that is still run once before a later
// one, which may depend on its side effects.
const maxSiblingDuration = 10 * time.Millisecond

// A residentSession keeps one process, which is paused between calls. The process visits benchmarks in order, so
// sampling an earlier benchmark restarts it.
type residentSession struct {
	suite    *Suite
	canceled <-chan struct{}
	child    *residentProcess
	// currentName is the benchmark in which the process waits, and ops is the total number of operations run in
	// it.
	currentName string
	ops         int64
}

func (r *residentSession) Sample(ctx context.Context, name string, ops int64) (bench.Sample, error) {
	if r.currentName == name {
		return r.runBatch(ctx, ops)
	}
	if _, err := r.Finish(ctx); err != nil {
		return bench.Sample{}, err
	}
	sample, hasSkippedOthers, err := r.enterBenchmark(ctx, name, ops, false)
	// The benchmark may depend on an earlier one, since all of them ran during listing.
	if err != nil && hasSkippedOthers && ctx.Err() == nil {
		_ = r.Close()
		sample, _, err = r.enterBenchmark(ctx, name, ops, true)
	}
	return sample, err
}

// enterBenchmark advances the process to benchmark name and runs its first batch. If runAll is set, every earlier
// benchmark runs once. hasSkippedOthers reports whether any did not run.
func (r *residentSession) enterBenchmark(ctx context.Context, name string, ops int64, runAll bool) (_ bench.Sample, hasSkippedOthers bool, err error) {
	isNewProcess := r.child == nil
	if isNewProcess {
		if r.child, err = r.suite.startResidentProcess(); err != nil {
			return bench.Sample{}, false, err
		}
	}
	r.child.Resume()
	for {
		kind, reachedName, err := r.readReply(ctx)
		switch {
		case errors.Is(err, errNoMoreBenchmarks) && !isNewProcess:
			return r.enterBenchmark(ctx, name, ops, runAll)
		case errors.Is(err, errNoMoreBenchmarks):
			return bench.Sample{}, hasSkippedOthers, &bench.RunError{Reason: "was not there when run again; its name must not vary", ReasonCode: bench.ReasonRunFailed}
		case err != nil:
			return bench.Sample{}, hasSkippedOthers, err
		case kind == "ran":
			r.child.sendOpCount(0)
		case kind != "at":
		case reachedName == name:
			r.child.Pause()
			r.child.output.Reset()
			r.currentName, r.ops = name, 0
			sample, err := r.runBatch(ctx, ops)
			return sample, hasSkippedOthers, err
		case strings.HasPrefix(name, reachedName+"/") || r.shouldRunPredecessor(reachedName, name, runAll):
			r.child.sendOpCount(1)
		default:
			hasSkippedOthers = true
			r.child.sendOpCount(0)
		}
	}
}

func (r *residentSession) shouldRunPredecessor(other, target string, runAll bool) bool {
	listed, ok := r.suite.listing.seen[other]
	isSibling := r.suite.getFunction(other) == r.suite.getFunction(target)
	return ok && !listed.failed && (runAll || isSibling && listed.duration < maxSiblingDuration)
}

func (r *residentSession) runBatch(ctx context.Context, ops int64) (bench.Sample, error) {
	c := r.child
	c.sendOpCount(ops) // before Resume, so that the process does not block on the pipe
	c.Resume()
	reply, err := r.expectReply(ctx, "ran")
	if err != nil {
		return bench.Sample{}, err
	}
	c.Pause()
	r.ops += ops
	sample, err := parseBatchReply(reply, ops, r.suite.listing.seen[r.currentName].overrides)
	if err == nil {
		sample.Measurements[0].Stalled = float64(c.TakeRunQueueWait())
	}
	return sample, err
}

// Finish runs the code after a b.Loop, which may check results or report metrics.
func (r *residentSession) Finish(ctx context.Context) ([]bench.Measurement, error) {
	if r.currentName == "" {
		return nil, nil
	}
	r.currentName = ""
	r.child.Resume()
	r.child.sendOpCount(0)
	reply, err := r.expectReply(ctx, "left")
	if err != nil {
		return nil, err
	}
	r.child.Pause()
	heap, metrics, _ := strings.Cut(reply, " ")
	if heap == "dirty" {
		_ = r.Close()
	}
	return parseMetrics(strings.Fields(metrics), r.ops)
}

func (r *residentSession) expectReply(ctx context.Context, expected string) (string, error) {
	c := r.child
	kind, reply, err := r.readReply(ctx)
	switch {
	case errors.Is(err, errNoMoreBenchmarks):
		return "", r.suite.newCrashError(nil, c.output.String())
	case err != nil || kind == expected:
		return reply, err
	}
	_ = r.Close()
	if kind == "skipped" {
		return "", newSkipError(reply)
	}
	return "", &bench.RunError{Reason: "has sub-benchmarks on some runs and not on others", ReasonCode: bench.ReasonRunFailed}
}

func (r *residentSession) readReply(ctx context.Context) (kind, rest string, err error) {
	if kind, rest, err = r.child.readReply(ctx); err != nil {
		r.child, r.currentName = nil, ""
	}
	return kind, rest, err
}

func (r *residentSession) Close() error {
	if r.child != nil {
		r.child.stopProcess(r.canceled)
		r.child, r.currentName = nil, ""
	}
	return nil
}
