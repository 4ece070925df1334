package main

import (
	"context"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/gotest"
)

// A recordedRound holds the slices of base and of head from one pair of processes.
type recordedRound [2][]recordedSlice

type recordedSlice struct {
	bench.Sample
	Wall time.Duration
}

// A recorder stores the samples that the sampler takes from a pair of suites.
type recorder struct {
	rounds    map[string][]recordedRound
	durations map[string]time.Duration
	current   recordedRound
	name      string
}

func newRecorder() *recorder {
	return &recorder{rounds: map[string][]recordedRound{}, durations: map[string]time.Duration{}}
}

// finishRound stores the current round. A round with only one side was calibration, and is discarded.
func (t *recorder) finishRound() {
	if len(t.current[0]) > 0 && len(t.current[1]) > 0 {
		t.rounds[t.name] = append(t.rounds[t.name], t.current)
	}
	t.current = recordedRound{}
}

type recordingSuite struct {
	*gotest.Suite
	recorder *recorder
	side     int
}

func (s recordingSuite) Open(ctx context.Context) (bench.Session, error) {
	session, err := s.Suite.Open(ctx)
	return recordingSession{session, s.recorder, s.side}, err
}

type recordingSession struct {
	bench.Session
	recorder *recorder
	side     int
}

func (s recordingSession) Sample(ctx context.Context, name string, ops int64) (bench.Sample, error) {
	if trimBenchmarkPrefix(name) != s.recorder.name {
		s.recorder.finishRound()
		s.recorder.name = trimBenchmarkPrefix(name)
	}
	start := time.Now()
	sample, err := s.Session.Sample(ctx, name, ops)
	wall := time.Since(start)
	s.recorder.durations[s.recorder.name] += wall
	recorded := sample
	recorded.Measurements = slices.Clone(sample.Measurements)
	s.recorder.current[s.side] = append(s.recorder.current[s.side], recordedSlice{recorded, wall})
	return sample, err
}

func (s recordingSession) Finish(ctx context.Context) ([]bench.Measurement, error) {
	finisher, ok := s.Session.(bench.Finisher)
	if !ok {
		return nil, nil
	}
	defer func(start time.Time) { s.recorder.durations[s.recorder.name] += time.Since(start) }(time.Now())
	return finisher.Finish(ctx)
}

func (s recordingSession) Close() error {
	s.recorder.finishRound()
	return s.Session.Close()
}
