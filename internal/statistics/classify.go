package statistics

import (
	"math/bits"

	"github.com/org/fathom-bench/bench/verdict"
)

// FamilywiseAlpha bounds the probability that a whole comparison fails a change that costs at most half the
// tolerance more. All tests of the comparison divide it among themselves.
const FamilywiseAlpha = 0.01

// Interim analyses take place after 4, 6, 8, 12, 16, 24, 32 and 48 rounds, and the final one by MaxRounds.
const (
	MinRounds            = 4
	MaxRounds            = 64
	interimAnalysisCount = 8
)

// IsInterimAnalysisRound reports whether sampling may stop after roundCount rounds. Each interim analysis
// spends a part of alpha, so there are only interimAnalysisCount.
func IsInterimAnalysisRound(roundCount int) bool {
	if roundCount < MinRounds || roundCount >= MaxRounds {
		return false
	}
	oddFactor := roundCount >> bits.TrailingZeros(uint(roundCount))
	return oddFactor == 1 || oddFactor == 3
}

// RulesOutChange reports whether the interval excludes a regression beyond tolerance, and shows no improvement
// beyond tolerance that more rounds could confirm.
func (e ChangeEstimate) RulesOutChange(tolerance float64) bool {
	low, high := e.computeBounds(reportedTail)
	better, worse := e.computeThresholds(tolerance)
	return high <= worse && e.center >= better && (low >= better || high >= 0)
}

// ExceedsTolerance reports whether the point estimate is beyond tolerance, in either direction.
func (e ChangeEstimate) ExceedsTolerance(tolerance float64) bool {
	better, worse := e.computeThresholds(tolerance)
	return e.center > worse || e.center < better
}

// ExceedsHalfTolerance reports whether the point estimate is a cost increase of more than half of tolerance.
func (e ChangeEstimate) ExceedsHalfTolerance(tolerance float64) bool {
	_, worse := e.computeThresholds(tolerance)
	return e.center > worse/2
}

// ExcludesZero reports whether the confidence interval excludes a change of zero.
func (e ChangeEstimate) ExcludesZero() bool {
	low, high := e.computeBounds(reportedTail)
	return low > 0 || high < 0
}

// ClassifyInterim classifies e at an interim analysis; Inconclusive means that sampling should continue. A change
// requires the confidence interval to be beyond tolerance, and the bound at level alpha/2/interimAnalysisCount to
// be beyond half of it. All interim analyses together spend alpha/2.
func (e ChangeEstimate) ClassifyInterim(tolerance, alpha float64) verdict.Verdict {
	low, high := e.computeBounds(reportedTail)
	lowest, highest := e.computeBounds(alpha / 2 / interimAnalysisCount)
	better, worse := e.computeThresholds(tolerance)
	switch {
	case low > worse && lowest > worse/2:
		return verdict.Regressed
	case high < better && highest < better/2:
		return verdict.Improved
	case e.RulesOutChange(tolerance):
		return verdict.Unchanged
	}
	return verdict.Inconclusive
}

// ClassifyFinal classifies e when no more samples will be taken. A change requires the point estimate to be beyond
// tolerance, and the bound at level alpha/2 to be beyond half of it.
func (e ChangeEstimate) ClassifyFinal(tolerance, alpha float64) verdict.Verdict {
	low, high := e.computeBounds(alpha / 2)
	better, worse := e.computeThresholds(tolerance)
	switch {
	case e.center > worse && low > worse/2:
		return verdict.Regressed
	case e.center < better && high < better/2:
		return verdict.Improved
	}
	return e.ClassifyUnconfirmed(tolerance)
}

// ClassifyUnconfirmed returns Unchanged or Inconclusive. It is for an estimate that cannot establish a change,
// because it comes from one code layout or has selection bias.
func (e ChangeEstimate) ClassifyUnconfirmed(tolerance float64) verdict.Verdict {
	_, high := e.computeBounds(reportedTail)
	if _, worse := e.computeThresholds(tolerance); high <= worse {
		return verdict.Unchanged
	}
	return verdict.Inconclusive
}
