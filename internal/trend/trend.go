// Package trend detects persistent changes in a noisy series of costs: steps (change points) and creep (a gradual
// increase).
//
// It is pure. It estimates the noise from the differences between consecutive points, which a few steps do not
// affect, and clamps isolated outliers.
package trend

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"

	"github.com/org/fathom-bench/bench"
)

const (
	// minNoise is the lower bound on a series' relative standard deviation, and minStepSize the smallest relative step
	// that is reported.
	minNoise    = 0.003
	minStepSize = 0.02
	// penaltyVariances is the reduction in squared error, in variances, that a change must achieve: four standard
	// deviations.
	penaltyVariances = 16
	// Creep is fitted to the last minCreepLength to maxCreepLength points, relative to the creepReferenceLength points
	// before them.
	minCreepLength, maxCreepLength = 4, 30
	creepReferenceLength           = 20
	// Creep must exceed the tolerance by creepStandardErrors standard errors.
	creepStandardErrors = 1.5
	// Two fits count as equal if their squared errors differ by less than tieMargin times the penalty.
	tieMargin = 0.15
)

// A Series holds the values of one metric from comparable machines, oldest first.
type Series struct {
	values []float64
	// costs are the logarithms of values, larger where worse, with outliers clamped.
	costs []float64
	// penalty is the reduction in squared error that a change must achieve.
	penalty        float64
	isNoiseless    bool
	isHigherBetter bool
}

// New prepares values for analysis.
func New(values []float64, better bench.Direction) Series {
	s := Series{values: values, costs: make([]float64, len(values)), isHigherBetter: better == bench.Higher}
	if len(values) < 2 {
		return s
	}
	// Zero has no logarithm, so a series that contains it is shifted by offset.
	offset := 0.0
	if minValue := slices.Min(values); minValue <= 0 {
		offset = max((slices.Max(values)-minValue)/100, math.SmallestNonzeroFloat32) - minValue
	}
	for i, value := range values {
		if s.costs[i] = math.Log(value + offset); s.isHigherBetter {
			s.costs[i] = -s.costs[i]
		}
	}
	noise := estimateNoise(s.costs)
	s.isNoiseless = noise == 0
	noise = max(noise, minNoise)
	// The noise estimate of a short series is uncertain, so its penalty is larger.
	s.penalty = penaltyVariances * noise * noise * (1 + 20/float64(len(values)))
	if !s.isNoiseless {
		s.costs = clampOutliers(s.costs, 3*noise)
	}
	return s
}

func computeMedian(values []float64) float64 {
	m, _ := stats.Median(values) // never empty
	return m
}

// estimateNoise estimates the standard deviation of one point.
func estimateNoise(costs []float64) float64 {
	differences := make([]float64, len(costs)-1)
	for i := range differences {
		differences[i] = math.Abs(costs[i+1] - costs[i])
	}
	const outlierMedians = 5 // over three deviations
	outlierThreshold := outlierMedians * computeMedian(differences)
	var squares, n float64
	for _, difference := range differences {
		if difference <= outlierThreshold {
			squares, n = squares+difference*difference, n+1
		}
	}
	return math.Sqrt(squares / n / 2)
}

// clampOutliers limits each cost to within maxDistance of the median of the five points around it.
func clampOutliers(costs []float64, maxDistance float64) []float64 {
	clamped := make([]float64, len(costs))
	for i, cost := range costs {
		from := max(0, min(i-2, len(costs)-5))
		localMedian := computeMedian(costs[from:min(from+5, len(costs))])
		clamped[i] = max(localMedian-maxDistance, min(cost, localMedian+maxDistance))
	}
	return clamped
}

// DetectChanges returns the steps and the creep. In a noisy series creep also fits as steps, which would attribute
// it to a few commits, so steps within the creep are omitted.
func (s Series) DetectChanges(tolerance float64) (steps []bench.Step, creep *bench.Step) {
	steps, creep = s.DetectSteps(), s.DetectCreep(tolerance)
	if creep != nil && !s.isNoiseless {
		steps = slices.DeleteFunc(steps, func(step bench.Step) bool { return step.At >= creep.At })
	}
	return steps, creep
}

// newStep describes a change between the values from and to that begins at the point index.
func (s Series) newStep(index int, from, to float64) bench.Step {
	step := bench.Step{At: index, From: from, To: to}
	if s.isHigherBetter {
		from, to = to, from
	}
	if from > 0 {
		step.Change = to/from - 1
	}
	return step
}
