package bench

import "time"

const (
	// fineSlice is short enough that both sides of a pair meet the same noise,
	// and at coarseSlice that advantage is gone.
	fineSlice   = 2 * time.Millisecond
	coarseSlice = 50 * time.Millisecond
	// steadySlice is long enough that starting and stopping threads is a small part of it.
	steadySlice = 10 * time.Millisecond
	// slowSetup is set-up, repeated for every sample, that is worth a slice as long.
	slowSetup = 250 * time.Millisecond
	// ordinaryRun is the longest slice: as long as a plain benchmark run.
	ordinaryRun = time.Second
)

// A plan says how a case is sliced. Both sides follow the same one.
type plan struct {
	ops int64
	// wall is what a slice takes, and setup the part that does not grow with ops.
	wall, setup time.Duration
	// single is the timed part of a slice of one operation, in nanoseconds.
	single float64
	period int64
	// lengthened is set when a probe found fine slices misleading.
	lengthened bool
}

func (p plan) slowSetup() bool { return p.setup >= slowSetup }

// long reports whether a slice is a run of its own, so that one a process is enough.
func (p plan) long() bool { return p.slowSetup() || (p.lengthened && p.wall >= 2*coarseSlice) }

// cyclic reports whether slices differ by where a cycle falls in them, which is not noise.
func (p plan) cyclic() bool { return 2*p.period > p.ops }

func (p plan) withOps(ops int64) plan {
	p.wall = p.setup + time.Duration(float64(p.wall-p.setup)*float64(ops)/float64(p.ops))
	p.ops = ops
	return p
}

// opsIn returns how many operations fit in d.
func (p plan) opsIn(d time.Duration) int64 {
	const most = 1e9 // as in a plain run
	return int64(max(1, min(most, float64(p.ops)*float64(d)/float64(max(p.wall-p.setup, 1)))))
}

// common picks one slice for both sides: the longer of theirs, unless one side
// is so much slower that it would then take too long.
func common(a, b plan) plan {
	if a.withOps(b.ops).wall < b.wall {
		a, b = b, a // a is the slower
	}
	ops := max(a.ops, min(b.ops, a.opsIn(max(coarseSlice, 2*(b.wall-b.setup)))))
	a.lengthened, a.period = a.lengthened || b.lengthened, max(a.period, b.period)
	return a.withOps(ops)
}
