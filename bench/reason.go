package bench

import (
	"cmp"
	"errors"
	"os/exec"
	"strings"

	"github.com/org/fathom-bench/bench/verdict"
)

// A ReasonCode identifies the cause of a verdict or a failure. Programs branch on it;
// the Reason beside it is text for people and may be reworded.
// It is empty where a verdict needs no explanation, and in results stored before the field existed.
type ReasonCode string

// Why a benchmark or a suite could not be measured.
const (
	ReasonRunFailed       ReasonCode = "run_failed"        // any failure without a more specific code
	ReasonBuildFailed     ReasonCode = "build_failed"      // the code did not compile
	ReasonProgramNotFound ReasonCode = "program_not_found" // the command does not exist
	ReasonTimeout         ReasonCode = "timeout"           // a sample exceeded [Options.Timeout]
	ReasonHalted          ReasonCode = "halted"            // see [ErrHalted]
	ReasonSkipped         ReasonCode = "skipped"           // see [ErrSkipped]
	ReasonBudgetExhausted ReasonCode = "budget_exhausted"  // [Options.Budget] ended before there were enough samples
	ReasonTruncatedOutput ReasonCode = "truncated_output"  // see [Termination]
	ReasonInvalidFile     ReasonCode = "invalid_file"      // see [FileResults.Err]
	ReasonShardMissing    ReasonCode = "shard_missing"     // a shard reported no result
	ReasonShardMismatch   ReasonCode = "shard_mismatch"    // the shards disagree on the commits or on the division of cases
)

// Why a row is inconclusive.
const (
	ReasonNoise            ReasonCode = "noise"              // the confidence interval is too wide for a verdict
	ReasonBaseUnavailable  ReasonCode = "base_unavailable"   // base has no measurements of the suite
	ReasonBaseFailed       ReasonCode = "base_failed"        // base has the benchmark and could not measure it
	ReasonNoPairedRound    ReasonCode = "no_paired_round"    // no round has a value from both sides
	ReasonBenchmarkEdited  ReasonCode = "benchmark_edited"   // the cost grew, but [Case.Source] differs
	ReasonDifferentHost    ReasonCode = "different_host"     // the metric depends on the machine, and the machines differ
	ReasonAncestorBaseline ReasonCode = "ancestor_baseline"  // see [StoredResults.IsAncestor]
	ReasonIsolationFault   ReasonCode = "isolation_fault"    // see [IsolationFault]
	ReasonVoidSamples      ReasonCode = "void_samples"       // head has more void samples than base; see [Sample.Void]
	ReasonLimitWithinNoise ReasonCode = "limit_within_noise" // head's mean exceeds a limit, but not significantly
	ReasonPending          ReasonCode = "pending"            // see [Evidence.Pending]
)

// Why a row is removed.
const (
	ReasonMissing      ReasonCode = "missing"      // head does not have or does not run it
	ReasonIntermittent ReasonCode = "intermittent" // only some runs of head reported it
)

// ReasonLimitExceeded marks a row that regressed by [Rule.Max] or [Rule.Min], whatever its change.
const ReasonLimitExceeded ReasonCode = "limit_exceeded"

// A Failure is a case, or with an empty Name a suite, that could not be measured.
type Failure struct {
	Suite      string     `json:"suite"`
	Name       string     `json:"name"`
	Reason     string     `json:"reason"`
	ReasonCode ReasonCode `json:"reason_code,omitempty"`
	// Output is the end of what the failing code printed.
	Output string `json:"output,omitempty"`
}

// A RunError is a failure of measured code, with what it printed.
type RunError struct {
	// Reason is one line, such as "panicked" or "did not build".
	Reason string
	// ReasonCode may be empty, which [NewFailure] reads as [ReasonRunFailed].
	ReasonCode ReasonCode
	Output     string
}

func (e *RunError) Error() string {
	if e.Output == "" {
		return e.Reason
	}
	return e.Reason + "\n" + e.Output
}

// NewFailure describes err as a failure of the named case. Unless err wraps a
// [RunError], its first line becomes Reason and the remaining lines Output.
func NewFailure(suite, name string, err error) Failure {
	f := Failure{Suite: suite, Name: name}
	if runErr, ok := errors.AsType[*RunError](err); ok {
		f.Reason, f.ReasonCode, f.Output = runErr.Reason, runErr.ReasonCode, runErr.Output
	} else {
		f.Reason, f.Output, _ = strings.Cut(err.Error(), "\n")
	}
	f.ReasonCode = cmp.Or(f.ReasonCode, classifyError(err))
	return f
}

// commandNotFoundStatus is the exit status of a POSIX shell that cannot find a command.
const commandNotFoundStatus = 127

func classifyError(err error) ReasonCode {
	_, isTimeout := errors.AsType[timedOut](err)
	exitErr, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, ErrHalted):
		return ReasonHalted
	case errors.Is(err, ErrSkipped):
		return ReasonSkipped
	case errors.Is(err, exec.ErrNotFound), hasExited && exitErr.ExitCode() == commandNotFoundStatus:
		return ReasonProgramNotFound
	case isTimeout:
		return ReasonTimeout
	}
	return ReasonRunFailed
}

// newSkip is [NewFailure] for an entry that is listed as skipped, so its Reason omits that word.
func newSkip(suite, name string, err error) Failure {
	f := NewFailure(suite, name, err)
	f.Reason = strings.TrimPrefix(f.Reason, ErrSkipped.Error()+": ")
	return f
}

// Row returns f in the form of a row, for display. The rows of a comparison come from [Evaluate].
func (f Failure) Row(v verdict.Verdict, method Method) Row {
	return Row{Suite: f.Suite, Name: f.Name, Verdict: v, Reason: f.Reason, ReasonCode: f.ReasonCode, Output: f.Output, Method: method}
}

// withDefaultCode returns f with code as its ReasonCode, unless it has one.
func (f Failure) withDefaultCode(code ReasonCode) Failure {
	f.ReasonCode = cmp.Or(f.ReasonCode, code)
	return f
}

func (r *Row) setVerdict(v verdict.Verdict, code ReasonCode, reason string) {
	r.Verdict, r.ReasonCode, r.Reason = v, code, reason
}
