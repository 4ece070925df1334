package bench_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// A simulatedHost has its own clock and random source, so that tests are fast and deterministic.
type simulatedHost struct {
	now    time.Time
	random *rand.Rand
	// slowdown, if set, returns the factor by which the host is slower at a given time.
	slowdown                func(time.Time) float64
	openCount, maxOpenCount int
	// stallFraction is the time that a sample waits for a CPU, as a fraction of its running time.
	stallFraction float64
}

func newSimulatedHost(seed uint64) *simulatedHost {
	return &simulatedHost{now: time.Unix(int64(seed), 0), random: rand.New(rand.NewPCG(seed, seed))}
}

// A sampleCall holds the arguments and session state of one call to Sample.
type sampleCall struct {
	ops, done        int64 // operations in this sample, and in earlier samples of this session
	session, layout  int
	otherSideRunning bool
}

// A costModel returns the timed duration of a sample in nanoseconds.
type costModel func(sampleCall) (float64, error)

func newConstantCost(perOp time.Duration) costModel {
	return func(c sampleCall) (float64, error) { return float64(perOp) * float64(c.ops), nil }
}

type fakeSuite struct {
	*simulatedHost
	names        []string
	costModels   map[string]costModel
	setup        time.Duration // untimed, in every sample
	period       int64
	source       string
	sessionCount int
	layout       int
}

func (h *simulatedHost) newSuite(s costModel) *fakeSuite {
	return (&fakeSuite{simulatedHost: h}).addCase("Work", s)
}

func (s *fakeSuite) addCase(name string, run costModel) *fakeSuite {
	if s.costModels == nil {
		s.costModels = map[string]costModel{}
	}
	s.names, s.costModels[name] = append(s.names, name), run
	return s
}

func (s *fakeSuite) Cases(context.Context, time.Duration) (cases []bench.Case, _ error) {
	for _, name := range s.names {
		s.now = s.now.Add(s.setup)
		cases = append(cases, bench.Case{Name: name, Scalable: true, Source: s.source})
	}
	return cases, nil
}

func (s *fakeSuite) Shuffle(_ context.Context, seed int) error { s.layout = seed; return nil }
func (s *fakeSuite) Close() error                              { return nil }

func (s *fakeSuite) Open(context.Context) (bench.Session, error) {
	s.sessionCount++
	s.openCount++
	s.maxOpenCount = max(s.maxOpenCount, s.openCount)
	return &fakeSession{fakeSuite: s, number: s.sessionCount, done: map[string]int64{}}, nil
}

type fakeSession struct {
	*fakeSuite
	number int
	done   map[string]int64
}

func (s *fakeSession) Close() error { s.openCount--; return nil }

func (s *fakeSession) Sample(_ context.Context, name string, ops int64) (bench.Sample, error) {
	duration, err := s.costModels[name](sampleCall{ops, s.done[name], s.number, s.layout, s.openCount > 1})
	s.done[name] += ops
	duration *= math.Exp(0.02 * s.random.NormFloat64())
	if s.slowdown != nil {
		duration *= s.slowdown(s.now)
	}
	stalled := duration * s.stallFraction
	duration += stalled
	s.now = s.now.Add(s.setup + time.Duration(duration) + 50*time.Microsecond)
	timed := bench.Measurement{Unit: bench.Nanoseconds, Total: duration, Ops: float64(ops), Stalled: stalled}
	return bench.Sample{Measurements: []bench.Measurement{timed}, Period: s.period}, err
}

func (h *simulatedHost) newOptions() bench.Options {
	opts := bench.DefaultOptions()
	opts.Clock = func() time.Time { return h.now }
	return opts
}

func (h *simulatedHost) compareSuites(t *testing.T, base, head bench.Suite, adjust ...func(*bench.Options)) *bench.Comparison {
	t.Helper()
	opts := h.newOptions()
	for _, f := range adjust {
		f(&opts)
	}
	c, err := bench.Compare(t.Context(), []bench.Pair{{Name: "suite", Base: base, Head: head}}, opts)
	if err != nil {
		t.Fatal(err)
	}
	if h.openCount != 0 || h.maxOpenCount > 2 {
		t.Errorf("%d sessions were left open, and %d were open at once", h.openCount, h.maxOpenCount)
	}
	return c
}

func assertRow(t *testing.T, row bench.Row, expected verdict.Verdict, change float64) {
	t.Helper()
	if row.Change == nil {
		t.Fatalf("%s is %s with no change: %s", row.Name, row.Verdict, row.Reason)
	}
	if row.Verdict != expected || math.Abs(*row.Change-change) > 0.03+0.1*math.Abs(change) {
		t.Errorf("%s is %s at %+.3f [%+.3f, %+.3f], expected %s near %+.3f", row.Name, row.Verdict, *row.Change, *row.Low, *row.High, expected, change)
	}
}
