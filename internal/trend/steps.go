package trend

import (
	"math"
	"slices"

	"github.com/org/fathom-bench/bench"
)

// prefixSums gives the mean and the squared error of any segment of costs in constant time.
type prefixSums struct{ sums, squares []float64 }

func newPrefixSums(costs []float64) prefixSums {
	prefix := prefixSums{make([]float64, len(costs)+1), make([]float64, len(costs)+1)}
	for i, cost := range costs {
		cost -= costs[0] // centering reduces rounding error
		prefix.sums[i+1], prefix.squares[i+1] = prefix.sums[i]+cost, prefix.squares[i]+cost*cost
	}
	return prefix
}

func (prefix prefixSums) computeMean(from, to int) float64 {
	return (prefix.sums[to] - prefix.sums[from]) / float64(to-from)
}

func (prefix prefixSums) computeSquaredError(from, to int) float64 {
	sum := prefix.sums[to] - prefix.sums[from]
	return prefix.squares[to] - prefix.squares[from] - sum*sum/float64(to-from)
}

// DetectSteps returns the change points, oldest first. It finds the partition into constant segments that
// minimizes the squared error plus s.penalty for each segment.
func (s Series) DetectSteps() (steps []bench.Step) {
	n, minSegmentLength := len(s.costs), 3
	if s.isNoiseless {
		minSegmentLength = 1
	}
	prefix := newPrefixSums(s.costs)
	if n < 2*minSegmentLength || prefix.computeSquaredError(0, n) < s.penalty {
		return nil
	}
	best, start := make([]float64, n+1), make([]int, n+1)
	for to := 1; to <= n; to++ {
		best[to] = math.Inf(1)
		for from := 0; from <= to-minSegmentLength; from++ {
			if total := best[from] + prefix.computeSquaredError(from, to) + s.penalty; total < best[to] {
				best[to], start[to] = total, from
			}
		}
	}
	for to := n; start[to] > 0; to = start[to] {
		index := start[to]
		before, after := computeMedian(s.values[start[index]:index]), computeMedian(s.values[index:to])
		if math.Abs(after-before) >= minStepSize*math.Abs(before) && after != before {
			steps = append(steps, s.newStep(index, before, after))
		}
	}
	slices.Reverse(steps)
	return steps
}
