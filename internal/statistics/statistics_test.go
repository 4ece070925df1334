package statistics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

func repeatRound(base, head float64) []statistics.Round {
	return slices.Repeat([]statistics.Round{{Base: base, Head: head}}, 6)
}

func generateRounds(random *rand.Rand, n int, change, deviation float64) (rounds []statistics.Round) {
	for range n {
		hostFactor := math.Exp(random.NormFloat64() / 2)
		rounds = append(rounds, statistics.Round{Base: hostFactor, Head: hostFactor * (1 + change) * math.Exp(deviation*random.NormFloat64())})
	}
	return rounds
}

func TestClassifyInterimWithConstantValues(t *testing.T) {
	allocs, bytes := statistics.Scale{IsCount: true, Floor: 0.5}, statistics.Scale{IsCount: true, Floor: 8}
	for _, c := range []struct {
		name       string
		base, head float64
		scale      statistics.Scale
		expected   verdict.Verdict
	}{
		{"slower", 100, 130, statistics.Scale{}, verdict.Regressed},
		{"a little slower", 100, 104, statistics.Scale{}, verdict.Unchanged},
		{"faster", 130, 100, statistics.Scale{}, verdict.Improved},
		{"a rate falls", 100, 50, statistics.Scale{IsHigherBetter: true}, verdict.Regressed},
		{"a rate rises", 50, 100, statistics.Scale{IsHigherBetter: true}, verdict.Improved},
		{"a rate falls to nothing", 50, 0, statistics.Scale{IsHigherBetter: true}, verdict.Regressed},
		{"zero stays", 0, 0, allocs, verdict.Unchanged},
		{"zero to one", 0, 1, allocs, verdict.Regressed},
		{"one to zero", 1, 0, allocs, verdict.Improved},
		{"exactly the tolerance", 10, 11, allocs, verdict.Unchanged},
		{"just over it", 100, 111, allocs, verdict.Regressed},
		{"under half an allocation", 1, 1.4, allocs, verdict.Unchanged},
		{"under 8 bytes", 0, 7, bytes, verdict.Unchanged},
		{"8 bytes, less a stray one", 0.003, 8.001, bytes, verdict.Regressed},
		{"fewer calls in flight", 8, 1, statistics.Scale{IsCount: true, IsHigherBetter: true, Floor: 0.5}, verdict.Regressed},
	} {
		if got := statistics.EstimatePairedChange(repeatRound(c.base, c.head), c.scale).ClassifyInterim(0.1, statistics.FamilywiseAlpha); got != c.expected {
			t.Errorf("%s: got %s, expected %s", c.name, got, c.expected)
		}
	}
}

func TestChangeIsAFractionOfCost(t *testing.T) {
	if change, _, _, _ := statistics.EstimatePairedChange(repeatRound(100, 50), statistics.Scale{IsHigherBetter: true}).GetRelativeChange(); math.Abs(change-1) > 1e-9 {
		t.Errorf("half the rate is a change of %v, expected 1", change)
	}
	if _, _, _, ok := statistics.EstimatePairedChange(repeatRound(0, 1), statistics.Scale{IsCount: true}).GetRelativeChange(); ok {
		t.Error("a zero base has a percentage")
	}
}

func TestOneRoundGivesNoIntervalOrVerdict(t *testing.T) {
	e := statistics.EstimatePairedChange([]statistics.Round{{Base: 1, Head: 9}}, statistics.Scale{})
	if _, _, _, ok := e.GetRelativeChange(); ok || e.ClassifyFinal(0.1, 0.5) != verdict.Inconclusive || e.RulesOutChange(100) {
		t.Error("one round gave an interval or a verdict")
	}
}

func TestOneOutlierRoundIsTrimmed(t *testing.T) {
	rounds := generateRounds(rand.New(rand.NewPCG(1, 1)), 12, 0, 0.01)
	rounds[3].Head *= 5
	if e := statistics.EstimatePairedChange(rounds, statistics.Scale{}); !e.RulesOutChange(0.1) {
		t.Errorf("not cleared: %+v", e)
	}
}

