package mcp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
)

const (
	// minSampleDuration keeps the cost of resuming a paused server small relative to a sample.
	minSampleDuration = 4 * time.Millisecond
	// maxRepeats bounds the batches in a sample if the clock is too coarse to time one.
	maxRepeats = 100
	// sizeFloor is the smallest change in response bytes that counts. Timestamps and counters vary in length.
	sizeFloor = 8
)

// A session keeps one server, paused between samples.
type session struct {
	suite  *suite
	server *server
}

func (s *session) Sample(ctx context.Context, name string, _ int64) (got bench.Sample, err error) {
	if name == startup {
		return s.sampleStartup(ctx)
	}
	i := slices.IndexFunc(s.suite.batchCases, func(t batchCase) bool { return t.getName() == name })
	if i < 0 {
		return got, fmt.Errorf("the server has no case %q", name)
	}
	if s.server == nil {
		if s.server, _, err = s.suite.startServer(ctx); err != nil {
			return got, err
		}
	}
	if got, err = s.server.sampleBatch(ctx, s.suite.batchCases[i]); err != nil {
		s.server = nil // sampleBatch has stopped it
	}
	return got, err
}

// sampleStartup times the start of a new server. It stops the session's server first, because two instances may
// conflict.
func (s *session) sampleStartup(ctx context.Context) (bench.Sample, error) {
	s.stop()
	server, cost, err := s.suite.startServer(ctx)
	if err != nil {
		return bench.Sample{}, err
	}
	server.stop()
	var sum totals
	sum.addTime(bench.Metric{Name: startup}, cost)
	return bench.Sample{Measurements: sum}, nil
}

func (s *session) stop() {
	if s.server != nil {
		s.server.stop()
		s.server = nil
	}
}

func (s *session) Close() error {
	s.stop()
	return nil
}

// sampleBatch repeats the batch of t for at least minSampleDuration, or maxRepeats times.
func (s *server) sampleBatch(ctx context.Context, t batchCase) (bench.Sample, error) {
	s.group.Resume()
	defer s.group.Pause()
	defer context.AfterFunc(ctx, s.transport.close)()
	send := s.sendSequentially
	if t.mode == bench.Concurrent {
		send = s.sendConcurrently
	}
	var sum totals
	for len(sum) == 0 || sum[0].Total-sum[0].Stalled < float64(minSampleDuration) && sum[0].Ops < maxRepeats {
		if err := send(ctx, t, &sum); err != nil {
			return bench.Sample{}, s.stopAndExplain(ctx, err)
		}
	}
	return bench.Sample{Measurements: sum}, nil
}

func (s *server) sendSequentially(ctx context.Context, t batchCase, sum *totals) error {
	costs := make([]cost, len(t.calls))
	var batchCost cost
	for i := range t.calls {
		var err error
		if costs[i], err = s.exchangeCalls(ctx, t.calls[i:i+1]); err != nil {
			return err
		}
		batchCost.Add(costs[i].Cost)
	}
	sum.addTime(bench.Metric{Name: t.getName(), Mode: t.mode}, batchCost)
	for i, c := range t.calls {
		name := t.batch + "/tool/" + c.tool
		sum.addTime(bench.Metric{Name: name}, costs[i])
		sum.addValue(bench.Metric{Name: name, Unit: "B", Kind: bench.Count, Floor: sizeFloor}, float64(costs[i].bytes))
	}
	return nil
}

func (s *server) sendConcurrently(ctx context.Context, t batchCase, sum *totals) error {
	batchCost, err := s.exchangeCalls(ctx, t.calls)
	sum.addTime(bench.Metric{Name: t.getName(), Mode: t.mode}, batchCost)
	return err
}

// totals holds one measurement for each metric, in order of appearance.
type totals []bench.Measurement

func (t *totals) addTime(metric bench.Metric, c cost) {
	metric.Unit = bench.Nanoseconds
	m := t.addValue(metric, float64(c.Wall))
	certainDelay, possibleDelay := c.SplitDelays()
	m.Stalled, m.Stray, m.StalledWithin = m.Stalled+float64(certainDelay), m.Stray+float64(possibleDelay), true
}

func (t *totals) addValue(metric bench.Metric, value float64) *bench.Measurement {
	i := slices.IndexFunc(*t, func(m bench.Measurement) bool { return m.Metric == metric })
	if i < 0 {
		i, *t = len(*t), append(*t, bench.Measurement{Metric: metric})
	}
	m := &(*t)[i]
	m.Total, m.Ops = m.Total+value, m.Ops+1
	return m
}
