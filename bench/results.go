package bench

import (
	"cmp"
	"time"

	"github.com/org/fathom-bench/bench/host"
)

// Schema is the version of the JSON form of [Results] and [Comparison].
const Schema = 1

// Results are the measurements of one version of the code.
type Results struct {
	Schema int         `json:"schema"`
	Commit string      `json:"commit,omitempty"`
	Host   host.Record `json:"host"`
	// Results holds the metrics of one case together, in the order of the suites.
	Results  []Result  `json:"results"`
	Failures []Failure `json:"failures,omitempty"`
	// Skipped lists the cases that do not apply, with their reasons.
	Skipped []Failure `json:"skipped,omitempty"`
	// Live is set where a model provider was called.
	Live *Live `json:"live,omitempty"`
	// Shard is set where these are one part of the results.
	Shard *ShardRecord `json:"shard,omitempty"`
	// Notes are sentences for the reader, in plain text.
	Notes  []string `json:"notes,omitempty"`
	Timing Timing   `json:"timing"`
}

// A Result is one metric's value for one operation.
type Result struct {
	Suite string `json:"suite"`
	Metric
	// Value is the median of Samples.
	Value float64 `json:"value"`
	// P95 is their 95th percentile by nearest rank, and Spread their standard
	// deviation as a fraction of their mean. Both are set for a [Case.Exact].
	P95    *float64 `json:"p95,omitempty"`
	Spread *float64 `json:"spread,omitempty"`
	// Samples holds one value from each session.
	Samples []float64 `json:"samples"`
	// Source is the [Case.Source] of the benchmark.
	Source string `json:"source,omitempty"`
	// Case names the [Case] that reported the metric, if that has another name.
	Case string `json:"case,omitempty"`
	// Termination is that of the harness output that the result was read from, if any.
	Termination Termination `json:"termination,omitempty"`
	// Intermittent is set if only some runs of the harness reported the metric.
	Intermittent bool `json:"intermittent,omitempty"`
	// VoidCount is the number of samples that were left out; see [Sample.Void].
	VoidCount int `json:"void_count,omitempty"`
}

// CaseName returns the name by which a filter, a rule or a shard selects r.
func (r Result) CaseName() string { return cmp.Or(r.Case, r.Name) }

// Timing holds the duration of each phase of a run.
type Timing struct {
	// Prepare covers checking out, set-up and the first build of each side.
	Prepare time.Duration `json:"prepare_ns"`
	// Measure covers everything after that, builds of other layouts included.
	Measure time.Duration `json:"measure_ns"`
}

// Key identifies a metric across runs.
type Key struct{ Suite, Name, Unit string }

// Key returns the result's identity.
func (r Result) Key() Key { return Key{r.Suite, r.Name, r.Unit} }
