package pipeline

import (
	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
)

// The exit codes.
const (
	ExitPass       = 0
	ExitRegression = 1
	ExitError      = 2
)

// GetExitCode returns the exit code for outcome under the failOn policy.
func GetExitCode(outcome bench.Outcome, failOn config.FailOn) int {
	switch {
	case outcome == bench.Error:
		return ExitError
	case outcome == bench.Fail && failOn != config.FailOnNever, outcome == bench.Neutral && failOn == config.FailOnInconclusive:
		return ExitRegression
	}
	return ExitPass
}
