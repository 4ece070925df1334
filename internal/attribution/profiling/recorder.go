package profiling

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/attribution"
)

// How long each kind of profile runs, both sides together.
const (
	cpuProfileDuration        = 3200 * time.Millisecond
	waitingProfileDuration    = 1000 * time.Millisecond
	allocationProfileDuration = 300 * time.Millisecond
)

const (
	// The sides alternate in batches of batchDuration, so that host noise affects both equally.
	batchDuration = 20 * time.Millisecond
	// Above maxRecordedAllocations per operation, allocations are sampled instead of all being recorded.
	maxRecordedAllocations = 100_000
	// profilingSlowdown is the approximate factor by which recording every allocation slows a batch.
	profilingSlowdown = 10
)

// A recorder takes the profiles of one job.
type recorder struct {
	*job
	timeout time.Duration
	// isSerial is set if only one side's process may exist at a time.
	isSerial bool
	sessions [2]profiler
	// startup is how long the last session took to run the case once.
	startup time.Duration
	// ops is the largest batch size so far, from which a later profile starts.
	ops int64
	// allocations is the largest observed allocation count per operation, or 0 if unknown.
	allocations float64
}

type profiler interface {
	bench.Session
	bench.Profiler
}

type recordings struct {
	cpu, allocations, waiting attribution.Recordings
	isCPUBound                bool
}

// recordAll takes the profiles that the job's rows need.
func (r *recorder) recordAll(ctx context.Context) (got recordings, err error) {
	hasTimeRow := r.time.Head > r.time.Base && slices.ContainsFunc(r.rows, func(row *bench.Row) bool { return isTime(row.Unit) })
	hasAllocationRow := slices.ContainsFunc(r.rows, func(row *bench.Row) bool { return isAllocation(row.Unit) })
	if hasTimeRow {
		// A large change needs fewer samples to be significant.
		const clearChange, minShare = 0.4, 0.3
		share := max(minShare, min(1, clearChange*r.time.Base/(r.time.Head-r.time.Base)))
		if got.cpu, err = r.recordProfile(ctx, bench.ProfileCPU, time.Duration(share*float64(cpuProfileDuration))); err != nil {
			return got, err
		}
		if got.isCPUBound = attribution.IsCPUBound(r.time, got.cpu); !got.isCPUBound {
			if got.waiting, err = r.recordProfile(ctx, bench.ProfileWaiting, waitingProfileDuration); err != nil {
				return got, err
			}
		}
	}
	switch {
	case hasAllocationRow:
		got.allocations, err = r.recordProfile(ctx, bench.ProfileAllocations, allocationProfileDuration)
	case got.isCPUBound:
		got.allocations, err = r.recordProfile(ctx, bench.ProfileGarbage, allocationProfileDuration)
	}
	return got, err
}

func (r *recorder) recordProfile(ctx context.Context, kind bench.ProfileKind, span time.Duration) (got attribution.Recordings, err error) {
	if !r.isSerial {
		err = r.recordAlternating(ctx, kind, span, []int{0, 1}, &got)
		return got, err
	}
	for side := range got {
		if err := r.recordAlternating(ctx, kind, span/2, []int{side}, &got); err != nil {
			return got, err
		}
		r.close()
	}
	return got, nil
}

