package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/montanaflynn/stats"
)

// sampleExact gives every [Case.Exact] all the samples that it will get.
func (s *sampler) sampleExact(ctx context.Context) error {
	exact := slices.DeleteFunc(s.trials(), func(t *trial) bool { return !t.exact() })
	s.begin("measuring", len(exact)*(s.Warmup+s.Iterations))
	for round := -s.Warmup; round < s.Iterations; round++ {
		for _, sub := range s.subjects {
			for _, t := range sub.trials {
				if t.works(head) && t.exact() && t.halted == nil && s.within(1) {
					s.step(sub.name)
					s.sessions(sub).exactRound(ctx, t, round >= 0)
				}
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
			}
		}
	}
	for _, t := range exact {
		if t.works(head) && t.halted == nil && len(t.void[head]) > 0 && len(t.void[head]) == t.rounds {
			t.errs[head] = fmt.Errorf("none of its %d runs counted: %s", t.rounds, t.void[head][0])
		}
	}
	return nil
}

// keepExact drops every other trial of an interrupted run, and reports whether any sample is left.
func (s *sampler) keepExact(cause error) (sampled bool) {
	for _, sub := range s.subjects {
		sub.trials = slices.DeleteFunc(sub.trials, func(t *trial) bool { return !t.exact() })
	}
	for _, t := range s.trials() {
		if t.halted == nil && t.rounds < s.Iterations {
			t.halted = fmt.Errorf("%w: %w", ErrHalted, cause)
		}
		sampled = sampled || len(t.series) > 0
	}
	return sampled
}

func (t *trial) exact() bool { return t.cases[head].Exact }

// exactRound takes one sample a side, each from a session of its own.
func (ss *sessions) exactRound(ctx context.Context, t *trial, keep bool) {
	start := ss.Clock()
	var taken [2][]slice
	for _, s := range ss.order(t) {
		got, err := ss.sample(ctx, t, s, 1)
		var closing []Measurement
		if err == nil {
			closing, err = ss.finish(ctx, t, s)
		}
		ss.close()
		switch {
		case err != nil && ctx.Err() != nil:
			return
		case errors.Is(err, ErrHalted):
			t.halted = err
			return
		case err != nil:
			t.errs[s] = err
		case got.Void == "":
			taken[s] = []slice{got, {Measurements: closing}}
		case keep:
			t.void[s] = append(t.void[s], got.Void)
		}
	}
	if keep && t.works(head) {
		t.record(taken, ss.since(start))
	}
}

// voidNotes reports the samples that were left out.
func (s *sampler) voidNotes() (notes []string) {
	for _, sub := range s.subjects {
		for _, t := range sub.trials {
			for side, where := range [2]string{base: " on base", head: ""} {
				if void := t.void[side]; len(void) > 0 && t.works(head) {
					notes = append(notes, fmt.Sprintf("%s %s: %d of %d runs%s were left out. The first: %s.",
						sub.name, t.name, len(void), t.rounds, where, void[0]))
				}
			}
		}
	}
	return notes
}

// Describe sets P95 and Spread from the samples, of which there must be one.
func (r *Result) Describe() {
	p95, _ := stats.PercentileNearestRank(r.Samples, 95)
	mean, _ := stats.Mean(r.Samples)
	spread, _ := stats.StandardDeviationPopulation(r.Samples)
	if mean > 0 {
		spread /= mean
	}
	r.P95, r.Spread = &p95, &spread
}
