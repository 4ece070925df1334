package bench

import (
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
)

// A Comparison is the result of [Evaluate]: a verdict for each metric, and an overall outcome. Functions that
// change its verdicts return a copy.
type Comparison struct {
	Schema  int     `json:"schema"`
	Verdict Outcome `json:"verdict"`
	// Base and Head are commits, where the sides have them.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Baseline is the name of the saved baseline that was used as base, if any.
	Baseline string `json:"baseline,omitempty"`
	// Tolerance is the fraction by which cost may grow: 0.1 for 10%.
	Tolerance float64 `json:"tolerance"`
	// Confidence is the probability that an interval contains the true change: 0.95.
	Confidence float64 `json:"confidence"`
	// Resolution is the smallest change in time that this run could detect. It is nil if no time was compared.
	Resolution *Resolution `json:"resolution,omitempty"`
	Host       host.Record `json:"host"`
	// Rows holds the metrics of one case together, in the order of the suites.
	Rows []Row `json:"rows"`
	// Runner describes the machine, not the change. It never affects Verdict.
	Runner *Runner `json:"runner,omitempty"`
	// Live is set where a model provider was called.
	Live *Live `json:"live,omitempty"`
	// Shard is set where this is one part of a comparison.
	Shard *ShardRecord `json:"shard,omitempty"`
	// Notes are sentences for the reader, in plain text.
	Notes []string `json:"notes,omitempty"`
	// Reproduce holds shell commands that repeat the comparison.
	Reproduce []string `json:"reproduce,omitempty"`
	Timing    Timing   `json:"timing"`
}

// Outcome is the verdict on a whole comparison.
type Outcome string

// The outcomes, from best to worst.
const (
	Pass    Outcome = "pass"    // everything was compared, and nothing regressed
	Neutral Outcome = "neutral" // a row is inconclusive, removed or broken, or nothing could be compared
	Fail    Outcome = "fail"    // something regressed
	Error   Outcome = "error"   // something could not be measured on head
)

// A Row is the comparison of one metric. If nothing was measured, it represents a case and has no Unit, or a whole
// suite and has no Name either.
type Row struct {
	Suite string `json:"suite"`
	// Variant identifies the matrix job that measured the row, in a report that merges several. Suite ends with its label.
	Variant string `json:"variant,omitempty"`
	Metric
	// Base and Head are values for one operation, nil on a side that has none.
	Base *float64 `json:"base"`
	Head *float64 `json:"head"`
	// Change and its interval are fractions of cost, so positive is worse for
	// rates too. They are nil from a zero base, and where nothing was compared.
	Change  *float64        `json:"change"`
	Low     *float64        `json:"low"`
	High    *float64        `json:"high"`
	Verdict verdict.Verdict `json:"verdict"`
	// Reason is one line of plain text, where the verdict needs one.
	Reason string `json:"reason"`
	// ReasonCode identifies the reason for programs.
	ReasonCode ReasonCode `json:"reason_code,omitempty"`
	// Acceptance is set if Verdict is [verdict.Accepted], except in stored
	// comparisons that predate the field, where Reason holds the same information.
	Acceptance *Acceptance `json:"acceptance,omitempty"`
	Method     Method      `json:"method"`
	// Rounds counts the pairs of sessions behind a paired row.
	Rounds int `json:"rounds,omitempty"`
	// Output is the end of what failing code printed.
	Output string `json:"output,omitempty"`
	// Tolerance is set where a rule gave this row its own.
	Tolerance *float64 `json:"tolerance,omitempty"`
	// BaseSamples and HeadSamples hold one value from each session.
	BaseSamples []float64 `json:"base_samples,omitempty"`
	HeadSamples []float64 `json:"head_samples,omitempty"`
	// Cause describes why the row regressed, where it was profiled.
	Cause *Cause `json:"cause,omitempty"`
	// Trend is the metric's history on the target branch, if known.
	Trend *Trend `json:"trend,omitempty"`
}

// Key returns the row's identity.
func (r Row) Key() Key { return Key{r.Suite, r.Name, r.Unit} }

// An Acceptance records a maintainer's decision to allow a regression or the removal of a benchmark.
type Acceptance struct {
	// By is the maintainer's login.
	By string `json:"by"`
	// Reason is the maintainer's justification, in plain text.
	Reason string `json:"reason"`
}

// Method specifies how a row's two sides were obtained.
type Method string

// The methods.
const (
	Paired Method = "paired" // both ran here, in alternation
	Stored Method = "stored" // base's numbers come from an earlier run
	// Threshold compares one value from each side with the tolerance, without a model of noise.
	Threshold Method = "threshold"
)

// Resolution holds the median and the maximum half-width of the confidence intervals on time, as fractions.
type Resolution struct {
	Median float64 `json:"median"`
	Worst  float64 `json:"worst"`
}

// Runner holds the built-in scenarios, which are the same code on both sides
// of a change and so can only describe the machine.
type Runner struct {
	Results []Result `json:"results"`
	// BaselineCPU and Relative compare this machine with the one that measured
	// the baseline, if there is one: 1.2 means that times here are 20% longer.
	BaselineCPU string  `json:"baseline_cpu,omitempty"`
	Relative    float64 `json:"relative,omitempty"`
}
