package bench

import (
	"context"
	"time"

	"github.com/montanaflynn/stats"
)

// measureSessionDuration is the time for which a case runs in each session of [Measure].
const measureSessionDuration = 20 * time.Millisecond

// A Named is a suite and the name that its results carry.
type Named struct {
	Name  string
	Suite Suite
}

// Measure samples one version of the code, in one session for each iteration.
//
// A failure of measured code is listed in the results. The error is for a run that could not continue; it is
// returned together with the partial results of any [Case.Exact], which may have cost money. The caller closes the
// suites.
func Measure(ctx context.Context, suites []Named, opts Options) (*Results, error) {
	pairs := make([]Pair, len(suites))
	for i, suite := range suites {
		pairs[i] = Pair{Name: suite.Name, Head: suite.Suite}
	}
	s, err := newSampler(ctx, pairs, opts)
	if err != nil {
		return nil, err
	}
	if err = s.sampleHead(ctx); err != nil && !s.keepExact(err) {
		return nil, err
	}
	r := &Results{Schema: Schema, Host: s.host(context.WithoutCancel(ctx)), Results: []Result{}, Shard: s.buildShardRecord(), Notes: append(s.budgetNotes(s.Iterations), s.voidNotes()...)}
	for _, sub := range s.subjects {
		sub.appendResults(r)
	}
	r.Timing.Measure = s.since(s.started)
	return r, err
}

func (s *sampler) sampleHead(ctx context.Context) error {
	if err := s.sampleExact(ctx); err != nil {
		return err
	}
	s.begin("measuring", len(s.trials())*(s.Iterations+1))
	for round := range s.Iterations {
		sampled, err := s.sweep(ctx, sweep{
			wants:   func(t *trial) bool { return t.rounds <= round },
			span:    time.Duration(float64(measureSessionDuration) * s.thrift),
			samples: 1,
			share:   1,
		})
		if err != nil || !sampled {
			return err
		}
	}
	return nil
}

func (sub *subject) appendResults(r *Results) {
	if err := sub.errs[head]; err != nil {
		r.Failures = append(r.Failures, NewFailure(sub.name, "", err))
	}
	for _, t := range sub.trials {
		switch {
		case t.fails(head):
			r.Failures = append(r.Failures, NewFailure(sub.name, t.name, t.errs[head]))
		case !t.works(head):
			r.Skipped = append(r.Skipped, newSkip(sub.name, t.name, t.errs[head]))
		default:
			if f := t.getInterruption(); f != nil {
				r.Failures = append(r.Failures, *f)
			}
			for _, s := range t.series {
				result := Result{
					Suite: sub.name, Metric: s.Metric, Source: t.cases[head].Source,
					Value: *computeMedian(s.values[head]), Samples: s.values[head],
					Termination: t.termination[head], Intermittent: t.intermittent[Key{sub.name, s.Name, s.Unit}], VoidCount: len(t.void[head]),
				}
				if t.name != s.Name {
					result.Case = t.name
				}
				if t.exact() {
					result.Describe()
				}
				r.Results = append(r.Results, result)
			}
		}
	}
}

// computeMedian returns nil if values is empty.
func computeMedian(values []float64) *float64 {
	m, err := stats.Median(values)
	if err != nil {
		return nil
	}
	return &m
}
