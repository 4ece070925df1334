package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/protocol"
)

type session struct {
	suite          *suite
	client         *client
	completedSetup map[*setupBatch]bool
	last           workloadCase
}

func (s *session) Sample(ctx context.Context, name string, _ int64) (bench.Sample, error) {
	i := slices.IndexFunc(s.suite.cases, func(t workloadCase) bool { return t.getMetric().Name == name })
	if i < 0 {
		return bench.Sample{}, fmt.Errorf("scenario %s has no case %q", s.suite.name, name)
	}
	t := s.suite.cases[i]
	if s.client == nil {
		var err error
		if s.client, err = s.suite.startExecutor(ctx); err != nil {
			return bench.Sample{}, err
		}
	}
	s.last = t
	s.client.resume()
	defer s.client.pause()
	for _, f := range t.setup {
		if !s.completedSetup[f] {
			if _, err := s.client.runBatch(ctx, protocol.Parallel, f.steps); err != nil {
				return bench.Sample{}, err
			}
			s.completedSetup[f] = true
		}
	}

	s.client.takeCPUWait()
	repeats := max(t.repeats, 1)
	var total, toolTime protocol.Time
	for range repeats {
		for _, steps := range s.createRequests(t) {
			reply, err := s.client.runBatch(ctx, t.mode, steps)
			if err != nil {
				return bench.Sample{}, err
			}
			total += reply.End - reply.Start
			toolTime += reply.Results[0].End - reply.Results[0].Start
		}
	}
	cpuWait := min(float64(s.client.takeCPUWait()), float64(total))
	measurements := []bench.Measurement{{Metric: t.getMetric(), Total: float64(total), Ops: float64(repeats), Stalled: cpuWait}}
	if t.measuresOverhead && s.client.Version > 0 {
		measurements = append(measurements, newInfoMeasurement(t.name+"/overhead", bench.Nanoseconds, float64(total-toolTime)/float64(repeats)))
	}
	return bench.Sample{Measurements: measurements}, nil
}

func (s *session) createNextBatch(w *workload) []step {
	s.suite.serial++
	return w.batch(s.suite.serial)
}

// createRequests returns the next batch of t as one request, or as one request per call if the executor lacks a
// sequential mode that t needs.
func (s *session) createRequests(t workloadCase) [][]step {
	steps := s.createNextBatch(t.workload)
	if t.mode == protocol.Sequential && !s.client.supportsMode(t.mode) {
		return slices.Collect(slices.Chunk(steps, 1))
	}
	return [][]step{steps}
}

// Finish reports the metrics that are measured once per workload: host speedup, overlap and input size.
func (s *session) Finish(ctx context.Context) ([]bench.Measurement, error) {
	t := s.last
	if t.mode != protocol.Parallel {
		return nil, nil
	}
	var measurements []bench.Measurement
	if t.measuresSpeedup {
		limit := newInfoMeasurement(t.name+"/"+string(bench.Limit), "x", measureHostSpeedup(len(t.batch(0))))
		limit.Mode, limit.Better = bench.Limit, bench.Higher
		measurements = append(measurements, limit)
	}
	if t.overlapCopies > 0 {
		counts, err := s.countOverlap(ctx, t.workload)
		if err != nil {
			return nil, err
		}
		measurements = append(measurements, counts...)
	}
	if t.inputBytes > 0 {
		measurements = append(measurements, newInfoMeasurement(t.name+"/input", "B", float64(t.inputBytes)))
	}
	return measurements, nil
}

// countOverlap counts the concurrent calls of w in gather mode, which is independent of the host's scheduler. If
// the executor lacks that mode, it counts the results marked parallel.
func (s *session) countOverlap(ctx context.Context, w *workload) ([]bench.Measurement, error) {
	mode, name, count := protocol.Gather, "in-flight", countInFlight
	if !s.client.supportsMode(mode) {
		mode, name, count = protocol.Parallel, "marked-parallel", countMarkedParallel
	}
	s.client.resume()
	defer s.client.pause()
	reply, err := s.client.runBatch(ctx, mode, slices.Repeat(s.createNextBatch(w), w.overlapCopies))
	if err != nil {
		return nil, err
	}
	counts := []bench.Measurement{{
		Name: w.name + "/" + name, Unit: "calls", Better: bench.Higher, Kind: bench.Count, Floor: 0.5,
		Total: float64(max(count(reply.Results), 1)), Ops: 1,
	}}
	if n := countIf(reply.Results, func(r protocol.Result) bool { return r.Exclusive }); n > 0 {
		counts = append(counts, newInfoMeasurement(w.name+"/exclusive", "calls", float64(n)))
	}
	return counts, nil
}

// countInFlight counts the calls that started before any ended.
func countInFlight(results []protocol.Result) int {
	firstEnd := results[0].End
	for _, r := range results {
		firstEnd = min(firstEnd, r.End)
	}
	return countIf(results, func(r protocol.Result) bool { return r.Start < firstEnd })
}

func countMarkedParallel(results []protocol.Result) int {
	return countIf(results, func(r protocol.Result) bool { return r.Parallel })
}

func countIf(results []protocol.Result, counts func(protocol.Result) bool) (n int) {
	for _, r := range results {
		if counts(r) {
			n++
		}
	}
	return n
}

func newInfoMeasurement(name, unit string, value float64) bench.Measurement {
	return bench.Measurement{Name: name, Unit: unit, Better: bench.Lower, Kind: bench.Info, Total: value, Ops: 1}
}

func (s *session) Close() error {
	if s.client != nil {
		s.client.stop()
	}
	return nil
}
