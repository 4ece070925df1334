package bench

import (
	"context"
	"slices"
	"time"
)

const (
	// longestWarmup ends a warm-up that has samples left to discard.
	longestWarmup = 50 * time.Millisecond
	// A sample that cannot be cut and takes lengthySample is worth a round of its own.
	lengthySample = 150 * time.Millisecond
	// After this many conflicts in a row the cause is the suite's, not a case's.
	suiteConflicts = 3
)

// round takes one round of each due trial, from one fresh session a side.
func (s *sampler) round(ctx context.Context, sub *subject, due []*trial, sw sweep) {
	ss := s.sessions(sub)
	var apart []*trial
	for _, t := range due {
		if !t.works(head) || t.plan.ops == 0 || ctx.Err() != nil || !s.within(sw.share) {
			continue
		}
		if t.alone || sub.conflicts >= suiteConflicts {
			apart = append(apart, t)
			continue
		}
		s.step(t.name)
		start, beside := s.Clock(), t.paired() || ss.open[base] != nil
		taken, err := ss.alternate(ctx, t, s.order(t), sw)
		switch {
		case err == nil:
			sub.conflicts = 0
			t.record(taken, s.since(start))
		case beside:
			sub.conflicts++
			t.alone, apart = true, append(apart, t)
		default:
			t.errs[head] = err
		}
	}
	ss.close()
	for _, t := range apart {
		if ctx.Err() == nil && s.within(sw.share) {
			s.step(t.name)
			ss.oneAtATime(ctx, t, sw)
		}
	}
}

// order returns the sides to sample, with each going first in every other round.
func (s *sampler) order(t *trial) []side {
	sides := t.sides()
	if t.rounds%2 == 1 {
		slices.Reverse(sides)
	}
	return sides
}

// oneAtATime takes a round with only one process alive. A failure here is the side's own.
func (ss *sessions) oneAtATime(ctx context.Context, t *trial, sw sweep) {
	start := ss.Clock()
	var taken [2][]slice
	for _, s := range ss.order(t) {
		var one [2][]slice
		one, t.errs[s] = ss.alternate(ctx, t, []side{s}, sw)
		taken[s] = one[s]
		ss.close()
	}
	if t.works(head) {
		t.record(taken, ss.since(start))
	}
}

// alternate warms the sides up and then takes slices from them in turn.
func (ss *sessions) alternate(ctx context.Context, t *trial, sides []side, sw sweep) (taken [2][]slice, err error) {
	warm := func(e effort) bool {
		if slices.ContainsFunc(t.sides(), func(s side) bool { return e.samples < t.cases[s].Warmup }) {
			return false
		}
		return e.samples >= ss.Warmup || e.most >= longestWarmup || t.plan.slowSetup() || (t.cases[head].Fresh && t.lastRound > 0)
	}
	// A random length keeps what recurs from falling the same way in every round.
	warmupOps := max(1, int64(float64(t.plan.ops)*(0.25+ss.random.Float64()/2)))
	if t.plan.long() {
		warmupOps = min(warmupOps, t.plan.opsIn(steadySlice))
	}
	span := sw.span
	if sw.precision > 0 {
		span = max(span, time.Duration(float64(t.span(sw.precision))*ss.thrift))
	}
	enough := func(e effort) bool {
		if t.plan.long() {
			return e.samples > 0
		}
		if !t.cases[head].Scalable && t.lastRound == 0 && e.samples == 1 {
			t.lengthy = e.most >= lengthySample
		}
		if t.lengthy && sw.precision > 0 {
			return e.samples*screeningRounds >= ss.Iterations && e.least >= span
		}
		return e.samples >= sw.samples && (e.least >= span || e.most >= 10*span)
	}
	if _, err := ss.takeUntil(ctx, t, sides, warmupOps, warm); err != nil {
		return taken, err
	}
	if taken, err = ss.takeUntil(ctx, t, sides, t.plan.ops, enough); err != nil {
		return [2][]slice{}, err
	}
	for _, s := range sides {
		closing, err := ss.finish(ctx, t, s)
		if err != nil {
			return [2][]slice{}, err
		}
		taken[s] = append(taken[s], slice{Measurements: closing})
	}
	return taken, nil
}

// effort is what has been asked of each side so far.
type effort struct {
	samples int
	// least and most are the working times of the faster and the slower side.
	least, most time.Duration
}

// takeUntil takes slices in the order ABBA or BAAB, so that a steady drift and
// the cost of going first both cancel.
func (ss *sessions) takeUntil(ctx context.Context, t *trial, sides []side, ops int64, done func(effort) bool) (taken [2][]slice, err error) {
	sides = slices.Clone(sides)
	var e effort
	var worked [2]time.Duration
	for !done(e) {
		if e.samples > 0 && (e.samples%2 == 1 || ss.random.IntN(2) == 0) {
			slices.Reverse(sides)
		}
		for _, s := range sides {
			got, err := ss.sample(ctx, t, s, ops)
			if err != nil {
				return taken, err
			}
			taken[s] = append(taken[s], got)
			// The first slice also waited for the process to start.
			worked[s] += got.work(e.samples == 0 && !t.cases[s].Fresh)
		}
		first, last := worked[sides[0]], worked[sides[len(sides)-1]]
		e = effort{e.samples + 1, min(first, last), max(first, last)}
	}
	return taken, nil
}

// work is the slice's duration on a host with nothing else to do.
func (s slice) work(first bool) time.Duration {
	m := s.Measurements[0]
	if m.Unit != Nanoseconds {
		return max(s.wall, time.Microsecond)
	}
	wall := s.wall
	if first {
		wall = min(wall, time.Duration(m.Total))
	}
	return max(wall-time.Duration(m.Stalled), wall/4, time.Microsecond)
}
