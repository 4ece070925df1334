package statistics

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/org/fathom-bench/bench/verdict"
)

// ClassifyAgainstLimit returns Regressed if the mean of samples is beyond limit at significance level alpha,
// Inconclusive if it is beyond limit but not significantly, and otherwise Unchanged. Samples without variance,
// including a single sample, are treated as exact.
func ClassifyAgainstLimit(samples []float64, limit float64, isMinimum bool, alpha float64) verdict.Verdict {
	mean, stderr, degreesOfFreedom := computeTrimmedMean(samples)
	excess := mean - limit
	if isMinimum {
		excess = -excess
	}
	switch {
	case excess <= 0:
		return verdict.Unchanged
	case stderr == 0 || excess > stderr*distuv.StudentsT{Sigma: 1, Nu: degreesOfFreedom}.Quantile(1-alpha):
		return verdict.Regressed
	}
	return verdict.Inconclusive
}
