package suites

import (
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/workspace"
)

// A Request is the input of [Factory.CreateSuites]: one spec on one side.
type Request struct {
	Spec Spec
	// Environment has the directory and variables with which the suites must run.
	Environment *workspace.Environment
	Workspace   *workspace.Workspace
	Guard       *isolation.Guard
	Settings
	// AddNote adds a sentence to the report, unless it is there already.
	AddNote func(sentence string)
}

// Settings holds what applies to all specs of a run.
type Settings struct {
	Mode
	// Sampling has the filter and the rules.
	Sampling bench.Options
	// HasFixedIterations is set if the user chose Sampling.Iterations.
	HasFixedIterations bool
	// Scenarios names the selected scenarios. If it is nil, all are selected.
	Scenarios []string

	// ModelRunner makes the calls to a model provider. It is nil unless some factory is a [CostEstimator].
	ModelRunner *live.Runner
	IsPaid      bool
	// ToolLatency, if not nil, replaces the latency of every tool of a workload.
	ToolLatency *time.Duration
	// SavedExecutable is the fathom executable of a saved baseline, or "" if there is none that runs on this machine.
	SavedExecutable string
}

// A Mode distinguishes the pipeline's entry points.
type Mode struct {
	// HasBase is set if head will be compared with a commit or a saved baseline.
	HasBase bool
	// MeasuresFathom is set if fathom's own executor and agent loop are measured as subjects, as in fathom bench.
	MeasuresFathom bool
}

// IsAgainstCommit reports whether base is a commit, and not a saved baseline.
func (m Mode) IsAgainstCommit() bool { return m.HasBase && !m.MeasuresFathom }

// A Suite is something to measure on one side.
type Suite struct {
	// Name identifies the suite in reports, and matches it with the other side's.
	Name string
	// Benchmarks produces the samples. It may implement the optional interfaces of this package. It is nil if ResultFile is set.
	Benchmarks bench.Suite
	// ResultFile holds results that were read instead of sampled.
	ResultFile *ResultFile
	// IsProfilable is set if a regressed benchmark can be run again, at no cost, with a profiler.
	IsProfilable bool
	// Unpairable, on either side, is why base must not be sampled. Its text completes "base ...".
	Unpairable error
}

// getCaseFilter returns the filter for the case names of the suite r.Spec.Name, or nil.
func (r Request) getCaseFilter() func(name string) bool {
	if r.Sampling.Filter == nil {
		return nil
	}
	return func(name string) bool { return r.Sampling.Filter(r.Spec.Name, name) }
}

// redirectPaths returns text with its paths into the working tree redirected to the side's copy.
func (r Request) redirectPaths(text string) string {
	return r.Guard.Redirector.RedirectPaths(r.Environment.Side, text)
}
