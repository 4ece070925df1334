// Package statistics estimates the change in cost between two sides and classifies it.
//
// It is pure: it uses no clock, no I/O and no randomness.
//
// The unit of observation is the round, one pair of new processes. Samples from one process share
// its heap and code layout and are correlated, so the caller sums them into one value for each round.
//
// The estimates describe total cost. A change that makes one operation in
// hundreds very slow moves the sum, which users pay, and not the median.
package statistics

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Confidence is the probability that a reported interval contains the true change.
const Confidence = 0.95

// reportedTail is the probability in each tail of a reported interval. It is less than (1-Confidence)/2 to
// compensate for sampling that stops when the interval is narrow.
const reportedTail = 0.02

// minRoundDeviation is a standard deviation of the log ratio that is added to the observed one, because the sample
// variance of a few rounds is often too small.
const minRoundDeviation = 0.01

// A Round holds the cost of one operation on each side, from one pair of processes.
type Round struct{ Base, Head float64 }

// A Scale describes how the values of a metric are compared.
type Scale struct {
	// IsHigherBetter is set where a larger value is better, as for a rate.
	IsHigherBetter bool
	// IsCount is set where repeats may agree exactly, as for allocations.
	IsCount bool
	// Floor is the smallest absolute difference that counts as a change.
	Floor float64
}

// A ChangeEstimate is a change in cost with its standard error.
type ChangeEstimate struct {
	// Base and Head are one operation's typical value on each side.
	Base, Head float64

	// The change is center ± stderr: a log ratio or, if isAdditive, a difference.
	center, stderr, degreesOfFreedom float64
	isAdditive                       bool
	reference, floor                 float64 // the denominator of a relative change, and Scale.Floor
}

// EstimatePairedChange estimates the change from rounds, which must not be empty. With only one round, the
// interval is unbounded.
func EstimatePairedChange(rounds []Round, scale Scale) ChangeEstimate {
	base, head := make([]float64, len(rounds)), make([]float64, len(rounds))
	for i, round := range rounds {
		base[i], head[i] = round.Base, round.Head
	}
	base, head = scale.roundCounts(base), scale.roundCounts(head)
	e := newChangeEstimate(base, head, scale)
	changes := make([]float64, len(rounds))
	for i := range changes {
		changes[i] = e.computeDifference(base[i], head[i], scale)
	}
	e.center, e.stderr, e.degreesOfFreedom = computeTrimmedMean(changes)
	if !scale.IsCount && !e.isAdditive {
		e.stderr = math.Hypot(e.stderr, minRoundDeviation/math.Sqrt(float64(len(rounds))))
	}
	// Derive Head from Base and the change, so that the three displayed numbers agree.
	switch {
	case e.isAdditive:
	case scale.IsHigherBetter:
		e.Head = e.Base / math.Exp(e.center)
	default:
		e.Head = e.Base * math.Exp(e.center)
	}
	return e
}

// EstimateUnpairedChange estimates the change between two separate runs; base and head must not be empty. drift is
// the standard deviation of the log ratio between two runs of the same code, which the samples within a run cannot
// show.
func EstimateUnpairedChange(base, head []float64, scale Scale, drift float64) ChangeEstimate {
	base, head = scale.roundCounts(base), scale.roundCounts(head)
	e := newChangeEstimate(base, head, scale)
	e.center = e.computeDifference(e.Base, e.Head, scale)
	if e.isAdditive {
		drift *= e.reference
	}
	e.stderr, e.degreesOfFreedom = drift, math.Inf(1)
	for _, side := range [][]float64{base, head} {
		if len(side) < 2 {
			continue
		}
		mean, stderr, degreesOfFreedom := computeTrimmedMean(side)
		if !e.isAdditive {
			stderr /= mean
		}
		if stderr > drift {
			e.degreesOfFreedom = min(e.degreesOfFreedom, degreesOfFreedom)
		}
		e.stderr = math.Hypot(e.stderr, stderr)
	}
	return e
}

