package main

import (
	"fmt"

	"gonum.org/v1/gonum/stat/distuv"
)

// A rate is the number of successes in a number of trials.
type rate struct{ successCount, trialCount int }

func (r *rate) addTrial(isSuccess bool) {
	r.trialCount++
	if isSuccess {
		r.successCount++
	}
}

// computeInterval returns the 95% Clopper-Pearson interval.
func (r rate) computeInterval() (low, high float64) {
	successes, failures := float64(r.successCount), float64(r.trialCount-r.successCount)
	low, high = 0, 1
	if successes > 0 {
		low = distuv.Beta{Alpha: successes, Beta: failures + 1}.Quantile(0.025)
	}
	if failures > 0 {
		high = distuv.Beta{Alpha: successes + 1, Beta: failures}.Quantile(0.975)
	}
	return low, high
}

func (r rate) String() string {
	if r.trialCount == 0 {
		return "–"
	}
	low, high := r.computeInterval()
	return fmt.Sprintf("%d of %d (%.1f–%.1f%%)", r.successCount, r.trialCount, 100*low, 100*high)
}
