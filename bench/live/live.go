// Package live benchmarks agent workloads against a model provider, on the built-in agent loop
// and on other frameworks, under a cost ceiling.
//
// Each agent runs in its own process and reaches the provider through the meter, a loopback
// proxy. Times and token counts are recorded by the meter, so every framework is measured in
// the same way and none receives the API key.
//
// # Re-execution
//
// To measure a cold start, the built-in loop runs in a new process of the calling program,
// with the arguments "--fathom-agent-loop FILE". A program that imports this package and is
// started with exactly those arguments runs the workload in FILE during package initialization
// and exits without calling main. Package bench/live/internal/reexec implements this. Other
// arguments are unaffected.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/workload"
)

// A Result holds the metrics of one framework on one workload.
type Result struct {
	Workload, Framework string
	// ColdStart and LoopOverhead are the medians of those metrics.
	ColdStart, LoopOverhead time.Duration
	// Metrics holds every metric, keyed by its name without the framework prefix.
	Metrics map[string]bench.Result
}

// A Report is the outcome of [RunAll].
type Report struct {
	Results []Result
	// Measured holds the results in the form that package report renders, including the cost
	// and the excluded runs.
	Measured *bench.Results
}

// RunAll runs workloads, or the built-in workloads if there are none, on the built-in agent
// loop and on cfg.Harnesses. It fails before any request if the estimated cost exceeds
// cfg.MaxCostUSD. After a partial failure it returns both the error and the other results.
func RunAll(ctx context.Context, cfg Config, workloads ...workload.Workload) (Report, error) {
	if len(workloads) == 0 {
		workloads = workload.All()
	}
	r, err := New(cfg)
	if err != nil {
		return Report{}, err
	}
	own, err := NewBuiltinHarness("")
	if err != nil {
		return Report{}, err
	}
	var subjects []Subject
	for _, h := range slices.Concat([]ebp.Harness{own}, cfg.Harnesses) {
		subjects = append(subjects, Subject{Harness: h, InheritedEnv: r.config.Env})
	}
	var suites []bench.Named
	var items []bench.CostItem
	for _, w := range workloads {
		s, err := r.NewSuite(w, subjects...)
		if err != nil {
			return Report{}, err
		}
		suites, items = append(suites, bench.Named{Name: w.Name, Suite: s}), append(items, s.EstimateCost(nil)...)
	}
	if err := errors.Join(r.SumCostItems(items).Check(), r.CheckEndpoint()); err != nil {
		return Report{}, err
	}
	measured, err := bench.Measure(ctx, suites, cfg.Options)
	if measured == nil {
		return Report{}, err
	}
	measured.Live, measured.Notes = r.GetUsageSummary(), append(measured.Notes, r.ListCostWarnings()...)
	for _, f := range measured.Failures {
		err = errors.Join(err, fmt.Errorf("%s on %s: %w", f.Suite, f.Name, &bench.RunError{ReasonCode: f.ReasonCode, Reason: f.Reason, Output: f.Output}))
	}
	return Report{Results: GroupResults(measured.Results), Measured: measured}, err
}

// GroupResults groups metrics by workload and framework. It ignores metrics that have no framework.
func GroupResults(metrics []bench.Result) (results []Result) {
	for _, m := range metrics {
		if m.Framework == "" {
			continue
		}
		i := slices.IndexFunc(results, func(r Result) bool { return r.Workload == m.Suite && r.Framework == m.Framework })
		if i < 0 {
			i, results = len(results), append(results, Result{Workload: m.Suite, Framework: m.Framework, Metrics: map[string]bench.Result{}})
		}
		r := &results[i]
		r.Metrics[m.Name[min(len(formatMetricPrefix(m.Framework)), len(m.Name)):]] = m
		r.ColdStart, r.LoopOverhead = time.Duration(r.Metrics[ColdStart].Value), time.Duration(r.Metrics[LoopOverhead].Value)
	}
	return results
}

// EBP converts r to the External Benchmark Protocol's format. firstRequest is the time of the
// first provider request.
func (r Result) EBP(firstRequest time.Time) ebp.Result {
	out := ebp.Result{
		Framework: r.Framework, Workload: r.Workload, ColdStartUS: ebp.RoundToMicroseconds(float64(r.ColdStart)),
		FirstLLMCallEpochNS: uint64(firstRequest.UnixNano()), LoopOverhead: ebp.Summarize(r.Metrics[LoopOverhead].Samples),
	}
	if memory, ok := r.Metrics[PeakMemory]; ok {
		out.PeakRSSBytes = new(uint64(memory.Value))
	}
	if tokens, ok := r.Metrics[Tokens]; ok {
		total, overhead := uint64(tokens.Value), uint64(r.Metrics[TokenOverhead].Value)
		out.TokenOverhead = &ebp.TokenOverhead{Total: total, UserContent: total - overhead, Overhead: overhead}
	}
	for _, m := range r.Metrics {
		if m.Unit == agentsPerSecond && (out.Throughput == nil || m.Value > *out.Throughput) {
			out.Throughput = &m.Value
		}
	}
	return out
}
