package statistics

import (
	"math"

	"github.com/montanaflynn/stats"
)

// priorDrift is the drift that is assumed of shared machines, and priorPairCount its weight in observed pairs of
// runs.
const (
	priorDrift     = 0.10
	priorPairCount = 2
)

// EstimateDrift estimates the standard deviation of the log ratio between two runs of the same code. history holds
// one metric's values in successive runs. The estimate uses the median, so real changes among them have little
// effect.
func EstimateDrift(history []float64) float64 {
	var steps []float64
	for i := 1; i < len(history); i++ {
		if history[i] > 0 && history[i-1] > 0 {
			steps = append(steps, math.Abs(math.Log(history[i]/history[i-1])))
		}
	}
	medianStep, err := stats.Median(steps)
	if err != nil {
		return priorDrift
	}
	const normalDeviationsPerMedian = 1.4826
	observed, n := medianStep*normalDeviationsPerMedian, float64(len(steps))
	return math.Sqrt((n*observed*observed + priorPairCount*priorDrift*priorDrift) / (n + priorPairCount))
}
