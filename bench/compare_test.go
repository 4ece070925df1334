package bench_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

const us = time.Microsecond

func scaleCost(s costModel, factor func(sampleCall) float64) costModel {
	return func(c sampleCall) (float64, error) {
		duration, err := s(c)
		return duration * factor(c), err
	}
}

// newPeriodicPauseCost adds pause to each nth operation, counted over the session or, if withinSlice, within each
// sample.
func newPeriodicPauseCost(n int64, pause time.Duration, withinSlice bool) costModel {
	return func(c sampleCall) (float64, error) {
		if withinSlice {
			c.done = 0
		}
		return float64(100*us)*float64(c.ops) + float64(pause)*float64((c.done+c.ops)/n-c.done/n), nil
	}
}

func newTimedSetupCost(setup, perOp time.Duration) costModel {
	return func(c sampleCall) (float64, error) { return float64(setup) + float64(perOp)*float64(c.ops), nil }
}

func TestCompareClassifiesChanges(t *testing.T) {
	baseCost := newConstantCost(100 * us)
	for _, c := range []struct {
		name       string
		base, head costModel
		expected   verdict.Verdict
		change     float64
	}{
		{"nothing changed", baseCost, baseCost, verdict.Unchanged, 0},
		{"5% passes", baseCost, newConstantCost(105 * us), verdict.Unchanged, 0.05},
		{"15% is detected", baseCost, newConstantCost(115 * us), verdict.Regressed, 0.15},
		{"an improvement is confirmed", baseCost, newConstantCost(80 * us), verdict.Improved, -0.2},
		{"nanoseconds", newConstantCost(20), newConstantCost(26), verdict.Regressed, 0.3},
		{"slow operations", newConstantCost(time.Second), newConstantCost(1300 * time.Millisecond), verdict.Regressed, 0.3},
		{"one operation in 400 turns slow", baseCost, newPeriodicPauseCost(400, 20*time.Millisecond, false), verdict.Regressed, 0.5},
		{"the 400th input turns slow", baseCost, newPeriodicPauseCost(400, 20*time.Millisecond, true), verdict.Regressed, 0.45},
		{"a rare cost is spread out", newPeriodicPauseCost(500, 25*time.Millisecond, true), newConstantCost(150 * us), verdict.Unchanged, 0.01},
		{"timed set-up does not hide a regression", newTimedSetupCost(5*time.Millisecond, 100), newTimedSetupCost(5*time.Millisecond, 130), verdict.Regressed, 0.3},
		{"timed set-up is not the operation's cost", newTimedSetupCost(50*us, 100), newTimedSetupCost(2*time.Millisecond, 100), verdict.Unchanged, 0.02},
		{"one slow layout", baseCost, scaleCost(baseCost, func(c sampleCall) float64 { return map[bool]float64{true: 1.3, false: 1}[c.layout == 0] }), verdict.Unchanged, 0},
		{"one slow process", baseCost, scaleCost(baseCost, func(c sampleCall) float64 { return map[bool]float64{true: 3, false: 1}[c.session == 3] }), verdict.Unchanged, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newSimulatedHost(1)
			assertRow(t, h.compareSuites(t, h.newSuite(c.base), h.newSuite(c.head)).Rows[0], c.expected, c.change)
		})
	}
}

func TestHostDriftAndBurstsCauseNoRegression(t *testing.T) {
	for seed := range uint64(30) {
		h := newSimulatedHost(seed)
		start := h.now
		h.slowdown = func(now time.Time) float64 {
			elapsed := now.Sub(start).Seconds()
			return (1 + elapsed/2) * (2 + math.Copysign(1, math.Sin(elapsed*40)))
		}
		if c := h.compareSuites(t, h.newSuite(newConstantCost(10*us)), h.newSuite(newConstantCost(10*us))); c.Verdict == bench.Fail {
			t.Errorf("seed %d: regressed at %+.2f", seed, *c.Rows[0].Change)
		}
	}
}

func TestRareSlowOperationIsDetectedUnderLoad(t *testing.T) {
	h := newSimulatedHost(1)
	h.stallFraction = 1
	assertRow(t, h.compareSuites(t, h.newSuite(newConstantCost(100*us)), h.newSuite(newPeriodicPauseCost(400, 10*time.Millisecond, false))).Rows[0], verdict.Regressed, 0.25)
}

func TestSamplingOrderCausesNoBias(t *testing.T) {
	h, calls := newSimulatedHost(1), 0
	warmer := scaleCost(newConstantCost(10*us), func(c sampleCall) float64 {
		if !c.otherSideRunning {
			return 1
		}
		calls++
		return 1 + 0.3*float64(calls%2)
	})
	assertRow(t, h.compareSuites(t, h.newSuite(warmer), h.newSuite(warmer)).Rows[0], verdict.Unchanged, 0)
}

