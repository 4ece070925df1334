package bench

import (
	"context"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
)

const (
	// A probe holds probeOps operations, if they fit in probeTime.
	probeOps  = 512
	probeTime = 550 * time.Millisecond
	// distortion is how far short slices may misstate the cost of a long one.
	distortion = 0.08
	// A slice that costs spike times the usual has held a rare, slow operation.
	spike = 3
)

// lengthen grows the slice for as long as a much longer one costs something
// else an operation. That is so when set-up is timed, when cost depends on the
// number of operations, and when a rare operation is very slow.
func (ss *sessions) lengthen(ctx context.Context, t *trial, s side, p plan) (plan, error) {
	for !p.slowSetup() && p.wall < ordinaryRun/2 && (!p.cyclic() || p.ops < probeOps) {
		affordable := p.opsIn(time.Duration(float64(probeTime) * ss.thrift))
		long := max(2*p.ops, min(max(8*p.ops, probeOps), affordable))
		if long > 1e9 {
			break
		}
		misleads, err := ss.misleads(ctx, t, s, p, long)
		if err != nil || !misleads {
			return p, err
		}
		p.ops, p.lengthened = long, true
		if p, err = ss.ramp(ctx, t, s, p); err != nil {
			return p, err
		}
	}
	return p, nil
}

// misleads reports whether slices of p misstate the cost of one of long operations.
func (ss *sessions) misleads(ctx context.Context, t *trial, s side, p plan, long int64) (bool, error) {
	// The evidence must hold as it grows, and a coarse slice needs more of it.
	probes := 2
	if p.withOps(long).wall > coarseSlice {
		probes = 3
	}
	// Cost may go on growing with the operations for ever.
	grownEnough := p.ops >= probeOps && p.wall > coarseSlice
	var short, probed []slice
	for range probes {
		taken, err := ss.probe(ctx, t, s, p, long)
		if err != nil {
			return false, err
		}
		middle := len(taken) / 2
		short, probed = slices.Concat(short, taken[:middle], taken[middle+1:]), append(probed, taken[middle])
		if cheaper(short, probed, t.countsMatter()) || (!grownEnough && dearer(short, probed)) {
			continue
		}
		// A busy host blurs a long slice, but one slow operation still stands out among short ones.
		if m := taken[middle].Measurements[0]; m.Stalled > distortion*m.Total/4 && p.ops < probeOps && long >= 8*p.ops {
			return ss.spikes(ctx, t, s, p.ops, long)
		}
		return false, nil
	}
	return true, nil
}

// spikes runs total operations in slices of ops, and reports whether a few
// slices, far dearer than the rest, make up a noticeable part of the cost.
func (ss *sessions) spikes(ctx context.Context, t *trial, s side, ops, total int64) (bool, error) {
	var taken []slice
	for done := int64(0); done < total; done += ops {
		got, err := ss.sample(ctx, t, s, ops)
		if err != nil {
			return false, err
		}
		taken = append(taken, got)
	}
	totals := unstalled(tally(taken)[0])
	usual, excess := *computeMedian(totals), 0.0
	for _, cost := range totals {
		if cost > spike*usual {
			excess += cost - usual
		}
	}
	return excess > distortion*usual*float64(len(totals)), nil
}

// countsMatter reports whether counts must not depend on the slice. Sides that
// share a slice share the error, which is harmless until they differ.
func (t *trial) countsMatter() bool {
	return !t.paired() || slices.ContainsFunc(t.open(), func(s *series) bool { return s.Kind == Count })
}

// leapt reports whether head looks several times dearer, as it does when slices are far too short for its set-up.
func (t *trial) leapt() bool {
	e := t.series[0].evidence()
	return e.Head > spike*e.Base
}

// probe takes one long slice in the middle of short ones.
func (ss *sessions) probe(ctx context.Context, t *trial, s side, p plan, long int64) (taken []slice, err error) {
	sizes := []int64{p.ops, long, p.ops}
	if p.wall < 10*fineSlice {
		sizes = []int64{p.ops, p.ops, p.ops, long, p.ops, p.ops, p.ops}
	}
	for _, ops := range sizes {
		got, err := ss.sample(ctx, t, s, ops)
		if err != nil {
			return nil, err
		}
		taken = append(taken, got)
	}
	return taken, nil
}

// cheaper reports whether long slices beat even the best short one, in time or
// in a count, as they do when something happens once a slice.
func cheaper(short, long []slice, counts bool) bool {
	longColumns := tally(long)
	for i, column := range tally(short) {
		j := slices.IndexFunc(longColumns, func(c []Measurement) bool { return c[0].Metric == column[0].Metric })
		if j < 0 || (i > 0 && (column[0].Kind != Count || !counts)) {
			continue
		}
		if probed := least(longColumns[j]); probed+max(distortion*probed, column[0].Floor) < least(column) {
			return true
		}
	}
	return false
}

// dearer reports whether long slices take longer an operation than usual short
// ones. It gives noise the benefit of the doubt, since long slices are costly.
func dearer(short, long []slice) bool {
	totals := unstalled(tally(short)[0])
	// A short slice that happened to hold the rare operation is not a usual one.
	far := spike * *computeMedian(totals)
	usual := stat.Mean(slices.DeleteFunc(totals, func(total float64) bool { return total > far }), nil) / short[0].Measurements[0].Ops
	var sum Measurement
	for _, m := range tally(long)[0] {
		sum.Total, sum.Ops, sum.Stalled = sum.Total+m.Total, sum.Ops+m.Ops, sum.Stalled+m.Stalled
	}
	return (sum.Total-sum.Stalled)/sum.Ops > usual*(1+distortion+sum.Stalled/sum.Total)
}
