package bench

import (
	"errors"
	"fmt"
	"time"
)

// Options control sampling and what counts as a regression. Start from [DefaultOptions].
type Options struct {
	// Tolerance is the fraction by which cost may grow.
	Tolerance float64
	// Iterations is the minimum number of samples on each side.
	Iterations int
	// Warmup is how many samples each session discards first. It stops early
	// once they have taken 50 ms.
	Warmup int
	// Budget bounds the whole run. The round in progress is completed.
	Budget time.Duration
	// Timeout bounds one sample.
	Timeout time.Duration
	// Rules give some metrics their own tolerance, direction or limits.
	Rules Rules
	// Shard selects a part of the cases.
	Shard Shard
	// Shares is the number of comparisons, such as the jobs of a matrix, that divide one false-positive budget
	// equally. It excludes shards, which Shard.Count accounts for.
	Shares int
	// Tests lists the kinds of test that [Evaluate] will run, each of which receives an equal part of
	// the false-positive budget. [CollectSamples] needs it to know when a case has enough rounds.
	// It may be left empty if the evidence is only one of samples, stored results and files.
	Tests TestPlan
	// Filter, if set, selects the cases to sample.
	Filter func(suite, name string) bool
	// Progress, if set, is called between samples, never during one.
	Progress func(Progress)
	// Clock, if set, replaces [time.Now], to replay recorded samples.
	Clock func() time.Time
}

// DefaultOptions returns the settings that the error rates are calibrated for.
func DefaultOptions() Options {
	return Options{Tolerance: 0.10, Iterations: 10, Warmup: 2, Budget: 10 * time.Minute, Timeout: 2 * time.Minute}
}

// validate returns an error with one line for each invalid field.
func (o Options) validate() error {
	var errs []error
	require := func(isValid bool, field, constraint string, value any) {
		if !isValid {
			errs = append(errs, fmt.Errorf("bench: Options.%s must be %s, got %v", field, constraint, value))
		}
	}
	require(o.Tolerance >= 0, "Tolerance", "at least 0", o.Tolerance)
	require(o.Iterations >= 1, "Iterations", "at least 1", o.Iterations)
	require(o.Warmup >= 0, "Warmup", "at least 0", o.Warmup)
	require(o.Budget > 0, "Budget", "positive", o.Budget)
	require(o.Timeout > 0, "Timeout", "positive", o.Timeout)
	require(o.Shard.Count < 2 || (o.Shard.Index >= 1 && o.Shard.Index <= o.Shard.Count), "Shard.Index", fmt.Sprintf("between 1 and %d", o.Shard.Count), o.Shard.Index)
	return errors.Join(errs...)
}

// Progress describes what a run is doing.
type Progress struct {
	// Stage is a word such as "building", "measuring" or "confirming".
	Stage string
	// Detail names a suite or case. It comes from the measured code.
	Detail string
	// Done and Total count steps of this stage. Total may change, and is 0 if unknown.
	Done, Total int
}