// runSequentialTest classifies rounds as for a candidate: at each interim analysis, and then at the end.
func runSequentialTest(rounds []statistics.Round) verdict.Verdict {
	for n := range rounds {
		if !statistics.IsInterimAnalysisRound(n) {
			continue
		}
		if v := statistics.EstimatePairedChange(rounds[:n], statistics.Scale{}).ClassifyInterim(0.1, statistics.FamilywiseAlpha); v != verdict.Inconclusive {
			return v
		}
	}
	return statistics.EstimatePairedChange(rounds, statistics.Scale{}).ClassifyFinal(0.1, statistics.FamilywiseAlpha)
}

func TestInterimAnalysesKeepFalsePositiveRate(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	const trialCount = 600
	for _, deviation := range []float64{0.03, 0.1, 0.3} {
		falsePositiveCount := 0
		for range trialCount {
			if runSequentialTest(generateRounds(random, 40, 0.048, deviation)) == verdict.Regressed {
				falsePositiveCount++
			}
		}
		if falsePositiveCount > trialCount*statistics.FamilywiseAlpha {
			t.Errorf("spread %v: half the tolerance was reported as regressed %d times in %d", deviation, falsePositiveCount, trialCount)
		}
	}
	detectedCount := 0
	for range 100 {
		if runSequentialTest(generateRounds(random, 40, 0.15, 0.08)) == verdict.Regressed {
			detectedCount++
		}
	}
	if detectedCount < 95 {
		t.Errorf("+15%% was detected %d times in 100", detectedCount)
	}
}

func TestInterimAnalysisRoundsMatchAlphaDivision(t *testing.T) {
	var analysisRounds []int
	for n := range 200 {
		if statistics.IsInterimAnalysisRound(n) {
			analysisRounds = append(analysisRounds, n)
		}
	}
	if expected := []int{4, 6, 8, 12, 16, 24, 32, 48}; !slices.Equal(analysisRounds, expected) {
		t.Errorf("interim analyses are at %v, but alpha is split over %v", analysisRounds, expected)
	}
}

func TestSeparateRunsAllowForDrift(t *testing.T) {
	base, head := []float64{100, 100.1, 99.9}, []float64{120, 120.1, 119.9}
	classifyWithHistory := func(history []float64) verdict.Verdict {
		return statistics.EstimateUnpairedChange(base, head, statistics.Scale{}, statistics.EstimateDrift(history)).ClassifyFinal(0.1, statistics.FamilywiseAlpha)
	}
	if got := classifyWithHistory(nil); got != verdict.Inconclusive {
		t.Errorf("with no history, +20%% is %s", got)
	}
	steady := slices.Concat(slices.Repeat([]float64{50, 50.5}, 10), slices.Repeat([]float64{100, 101}, 10))
	if got := classifyWithHistory(steady); got != verdict.Regressed {
		t.Errorf("with a steady history, and one real change in it, +20%% is %s", got)
	}
	if got := classifyWithHistory(slices.Repeat([]float64{100, 125}, 20)); got != verdict.Inconclusive {
		t.Errorf("with a noisy history, +20%% is %s", got)
	}
}

func Example() {
	// The host's speed varies twofold between rounds, and cancels within each.
	rounds := []statistics.Round{{Base: 100, Head: 131}, {Base: 200, Head: 258}, {Base: 150, Head: 196}, {Base: 110, Head: 142}}
	estimate := statistics.EstimatePairedChange(rounds, statistics.Scale{})
	change, _, _, _ := estimate.GetRelativeChange()
	fmt.Printf("%+.0f%% %s\n", 100*change, estimate.ClassifyFinal(0.10, statistics.FamilywiseAlpha))
	// Output: +30% regressed
}