// recordAlternating profiles sides for about span, with the same operation count on each.
func (r *recorder) recordAlternating(ctx context.Context, kind bench.ProfileKind, span time.Duration, sides []int, got *attribution.Recordings) error {
	for _, side := range sides {
		if err := r.openSession(ctx, side); err != nil {
			return err
		}
	}
	if kind == bench.ProfileAllocations && r.allocations > maxRecordedAllocations {
		kind = bench.ProfileGarbage
	}
	if r.ops == 0 {
		// If each batch repeats a slow set-up, it takes several batches to grow beyond one operation.
		const batchCount = 8
		span = max(span, min(batchCount*r.startup, cpuProfileDuration))
	}
	timeoutCtx, cancel := bench.WithTimeout(ctx, span+2*r.timeout)
	defer cancel()
	for _, side := range sides {
		if err := r.sessions[side].StartProfile(timeoutCtx, kind); err != nil {
			return err
		}
	}
	end, p := time.Now().Add(span), batchSizer{ops: max(1, r.ops/profilingSlowdown), setup: math.MaxInt64}
	for more := true; more; slices.Reverse(sides) {
		var timed time.Duration
		start := time.Now()
		for _, side := range sides {
			began := time.Now()
			sample, err := r.sessions[side].Sample(timeoutCtx, r.name, p.ops)
			if err != nil {
				return err
			}
			m := sample.Measurements[0]
			stalled := m.Stalled * min(1, m.Total/float64(time.Since(began)+1))
			got[side].Ops += m.Ops
			got[side].Elapsed += time.Duration(max(m.Total-stalled, m.Total/10))
			timed += time.Duration(m.Total)
			p.hasFixedSize = m.Ops != float64(p.ops)
		}
		r.ops = max(r.ops, p.ops)
		more = p.adjustSize(time.Since(start), timed, time.Until(end))
	}
	for _, side := range sides {
		var err error
		if got[side].Profile, err = r.sessions[side].StopProfile(timeoutCtx); err != nil {
			return err
		}
	}
	return nil
}

// openSession starts a side's session, unless it is open, and runs the case once as a warm-up.
func (r *recorder) openSession(ctx context.Context, side int) error {
	if r.sessions[side] != nil {
		return nil
	}
	session, err := [2]bench.Suite{r.pair.Base, r.pair.Head}[side].Open(ctx)
	if err != nil {
		return err
	}
	var isProfiler bool
	if r.sessions[side], isProfiler = session.(profiler); !isProfiler {
		_ = session.Close() // it ran nothing
		return fmt.Errorf("%w: only Go benchmarks and Go executors can be", bench.ErrNoProfile)
	}
	timeout := r.timeout
	if r.sessions[1-side] != nil {
		// The paused side may hold a lock. After a timeout, the sides are profiled one at a time.
		timeout = min(timeout, 2*time.Second+4*r.startup+time.Duration(2*r.time.Head))
	}
	timeoutCtx, cancel := bench.WithTimeout(ctx, timeout)
	defer cancel()
	start := time.Now()
	sample, err := session.Sample(timeoutCtx, r.name, 1)
	r.startup = time.Since(start)
	for _, m := range sample.Measurements {
		if m.Unit == "allocs/op" {
			r.allocations = max(r.allocations, m.Total/m.Ops)
		}
	}
	return err
}

func (r *recorder) close() {
	for side, session := range r.sessions {
		if session != nil {
			_ = session.Close() // its profiles are taken
			r.sessions[side] = nil
		}
	}
}

// A batchSizer chooses the operation count of each round, in which each side runs one batch.
type batchSizer struct {
	ops int64
	// setup is the part of a round that does not grow with ops.
	setup time.Duration
	// hasFixedSize is set if the case ignores the requested operation count.
	hasFixedSize bool
}

// adjustSize updates the batch size from the last round, and reports whether another round fits in
// remaining.
func (p *batchSizer) adjustSize(elapsed, timed, remaining time.Duration) bool {
	p.setup = max(0, min(p.setup, elapsed-timed))
	work := max(elapsed-p.setup, 1)
	// A batch must be long relative to the set-up that it repeats.
	growth := float64(min(max(2*batchDuration, 4*p.setup), remaining-p.setup)) / float64(work)
	switch {
	case p.hasFixedSize:
		return remaining > elapsed/2
	case p.ops == 1:
		growth = min(growth, 4) // what looked like set-up may come with each operation
	}
	const maxGrowth, maxOps = 1000, 1e9
	ops := float64(p.ops) * min(growth, maxGrowth)
	fits := remaining-p.setup > work/time.Duration(p.ops)/2 && remaining > p.setup+batchDuration/2
	p.ops = int64(max(1, min(ops, maxOps)))
	return fits
}
