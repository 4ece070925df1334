package bench

import (
	"context"
	"math"
	"slices"
	"time"
)

// calibrate plans the trials that have no plan yet, in sessions of its own:
// it treats the sides differently, and a round must not.
func (s *sampler) calibrate(ctx context.Context, sub *subject, due []*trial, share float64) {
	var planning []*trial
	for _, t := range due {
		switch {
		case t.plan.ops > 0:
		case t.cases[head].Scalable:
			planning = append(planning, t)
		default:
			t.plan.ops = 1
		}
	}
	// The first round needs time too, or a small budget would sample nothing.
	share = min(share, (share+s.spent())/2)
	for _, side := range []side{head, base} {
		ss := s.sessions(sub)
		for _, t := range planning {
			if !t.works(side) || (side == base && t.works(head) && t.suits[head].ops == 0) {
				continue
			}
			if ctx.Err() != nil || (side == head && !s.within(share)) {
				break
			}
			s.step(t.name)
			start := s.Clock()
			t.suits[side], t.errs[side] = ss.plan(ctx, t, side, side == head || t.suits[head].lengthened)
			t.spent += s.since(start)
		}
		ss.close()
	}
	for _, t := range planning {
		t.plan = t.suits[head]
		if t.paired() && t.plan.ops > 0 {
			t.plan = common(t.suits[base], t.suits[head])
		}
	}
}

// recalibrate prepares the suspects for confirmation, where being exact matters
// more than being quick.
func (s *sampler) recalibrate(ctx context.Context, sub *subject) {
	suspects := slices.DeleteFunc(slices.Clone(sub.trials), func(t *trial) bool {
		return len(t.open()) == 0 || !t.cases[base].Scalable || t.plan.slowSetup()
	})
	for _, t := range suspects {
		// Several cycles a slice also give the warm-up time to grow the heap to its size.
		const cycles = 3
		t.plan = t.plan.withOps(max(t.plan.ops, t.plan.opsIn(steadySlice), min(cycles*t.plan.period, t.plan.opsIn(ordinaryRun/2))))
	}
	// Short slices that flatter base would have the change blamed for a cost that
	// base has too. Head has been probed already, but not for its counts, and perhaps in a bad moment.
	for _, side := range []side{base, head} {
		ss := s.sessions(sub)
		for _, t := range suspects {
			probed := side == head || t.plan.lengthened
			if !t.paired() || (probed && !t.countsMatter() && !t.leapt()) || ctx.Err() != nil || !s.within(1) {
				continue
			}
			start := s.Clock()
			var p plan
			if p, t.errs[side] = ss.plan(ctx, t, side, true); p.ops > t.plan.ops {
				// This replaces the side's first plan, which a slow start may have misled.
				t.suits[side] = p
				if both := common(t.suits[base], t.suits[head]); both.ops > t.plan.ops {
					t.plan = both
				}
			}
			t.spent += s.since(start)
		}
		ss.close()
	}
}

// plan finds the slice that suits one side. Only head can hide a regression
// from fine slices, so base is not probed without a reason.
func (ss *sessions) plan(ctx context.Context, t *trial, s side, probe bool) (plan, error) {
	p, err := ss.ramp(ctx, t, s, plan{ops: 1, setup: math.MaxInt64})
	if err == nil && probe {
		p, err = ss.lengthen(ctx, t, s, p)
	}
	if err == nil {
		_, err = ss.finish(ctx, t, s)
	}
	return p, err
}

// ramp grows p into a fine slice, or one that is worth its set-up.
func (ss *sessions) ramp(ctx context.Context, t *trial, s side, p plan) (plan, error) {
	fewest := p.ops
	for first := p.ops == 1; ; first = false {
		got, err := ss.sample(ctx, t, s, p.ops)
		if err != nil {
			return plan{}, err
		}
		m := got.Measurements[0]
		timed := max(m.Total-m.Stalled, m.Total/4, 1)
		p.setup = max(0, min(p.setup, got.wall-time.Duration(m.Total)))
		target := float64(max(fineSlice, t.cases[s].Shortest, min(2*p.setup, slowSetup)))
		if p.ops == 1 && !first {
			p.single = timed
		}
		// Set-up that is timed must shrink to a small part, as it does in a plain run.
		if once := p.single - timed/float64(p.ops); once > p.single/3 {
			target = max(target, min(40*once, float64(ordinaryRun)))
		}
		// A collector that is often paused paces itself differently, and shares
		// the cores with the other side's as that stops.
		if p.period = got.Period; p.period > 0 {
			target = max(target, float64(steadySlice), min(float64(p.period)*timed/float64(p.ops), float64(ordinaryRun/2)))
		}
		// Time that grows with the operations but is not timed counts for a quarter.
		untimed := max(0, float64(got.wall-2*p.setup)-m.Total)
		growth := target / max(timed, untimed/4)
		p.wall = p.setup + time.Duration(timed+untimed)
		const mostGrowth = 100
		switch {
		case first && p.slowSetup(): // perhaps only the start of the process
			growth = min(mostGrowth, float64(fineSlice)/timed)
		case first: // the first operation may fill caches
			growth = 1
		case growth < 1.5 || p.ops >= 1e9:
			return p.withOps(max(fewest, int64(float64(p.ops)*min(growth, 1.5)))), nil
		case !p.slowSetup():
			growth = min(growth, mostGrowth)
		}
		p.ops = int64(max(1, min(1e9, math.Ceil(float64(p.ops)*growth))))
	}
}
