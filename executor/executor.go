// Package executor runs batches of tool calls from a language model.
//
// A batch produces the same results and files as running its calls sequentially. Every tool
// declares what a call reads and writes, and a call waits only for the earlier calls that it
// conflicts with; all other calls run concurrently.
//
// Create tools with [NewTool], register them with [NewRegistry], and run batches with
// [Executor.Run].
package executor

import (
	"context"
	"time"
)

// DefaultConcurrency is the default value of [Options.Concurrency].
const DefaultConcurrency = 64

// A Call is a request to run a tool once.
type Call struct {
	// ID is copied to the result. It need not be unique.
	ID   string
	Name string
	// Arguments is a JSON object. Empty means {}.
	Arguments string
}

// A Result is the outcome of one [Call].
type Result struct {
	ID      string
	Success bool
	// Content is the tool's output, followed by the error message if the call failed.
	Content string
	// Code is empty if Success is true.
	Code Code
	// Parallel reports whether the call was allowed to run concurrently with another call of its
	// batch. It depends on the calls' [Access], never on timing.
	Parallel bool
	// Exclusive reports whether the call declared [Access.Exclusive].
	Exclusive bool
	// Start and End are the tool's execution interval, excluding queueing time. They are equal for
	// a call that never ran.
	Start, End time.Time
}

// A Batch is the record of a completed [Executor.Run]. Results[i] is the result of Calls[i].
type Batch struct {
	Calls   []Call
	Results []Result
	// Start and End are the interval of the whole batch, including scheduling.
	Start, End time.Time
}

// A Recorder receives every non-empty batch, including cancelled ones, before [Executor.Run]
// returns. Concurrent batches call Record concurrently.
//
// Record must not modify or retain the batch's slices. It cannot fail a batch: a recorder reports
// its error when it is closed.
type Recorder interface {
	Record(Batch)
}

// Options configure an [Executor]. The zero value is ready for use.
type Options struct {
	// Concurrency is the maximum number of concurrent calls in one batch. 1 runs them
	// sequentially, and 0 means [DefaultConcurrency].
	Concurrency int
	// Timeout limits the duration of each call, measured from its start. 0 means no timeout.
	Timeout time.Duration
	// Recorder, if set, receives every batch.
	Recorder Recorder
}

// An Executor runs batches. It is safe for concurrent use, but orders calls only within a batch.
// It does not need to be closed.
type Executor struct {
	registry *Registry
	options  Options
}

// New returns an executor for the registry's tools.
func New(registry *Registry, options Options) *Executor {
	if options.Concurrency <= 0 {
		options.Concurrency = DefaultConcurrency
	}
	return &Executor{registry, options}
}

// Run runs calls as one batch and returns one result for each call, in call order. A call's error
// or panic is reported in that call's result.
//
// When ctx is done, calls that have not started fail without running. Run still waits for the
// started calls, so no tool is running after it returns.
func (e *Executor) Run(ctx context.Context, calls []Call) []Result {
	return e.runBatch(ctx, calls, false).Results
}