func TestRoundsSpanCostPeriod(t *testing.T) {
	h := newSimulatedHost(1)
	base, head := h.newSuite(newConstantCost(100*us)), h.newSuite(newPeriodicPauseCost(3000, 150*time.Millisecond, false))
	head.period = 3000
	assertRow(t, h.compareSuites(t, base, head).Rows[0], verdict.Regressed, 0.5)
}

func TestSamplingEffortIsBounded(t *testing.T) {
	for _, c := range []struct {
		name              string
		base, head, setup time.Duration
		maxDuration       time.Duration
	}{
		{"unchanged and fast", us, us, 0, 480 * time.Millisecond},
		{"unchanged at 1 ms", time.Millisecond, time.Millisecond, 0, 1200 * time.Millisecond},
		{"unchanged at 100 ms", 100 * time.Millisecond, 100 * time.Millisecond, 0, 6 * time.Second},
		{"at the tolerance", 100 * us, 110 * us, 0, 21 * time.Second},
		{"a million times slower", 100, 100 * time.Millisecond, 0, 10 * time.Second},
		{"set-up in every slice", 100, 100, 2 * time.Second, time.Minute},
		{"set-up in every slice, at the tolerance", 100, 110, 2 * time.Second, time.Minute},
	} {
		h := newSimulatedHost(1)
		base, head := h.newSuite(newConstantCost(c.base)), h.newSuite(newConstantCost(c.head))
		base.setup, head.setup = c.setup, c.setup
		if duration := h.compareSuites(t, base, head).Timing.Measure; duration > c.maxDuration {
			t.Errorf("%s: took %v of simulated time, expected at most %v", c.name, duration, c.maxDuration)
		}
	}
}

func TestSlowSetupStillGetsAVerdict(t *testing.T) {
	h := newSimulatedHost(1)
	base, head := h.newSuite(newConstantCost(100)), h.newSuite(newConstantCost(130))
	base.setup, head.setup = 2*time.Second, 2*time.Second
	c := h.compareSuites(t, base, head)
	assertRow(t, c.Rows[0], verdict.Regressed, 0.3)
	if c.Timing.Measure > time.Minute {
		t.Errorf("took %v of simulated time", c.Timing.Measure)
	}
}

func TestTimedSetupAfterSlowStartIsUnchanged(t *testing.T) {
	h := newSimulatedHost(1)
	head := h.newSuite(func(c sampleCall) (float64, error) {
		if c.session == 1 { // the calibration session
			return 20e6 * float64(c.ops), nil
		}
		return 200e3 + 25*float64(c.ops), nil
	})
	if row := h.compareSuites(t, h.newSuite(newConstantCost(25)), head).Rows[0]; row.Verdict != verdict.Unchanged {
		t.Errorf("got %s at %+.2f", row.Verdict, *row.Change)
	}
}

func TestSidesWithPortConflictRunSequentially(t *testing.T) {
	listening := func(s costModel) costModel {
		return func(c sampleCall) (float64, error) {
			if c.otherSideRunning {
				return 0, errors.New("address already in use")
			}
			return s(c)
		}
	}
	h := newSimulatedHost(1)
	c := h.compareSuites(t, h.newSuite(listening(newConstantCost(10*us))).addCase("Other", newConstantCost(us)), h.newSuite(listening(newConstantCost(13*us))).addCase("Other", newConstantCost(us)))
	assertRow(t, c.Rows[0], verdict.Regressed, 0.3)
	assertRow(t, c.Rows[1], verdict.Unchanged, 0)
}

func TestFailuresNeverPass(t *testing.T) {
	failing := func(from int) costModel {
		return func(c sampleCall) (float64, error) {
			if c.session >= from {
				return 0, &bench.RunError{Reason: "panicked", Output: "stack"}
			}
			return newConstantCost(us)(c)
		}
	}
	notANumber := func(sampleCall) (float64, error) { return math.NaN(), nil }
	for _, c := range []struct {
		name       string
		base, head costModel
		expected   verdict.Verdict
		outcome    bench.Outcome
	}{
		{"head", newConstantCost(us), failing(1), verdict.Failed, bench.Error},
		{"head, late", newConstantCost(us), failing(4), verdict.Failed, bench.Error},
		{"head's numbers", newConstantCost(us), notANumber, verdict.Failed, bench.Error},
		{"both", failing(1), failing(1), verdict.Broken, bench.Neutral},
		{"both, late", failing(3), failing(3), verdict.Broken, bench.Neutral},
		{"base, late", failing(3), newConstantCost(2 * us), verdict.Inconclusive, bench.Neutral},
		{"base", failing(1), newConstantCost(us), verdict.Inconclusive, bench.Neutral},
	} {
		h := newSimulatedHost(1)
		got := h.compareSuites(t, h.newSuite(c.base), h.newSuite(c.head))
		if got.Rows[0].Verdict != c.expected || got.Verdict != c.outcome {
			t.Errorf("a failure of %s is %s and %s, expected %s and %s", c.name, got.Rows[0].Verdict, got.Verdict, c.expected, c.outcome)
		}
	}
}

