package bench_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// A processSuite has one case, each sample of which is a run of its own.
type processSuite struct {
	*simulatedHost
	bench.Case
	duration time.Duration
	runCount int
	// injectFault, if set, may make a run void or fail. run counts from 1.
	injectFault func(run int) (void string, err error)
}

func (s *processSuite) Cases(context.Context, time.Duration) ([]bench.Case, error) {
	s.Name = "Run"
	return []bench.Case{s.Case}, nil
}
func (s *processSuite) Open(context.Context) (bench.Session, error) { return s, nil }
func (s *processSuite) Close() error                                { return nil }

func (s *processSuite) Sample(context.Context, string, int64) (got bench.Sample, err error) {
	duration := float64(s.duration) * (1 + 0.02*s.random.NormFloat64())
	s.now = s.now.Add(time.Duration(duration))
	got.Measurements = []bench.Measurement{{Unit: bench.Nanoseconds, Total: duration, Ops: 1}}
	if s.runCount++; s.injectFault != nil {
		got.Void, err = s.injectFault(s.runCount)
	}
	return got, err
}

func (h *simulatedHost) newExactSuite(duration time.Duration) *processSuite {
	return &processSuite{simulatedHost: h, Exact: true, duration: duration}
}

func TestExactCaseRunsWarmupPlusIterations(t *testing.T) {
	h := newSimulatedHost(1)
	base, head := h.newExactSuite(time.Second), h.newExactSuite(1300*time.Millisecond)
	assertRow(t, h.compareSuites(t, base, head).Rows[0], verdict.Regressed, 0.3)
	if base.runCount != 12 || head.runCount != 12 {
		t.Errorf("%d and %d runs, expected 2 + 10", base.runCount, head.runCount)
	}
}

func TestVoidSamplesAreReportedAndExcluded(t *testing.T) {
	for name, test := range map[string]struct {
		upset         func(int) (string, error)
		samples       int
		note, failure string
	}{
		"one void": {func(run int) (string, error) { return map[int]string{5: "skipped a call"}[run], nil }, 9, "1 of 10 runs were left out", ""},
		"all void": {func(int) (string, error) { return "skipped a call", nil }, 0, "", "none of its 10 runs counted: skipped a call"},
		"halted": {func(run int) (string, error) {
			return "", map[int]error{6: fmt.Errorf("%w at the ceiling", bench.ErrHalted)}[run]
		}, 3, "", "stopped at the ceiling"},
	} {
		h := newSimulatedHost(1)
		suite := h.newExactSuite(time.Second)
		suite.injectFault = test.upset
		r, err := bench.Measure(t.Context(), []bench.Named{{Name: "suite", Suite: suite}}, h.newOptions())
		if err != nil {
			t.Fatal(err)
		}
		samples, failure := 0, ""
		for _, result := range r.Results {
			samples += len(result.Samples)
		}
		for _, f := range r.Failures {
			failure += f.Reason
		}
		if samples != test.samples || failure != test.failure || !strings.Contains(strings.Join(r.Notes, ""), test.note) {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestThirtySecondHarnessGetsVerdictWithinBudget(t *testing.T) {
	for duration, expected := range map[time.Duration]verdict.Verdict{30 * time.Second: verdict.Unchanged, 39 * time.Second: verdict.Regressed} {
		h := newSimulatedHost(1)
		fresh := bench.Case{Fresh: true}
		c := h.compareSuites(t, &processSuite{simulatedHost: h, Case: fresh, duration: 30 * time.Second}, &processSuite{simulatedHost: h, Case: fresh, duration: duration})
		assertRow(t, c.Rows[0], expected, duration.Seconds()/30-1)
	}
}

func TestInterruptedMeasureReturnsExactSamples(t *testing.T) {
	h := newSimulatedHost(1)
	ctx, interrupt := context.WithCancelCause(t.Context())
	cause := errors.New("interrupted")
	suite := h.newExactSuite(time.Second)
	suite.injectFault = func(run int) (string, error) {
		if run < 6 {
			return "", nil
		}
		interrupt(cause)
		return "", errors.New("killed")
	}
	r, err := bench.Measure(ctx, []bench.Named{{Name: "paid", Suite: suite}, {Name: "free", Suite: h.newSuite(newConstantCost(time.Microsecond))}}, h.newOptions())
	if !errors.Is(err, cause) || len(r.Results) != 1 || len(r.Results[0].Samples) != 3 || len(r.Failures) != 1 || r.Failures[0].Reason != "stopped: interrupted" {
		t.Errorf("got %+v, %v", r, err)
	}
}