func newChangeEstimate(base, head []float64, scale Scale) ChangeEstimate {
	e := ChangeEstimate{floor: scale.Floor}
	e.Base, _ = stats.Median(base) // fails only on no input
	e.Head, _ = stats.Median(head)
	e.isAdditive = scale.IsCount || slices.Min(base) <= 0 || slices.Min(head) <= 0
	e.reference = math.Abs(e.Base)
	if scale.IsHigherBetter {
		e.reference = math.Abs(e.Head)
	}
	return e
}

// computeDifference is positive when head is worse.
func (e ChangeEstimate) computeDifference(base, head float64, scale Scale) float64 {
	if scale.IsHigherBetter {
		base, head = head, base
	}
	if e.isAdditive {
		return head - base
	}
	return math.Log(head / base)
}

// RoundCount rounds value to the decimal precision of s.Floor if s.IsCount, which removes runtime overhead such as
// one allocation among a million operations.
func (s Scale) RoundCount(value float64) float64 {
	if s.Floor <= 0 || !s.IsCount {
		return value
	}
	steps := math.Pow(10, -math.Floor(math.Log10(s.Floor)))
	return math.Round(value*steps) / steps
}

func (s Scale) roundCounts(values []float64) []float64 {
	rounded := make([]float64, len(values))
	for i, value := range values {
		rounded[i] = s.RoundCount(value)
	}
	return rounded
}

// GetRelativeChange returns the change in cost and its confidence interval, as fractions. ok is false for a
// reference value of zero and for a single round.
func (e ChangeEstimate) GetRelativeChange() (change, low, high float64, ok bool) {
	low, high = e.computeBounds(reportedTail)
	switch {
	case e.degreesOfFreedom < 1:
		return 0, 0, 0, false
	case !e.isAdditive:
		return math.Expm1(e.center), math.Expm1(low), math.Expm1(high), high < math.Log(math.MaxFloat64)
	case e.reference == 0:
		return 0, 0, 0, false
	}
	return e.center / e.reference, max(low/e.reference, -1), high / e.reference, true
}

// computeBounds returns one-sided confidence bounds, each of which the true change exceeds with probability tail.
func (e ChangeEstimate) computeBounds(tail float64) (low, high float64) {
	var quantile float64
	switch {
	case e.degreesOfFreedom < 1:
		return math.Inf(-1), math.Inf(1)
	case e.stderr == 0:
	case math.IsInf(e.degreesOfFreedom, 1):
		quantile = -distuv.UnitNormal.Quantile(tail)
	default:
		quantile = -distuv.StudentsT{Sigma: 1, Nu: e.degreesOfFreedom}.Quantile(tail)
	}
	return e.center - quantile*e.stderr, e.center + quantile*e.stderr
}

// computeThresholds converts tolerance to the values of center beyond which head has improved and regressed.
func (e ChangeEstimate) computeThresholds(tolerance float64) (better, worse float64) {
	if !e.isAdditive {
		worse = math.Log1p(max(tolerance, e.floor/e.reference))
		return -worse, worse
	}
	// A change equal to the tolerance is within it, and a difference equal to the floor counts as a change.
	const epsilon = 1e-9
	allowed, floor := e.reference*tolerance*(1+epsilon), e.floor*(1-epsilon)
	return -max(allowed/(1+tolerance), floor), max(allowed, floor)
}

// computeTrimmedMean returns the 10% trimmed mean of values with Tukey and McLaughlin's standard error, so that
// one outlier neither shifts the mean nor widens the interval.
func computeTrimmedMean(values []float64) (mean, stderr, degreesOfFreedom float64) {
	sorted := slices.Sorted(slices.Values(values))
	n := len(sorted)
	trimCount := n / 10
	trimmed := sorted[trimCount : n-trimCount]
	if trimmed[0] == trimmed[len(trimmed)-1] {
		return trimmed[0], 0, float64(len(trimmed) - 1)
	}
	mean, _ = stats.Mean(trimmed)
	for i := range trimCount {
		sorted[i], sorted[n-1-i] = trimmed[0], trimmed[len(trimmed)-1]
	}
	variance, _ := stats.SampleVariance(sorted)
	h := float64(len(trimmed))
	return mean, math.Sqrt(variance * float64(n-1) / (h * (h - 1))), h - 1
}
