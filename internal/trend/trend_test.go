package trend_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/trend"
)

func generateSeries(seed, n int, noise float64, level func(i int) float64) []float64 {
	random := rand.New(rand.NewPCG(uint64(seed), 7))
	values := make([]float64, n)
	for i := range values {
		values[i] = 1000 * level(i) * (1 + noise*random.NormFloat64())
	}
	return values
}

func getConstantLevel(int) float64 { return 1 }

func newStepLevel(index int, size float64) func(int) float64 {
	return func(i int) float64 { return 1 + size*float64(min(1, max(0, i-index+1))) }
}

func newRampLevel(index int) func(int) float64 {
	return func(i int) float64 { return math.Pow(1.02, float64(max(0, i-index+1))) }
}

func Example() {
	allocations := []float64{12, 12, 12, 12, 15, 15}
	for _, step := range trend.New(allocations, bench.Lower).DetectSteps() {
		fmt.Printf("%+.0f%% from point %d\n", 100*step.Change, step.At)
	}
	// Output: +25% from point 4
}

func TestStepAndItsRevertAreDetected(t *testing.T) {
	values := generateSeries(1, 120, 0.02, func(i int) float64 { return newStepLevel(40, 0.3)(i) / newStepLevel(48, 0.3)(i) })
	steps := trend.New(values, bench.Lower).DetectSteps()
	if len(steps) != 2 || steps[0].At != 40 || steps[1].At != 48 || math.Abs(steps[0].Change-0.3) > 0.05 || steps[1].Change > -0.2 {
		t.Errorf("got %+v", steps)
	}
}

func TestRateDecreaseIsCostIncrease(t *testing.T) {
	steps := trend.New(generateSeries(2, 40, 0.01, newStepLevel(20, -0.5)), bench.Higher).DetectSteps()
	if len(steps) != 1 || math.Abs(steps[0].Change-1) > 0.05 || steps[0].To > steps[0].From {
		t.Errorf("got %+v", steps)
	}
}

func TestOutliersAreNotSteps(t *testing.T) {
	values := generateSeries(3, 60, 0.03, getConstantLevel)
	for _, i := range []int{0, 20, 21, 59} {
		values[i] *= 3
	}
	if s := trend.New(values, bench.Lower); s.DetectSteps() != nil || s.DetectCreep(0.1) != nil {
		t.Errorf("got %+v and %+v", s.DetectSteps(), s.DetectCreep(0.1))
	}
}

func TestShortAndZeroSeriesAreHandled(t *testing.T) {
	for _, values := range [][]float64{nil, {5}, {5, 9}, {0, 0, 0, 0, 0, 0, 0}} {
		if s := trend.New(values, bench.Lower); s.DetectSteps() != nil || s.DetectCreep(0.1) != nil {
			t.Errorf("%v: got %+v and %+v", values, s.DetectSteps(), s.DetectCreep(0.1))
		}
	}
	if got := trend.New([]float64{0, 0, 0, 0, 1}, bench.Lower).DetectSteps(); !slices.Equal(got, []bench.Step{{At: 4, To: 1}}) {
		t.Errorf("got %+v", got)
	}
}

func TestTenSmallIncreasesAreCreepAndOneLargeIsNot(t *testing.T) {
	for _, before := range []int{1, 100} {
		creep := trend.New(generateSeries(4, before+10, 0.01, newRampLevel(before)), bench.Lower).DetectCreep(0.1)
		if creep == nil || math.Abs(creep.Change-0.22) > 0.04 || math.Abs(float64(creep.At-before)) > 1 {
			t.Errorf("after %d level points: got %+v", before, creep)
		}
	}
	if creep := trend.New(generateSeries(4, 60, 0.01, newStepLevel(54, 0.22)), bench.Lower).DetectCreep(0.1); creep != nil {
		t.Errorf("a step: got %+v", creep)
	}
	if creep := trend.New(generateSeries(4, 60, 0.01, newRampLevel(50)), bench.Higher).DetectCreep(0.1); creep != nil {
		t.Errorf("a rising rate: got %+v", creep)
	}
}

func TestNoStepIsReportedWithinCreep(t *testing.T) {
	values := generateSeries(5, 70, 0.02, func(i int) float64 { return newStepLevel(20, 0.3)(i) * newRampLevel(60)(i) })
	if steps, creep := trend.New(values, bench.Lower).DetectChanges(0.1); creep == nil || len(steps) != 1 || steps[0].At != 20 {
		t.Errorf("got %+v and %+v", steps, creep)
	}
}

func TestCreepDetectionSeparatesRampFromSmallStep(t *testing.T) {
	var detectedCount, falsePositiveCount int
	for seed := range 200 {
		if trend.New(generateSeries(seed, 100, 0.05, newRampLevel(90)), bench.Lower).DetectCreep(0.1) != nil {
			detectedCount++
		}
		if trend.New(generateSeries(seed, 100, 0.05, newStepLevel(99-seed%30, 0.05)), bench.Lower).DetectCreep(0.1) != nil {
			falsePositiveCount++
		}
	}
	if detectedCount < 170 || falsePositiveCount > 4 {
		t.Errorf("of 200 series, %d ramps were detected and %d steps were reported as creep", detectedCount, falsePositiveCount)
	}
}

// BenchmarkErrorRates reports the detection and false-positive rates for seeded series of 200 points with 5%
// noise.
func BenchmarkErrorRates(b *testing.B) {
	count := map[string]float64{}
	countEvent := func(name string, happened bool) {
		if count[name] += 0; happened {
			count[name]++
		}
	}
	seed := 0
	for b.Loop() {
		seed++
		newSeries := func(level func(int) float64) trend.Series {
			return trend.New(generateSeries(seed, 200, 0.05, level), bench.Lower)
		}
		index := 10 + seed%181
		steps, _ := newSeries(newStepLevel(index, 0.1)).DetectChanges(0.1)
		countEvent("%located", slices.ContainsFunc(steps, func(s bench.Step) bool { return s.At >= index-2 && s.At <= index+2 }))
		countEvent("%false-step", newSeries(getConstantLevel).DetectSteps() != nil)
		countEvent("%creep-seen", newSeries(newRampLevel(190)).DetectCreep(0.1) != nil)
		countEvent("%false-creep", newSeries(getConstantLevel).DetectCreep(0.1) != nil)
		recent := 199 - seed%30
		countEvent("%creep-from-8%-step", newSeries(newStepLevel(recent, 0.08)).DetectCreep(0.1) != nil)
		countEvent("%creep-from-22%-step", newSeries(newStepLevel(recent, 0.22)).DetectCreep(0.1) != nil)
	}
	for name, n := range count {
		b.ReportMetric(100*n/float64(seed), name)
	}
}
