// Package bench measures code and compares two versions of it, called base and head.
//
// Anything that can be sampled is a [Suite]. [Measure] samples one version. [CollectSamples] samples two in
// alternation, so that host noise affects both equally. [Evaluate] turns those samples, and any other [Evidence],
// into a [Comparison]; it is the only source of verdicts. [Compare] calls both.
package bench

import (
	"context"
	"errors"
	"time"

	"github.com/org/fathom-bench/internal/statistics"
)

// A Suite is one version of some code, ready to be measured.
// Its methods are called from one goroutine at a time.
type Suite interface {
	// Cases lists what can be sampled, in the order that is cheapest to run. Checking whether one case works may take
	// up to timeout.
	Cases(ctx context.Context, timeout time.Duration) ([]Case, error)
	// Open returns a Session whose samples are independent of earlier sessions. A suite that runs subprocesses must
	// start a new process for each Session.
	Open(ctx context.Context) (Session, error)
	// Close removes whatever the suite built or wrote.
	Close() error
}

// A Session is an open suite. It must use no CPU between calls, because the other side is being timed then. The
// sampler closes it after any error.
type Session interface {
	// Sample runs the case called name and verifies its result. A scalable case runs ops operations; for any other
	// case ops is 1.
	Sample(ctx context.Context, name string, ops int64) (Sample, error)
	Close() error
}

// A Finisher is a [Session] whose cases have a final step that can fail or report measurements.
type Finisher interface {
	// Finish ends the case sampled last. It returns the measurements that
	// exist only for the case as a whole.
	Finish(ctx context.Context) ([]Measurement, error)
}

// A Shuffler is a [Suite] whose speed depends on the layout of its code in memory.
type Shuffler interface {
	// Shuffle makes later sessions use the code layout that is derived from seed.
	Shuffle(ctx context.Context, seed int) error
}

// A Case is one benchmark of a suite.
type Case struct {
	// Name is empty for a case that represents the whole suite. Such a case names its own measurements, and
	// [Options.Filter] does not apply to it.
	Name string
	// Scalable indicates that the sampler chooses how many operations a sample holds.
	// The first measurement of each sample is then their time.
	Scalable bool
	// Exact is for expensive samples. Each side then takes exactly [Options.Warmup] plus [Options.Iterations] samples,
	// each in its own session.
	Exact bool
	// Fresh indicates that every sample starts a process of its own, so that one
	// warm-up serves all sessions and one long sample can be a round.
	Fresh bool
	// Warmup is how many samples a new session needs to become steady, if known.
	// Both sides discard the larger number.
	Warmup int
	// Shortest is the minimum duration of a sample of a scalable case, or 0.
	Shortest time.Duration
	// Source is a hash of the benchmark's own code, as opposed to the code it measures. If it differs between the
	// sides, a cost increase is inconclusive.
	Source string
	// Startup is the time that a new session needs to reach the case, if known. A session that needs far longer is
	// assumed to be blocked by the other side.
	Startup time.Duration
	// Termination is that of the output that listed the case, if a harness did.
	Termination Termination
	// Err is set when the case is known to fail, or wraps [ErrSkipped].
	Err error
}

// ErrSkipped marks a case that does not apply to this side. It does not count as a failure.
var ErrSkipped = errors.New("skipped")

// ErrHalted marks a sample that was refused, for example at a cost ceiling. The case retains its earlier samples
// and is not retried, and the outcome is [Error].
var ErrHalted = errors.New("stopped")

// A Sample is what one call to [Session.Sample] observed.
type Sample struct {
	Measurements []Measurement
	// Period is the number of operations after which a large cost recurs, such as a garbage collection, or 0. The
	// sampler then makes each sample span at least one period.
	Period int64
	// Void, if set, is why this sample of an exact case is invalid, such as a model that skipped a call. Void samples
	// are reported and excluded; a case with only void samples fails.
	Void string
	// Termination is that of the output that the measurements were read from, if any.
	Termination Termination
	// Intermittent lists metrics that only some runs of the case have reported so far.
	Intermittent []Metric
}

// A Measurement is a total over some operations. Its value is Total / Ops.
type Measurement struct {
	Metric
	Total float64
	Ops   float64
	// Stalled is the time in nanoseconds that the call spent waiting for a free CPU, if known. The sampler estimates
	// how much of it is included in Total.
	Stalled float64
	// StalledWithin is set if all of Stalled is included in Total.
	StalledWithin bool
	// Stray is the maximum part of Total that may be runtime overhead. It is subtracted from a sample that exceeds the
	// median.
	Stray float64

	surelyStalled float64
}

// A Metric describes a measured quantity. Name and Unit identify it within a suite.
type Metric struct {
	// Name defaults to the name of the case.
	Name   string    `json:"name"`
	Unit   string    `json:"unit"`
	Better Direction `json:"better"`
	Kind   Kind      `json:"kind"`
	// AnyHost marks a noisy metric that does not depend on the machine, such as a model's tokens.
	AnyHost bool `json:"any_host,omitempty"`
	// Floor is the smallest absolute difference that counts as a change.
	Floor float64 `json:"floor,omitempty"`
	// Mode marks one way of running some work, named "WORK/MODE".
	// Reports derive speed-ups from the modes of one work.
	Mode Mode `json:"mode,omitempty"`
	// Framework names the agent loop that ran a workload. Reports set the
	// frameworks of one suite side by side, matching names after "FRAMEWORK/".
	Framework string `json:"framework,omitempty"`
}

func (m Metric) getScale() statistics.Scale {
	return statistics.Scale{IsHigherBetter: m.Better == Higher, IsCount: m.Kind == Count, Floor: m.Floor}
}

// Nanoseconds is the unit of every time.
const Nanoseconds = "ns"

// Direction specifies which way a metric improves.
type Direction string

// The directions. The zero value is read as Lower.
const (
	Lower  Direction = "lower"
	Higher Direction = "higher"
)

// Kind determines which test applies to a metric.
type Kind string

// The kinds. The zero value is read as Noisy.
const (
	Noisy Kind = "noisy" // depends on the host, like time
	Count Kind = "count" // comparable on any host, like allocations
	Info  Kind = "info"  // reported without a test
)

// Mode is a way of running a batch of work.
type Mode string

// The modes of a speed-up table.
const (
	Sequential Mode = "sequential" // one call after another; the reference
	Concurrent Mode = "concurrent" // overlapping, on one core
	Parallel   Mode = "parallel"   // overlapping, on all cores
	Limit      Mode = "limit"      // not a time: the speed-up this host's cores allow
)
