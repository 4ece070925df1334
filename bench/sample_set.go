package bench

import (
	"context"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/internal/statistics"
)

// A SampleSet holds the samples and failures of both sides of some suites. It holds no verdicts.
type SampleSet struct {
	Host host.Record
	// Shard is set if [Options.Shard] selected a part of the cases.
	Shard *ShardRecord
	// Notes are sentences for the reader, in plain text.
	Notes    []string
	Duration time.Duration

	suites []*subject
	// candidateCount is the number of metrics that share the alpha of the paired tests.
	candidateCount int
}

// CollectSamples samples both sides of each pair in alternation. It screens every case with a few
// rounds, and then samples the candidates for a change again, with new processes and other code layouts.
// It computes interim statistics only to decide when a case has enough rounds.
//
// A failure of measured code is recorded in the set. The error is for a run that
// could not continue. The caller closes the suites.
func CollectSamples(ctx context.Context, pairs []Pair, opts Options) (*SampleSet, error) {
	s, err := newSampler(ctx, pairs, opts)
	if err != nil {
		return nil, err
	}
	for _, stage := range []func(context.Context) error{s.sampleExact, s.screen, s.confirm} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	return &SampleSet{
		Host: s.host(ctx), Shard: s.buildShardRecord(), Notes: append(s.budgetNotes(statistics.MinRounds), s.voidNotes()...),
		Duration: s.since(s.started), suites: s.subjects, candidateCount: s.candidateCount,
	}, nil
}

// hasPairedCases reports whether both sides listed any case. It is false for a nil set.
func (set *SampleSet) hasPairedCases() bool {
	return set != nil && slices.ContainsFunc(set.suites, func(suite *subject) bool {
		return slices.ContainsFunc(suite.trials, func(t *trial) bool { return t.cases[base] != nil && t.cases[head] != nil })
	})
}