func TestEditedBenchmarkIsInconclusive(t *testing.T) {
	h := newSimulatedHost(1)
	base, head := h.newSuite(newConstantCost(10*us)), h.newSuite(newConstantCost(20*us))
	head.source = "edited"
	assertRow(t, h.compareSuites(t, base, head).Rows[0], verdict.Inconclusive, 1)
}

func newHundredCaseSuite(h *simulatedHost, slow int) *fakeSuite {
	s := &fakeSuite{simulatedHost: h}
	for i := range 100 {
		s.addCase(fmt.Sprint(i), newConstantCost(map[bool]time.Duration{true: 15 * us, false: 10 * us}[i == slow]))
	}
	return s
}

func TestCompareConfirmsRegressionWithSmallBudget(t *testing.T) {
	h := newSimulatedHost(1)
	c := h.compareSuites(t, newHundredCaseSuite(h, -1), newHundredCaseSuite(h, 90), func(o *bench.Options) { o.Budget = 12 * time.Second })
	assertRow(t, c.Rows[90], verdict.Regressed, 0.5)
	if len(c.Notes) != 1 || !strings.Contains(c.Notes[0], "Try a budget of 2m") || c.Timing.Measure > 13*time.Second {
		t.Errorf("took %v, with notes %q", c.Timing.Measure, c.Notes)
	}
}

func TestUnsampledCaseIsAnError(t *testing.T) {
	h := newSimulatedHost(1)
	c := h.compareSuites(t, newHundredCaseSuite(h, -1), newHundredCaseSuite(h, -1), func(o *bench.Options) { o.Budget = time.Second })
	if c.Verdict != bench.Error || c.Rows[99].Verdict != verdict.Unmeasured || c.Rows[0].Head == nil {
		t.Errorf("got %s, with a first row %s and a last row %s", c.Verdict, c.Rows[0].Verdict, c.Rows[99].Verdict)
	}
}

func TestCancellingIsAnErrorAndClosesSessions(t *testing.T) {
	h := newSimulatedHost(1)
	ctx, cancel := context.WithCancel(t.Context())
	head := h.newSuite(func(c sampleCall) (float64, error) {
		if c.session == 3 {
			cancel()
		}
		return 1e6, ctx.Err()
	})
	_, err := bench.Compare(ctx, []bench.Pair{{Base: h.newSuite(newConstantCost(us)), Head: head}}, h.newOptions())
	if !errors.Is(err, context.Canceled) || h.openCount != 0 {
		t.Errorf("got %v with %d sessions open", err, h.openCount)
	}
}

func TestAsymmetricCPUWaitDoesNotMaskRegression(t *testing.T) {
	h := newSimulatedHost(1)
	base := h.newSuite(func(c sampleCall) (float64, error) {
		if h.stallFraction = 0; c.ops < 5000 { // short samples include an unreported CPU wait
			return 1300 * float64(c.ops), nil
		}
		return 1000 * float64(c.ops), nil
	})
	head := h.newSuite(func(c sampleCall) (float64, error) {
		h.stallFraction = 0.6
		return 1300 * float64(c.ops), nil
	})
	assertRow(t, h.compareSuites(t, base, head).Rows[0], verdict.Regressed, 0.3)
}

// BenchmarkOwnShare times the sampler and the statistics alone, on a simulated host.
func BenchmarkOwnShare(b *testing.B) {
	for _, cases := range []int{300, 3000} {
		b.Run(fmt.Sprint(cases, "-benchmarks"), func(b *testing.B) {
			for b.Loop() {
				h := newSimulatedHost(1)
				base, head := h.newSuite(newConstantCost(time.Microsecond)), h.newSuite(newConstantCost(1300*time.Nanosecond))
				for i := range cases - 1 {
					base.addCase(fmt.Sprint("Same", i), newConstantCost(time.Microsecond))
					head.addCase(fmt.Sprint("Same", i), newConstantCost(time.Microsecond))
				}
				opts := h.newOptions()
				opts.Budget = time.Hour
				c, err := bench.Compare(b.Context(), []bench.Pair{{Name: "suite", Base: base, Head: head}}, opts)
				if err != nil || c.Rows[0].Verdict != verdict.Regressed || c.Rows[cases-1].Verdict != verdict.Unchanged {
					b.Fatalf("got %+v, %v", c.Rows[0], err)
				}
			}
		})
	}
}
