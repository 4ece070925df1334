package trend

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/org/fathom-bench/bench"
)

// DetectCreep returns the increase in cost over the latest points, if it is significantly beyond tolerance and a
// linear ramp fits it better than any single step. Otherwise it returns nil.
func (s Series) DetectCreep(tolerance float64) (creep *bench.Step) {
	n := len(s.costs)
	if n <= minCreepLength {
		return nil
	}
	prefix, best, allowed := newPrefixSums(s.costs), 0.0, math.Log1p(tolerance)
	ramp := make([]float64, 0, maxCreepLength+creepReferenceLength)
	for length := minCreepLength; length <= min(maxCreepLength, n-1); length++ {
		from := max(0, n-length-creepReferenceLength)
		constantError := prefix.computeSquaredError(from, n)
		if constantError < s.penalty {
			continue
		}
		ramp = ramp[:0]
		for i := from; i < n; i++ {
			ramp = append(ramp, max(0, float64(i-(n-1-length))/float64(length)))
		}
		_, rise := stat.LinearRegression(ramp, s.costs[from:], nil, false)
		explained := rise * rise * stat.Variance(ramp, nil) * float64(len(ramp)-1)
		riseError := rise * math.Sqrt(s.penalty/penaltyVariances/explained)
		if explained < s.penalty || rise-creepStandardErrors*riseError <= allowed || explained/constantError <= best {
			continue
		}
		stepError, size := prefix.fitSingleStep(from, n)
		if size > allowed {
			// A single step above the tolerance would usually have failed its pull request, so a tie favors the ramp.
			stepError += tieMargin * s.penalty
		}
		if constantError-explained >= stepError {
			continue
		}
		best = explained / constantError
		before := computeMedian(s.values[from : n-length])
		if s.isHigherBetter {
			rise = -rise
		}
		if before > 0 {
			creep = new(s.newStep(n-length, before, before*math.Exp(rise)))
		}
	}
	return creep
}

// fitSingleStep fits two constant segments to the points [from, to), and returns the minimum squared error and the
// difference between their means.
func (prefix prefixSums) fitSingleStep(from, to int) (minError, size float64) {
	minError = math.Inf(1)
	for index := from + 1; index < to; index++ {
		if squaredError := prefix.computeSquaredError(from, index) + prefix.computeSquaredError(index, to); squaredError < minError {
			minError, size = squaredError, prefix.computeMean(index, to)-prefix.computeMean(from, index)
		}
	}
	return minError, size
}
