package statistics

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
)

// Samples are one metric's values in two separate runs, at least one of each.
type Samples struct {
	Base, Head []float64
	Scale      Scale
}

// driftPriorWeight is the number of metrics at which the observed drift has the same weight as the assumed drift.
const driftPriorWeight = 8

// EstimateChangesJointly estimates the change of each of metrics, for two runs that have no history for
// [EstimateDrift]. It estimates the drift from the runs themselves.
//
// For a single metric, the drift is assumed to equal the deviation of its samples. With many metrics, most are
// unaffected by any one change, so the dispersion of their changes measures the drift. A shift that all share
// counts as drift only up to twice the median standard error.
func EstimateChangesJointly(metrics []Samples) []ChangeEstimate {
	estimates := make([]ChangeEstimate, len(metrics))
	var changes, stderrs, sorted []float64
	for i, m := range metrics {
		if slices.Min(m.Base) <= 0 || slices.Min(m.Head) <= 0 {
			estimates[i] = EstimateUnpairedChange(m.Base, m.Head, m.Scale, priorDrift)
			continue
		}
		e := ChangeEstimate{floor: m.Scale.Floor, degreesOfFreedom: math.Inf(1)}
		var base, head float64
		sorted = append(sorted[:0], m.Base...)
		e.Base, base = estimateMedian(sorted)
		sorted = append(sorted[:0], m.Head...)
		e.Head, head = estimateMedian(sorted)
		e.center, e.stderr, e.reference = e.computeDifference(e.Base, e.Head, m.Scale), math.Hypot(base, head), e.Base
		if n := min(len(m.Base), len(m.Head)); n == 1 { // assume that a single sample has the other side's variance
			e.stderr *= math.Sqrt(float64(len(m.Base) + len(m.Head)))
		}
		estimates[i], changes, stderrs = e, append(changes, e.center), append(stderrs, e.stderr)
	}
	// Median fails only for empty input, and the results are then unused.
	medianStderr, _ := stats.Median(stderrs)
	shift, _ := stats.Median(changes)
	// A small standard error implies a stable machine, so it caps the observed drift.
	observedDrift := math.Hypot(min(estimateRobustDeviation(changes), max(priorDrift, 4*medianStderr)), min(math.Abs(shift), 2*medianStderr))
	observedWeight := float64(len(changes)-1) / float64(len(changes)-1+driftPriorWeight)
	for i, m := range metrics {
		e := &estimates[i]
		if e.isAdditive {
			continue
		}
		// The variance of a few samples is often too small, so medianStderr is a lower bound for each metric.
		samplingError := max(e.stderr, medianStderr)
		priorVariance := samplingError * samplingError * float64(min(len(m.Base), len(m.Head))) / 2
		driftVariance := observedWeight*max(0, observedDrift*observedDrift-medianStderr*medianStderr) + (1-observedWeight)*priorVariance
		e.stderr = math.Sqrt(samplingError*samplingError + driftVariance + minRoundDeviation*minRoundDeviation)
	}
	return estimates
}

// estimateMedian sorts values, which must be positive, and returns their median and its relative standard error.
// The standard error uses values that are winsorized by 20% at each end.
func estimateMedian(values []float64) (median, stderr float64) {
	slices.Sort(values)
	n := len(values)
	median, trimCount := (values[(n-1)/2]+values[n/2])/2, n/5
	if n < 2 {
		return median, 0
	}
	var sum, squares float64
	for _, value := range values {
		x := math.Log(min(max(value, values[trimCount]), values[n-1-trimCount]) / median)
		sum, squares = sum+x, squares+x*x
	}
	trimmedCount := float64(n - 2*trimCount)
	return median, math.Sqrt(max(0, squares-sum*sum/float64(n)) / (trimmedCount * (trimmedCount - 1)))
}

// estimateRobustDeviation sorts values and estimates their standard deviation from the shortest interval that
// contains half of them, so that the other half may be outliers.
func estimateRobustDeviation(values []float64) float64 {
	if len(values) < 3 {
		return 0
	}
	slices.Sort(values)
	half, minWidth := (len(values)-1)/2, math.Inf(1)
	for i := half; i < len(values); i++ {
		minWidth = min(minWidth, values[i]-values[i-half])
	}
	const normalDeviationsPerHalf = 1.349
	return minWidth / normalDeviationsPerHalf
}
