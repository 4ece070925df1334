package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
)

// Results configure how a harness's results are read.
type Results struct {
	// File is the path that the harness writes, relative to [Options.Dir]. Empty means standard output.
	File string
	// Suite and Rules are as in [formats.Options].
	Suite string
	Rules bench.Rules
	// Filter, if set, selects benchmarks by the names of their rows.
	Filter func(name string) bool
}

// listingTimeoutFactor multiplies the timeout of one benchmark for the run that lists all of them.
const listingTimeoutFactor = 5

// NewHarnessSuite returns a suite of the benchmarks that the command reports. One run gives one sample of each benchmark:
// the median of its repetitions.
//
// If the command contains {name}, each benchmark is a case, and runs alone with {name} replaced by its selector.
// Otherwise the whole harness is one unnamed case.
func NewHarnessSuite(opts Options, results Results) bench.Suite {
	return &harness{Options: opts, Results: results}
}

type harness struct {
	Options
	Results
	// selectors holds the candidate values of {name} for each case, most likely first.
	selectors map[string][]string
	// hasFailed holds the benchmarks that failed when they were listed.
	hasFailed map[string]bool
	// termination describes the output of the listing run.
	termination bench.Termination
	// reportCounts holds, by case, how many runs reported each metric.
	reportCounts map[string]*reportCounter
}

func (h *harness) hasPlaceholder() bool { return strings.Contains(h.Command, placeholder) }

// formatRowName prefixes name with its group, such as a Go package, unless that is the default suite.
func (h *harness) formatRowName(group, name string) string {
	if group == h.Suite || name == "" {
		return name
	}
	return group + "/" + name
}

// Cases runs every benchmark once, because harnesses have no common way to list them.
func (h *harness) Cases(ctx context.Context, timeout time.Duration) (cases []bench.Case, err error) {
	if h.hasPlaceholder() {
		timeout *= listingTimeoutFactor
	}
	ctx, cancel := bench.WithTimeout(ctx, timeout)
	defer cancel()
	file, err := h.runAllBenchmarks(ctx)
	if err != nil {
		return nil, err
	}
	h.selectors, h.hasFailed = map[string][]string{}, map[string]bool{}
	h.termination, h.reportCounts = file.Termination, map[string]*reportCounter{}
	for _, f := range file.Failures {
		name := h.formatRowName(f.Suite, f.Name)
		if name == "" {
			return nil, convertFailure(f)
		}
		cases, h.hasFailed[name] = append(cases, bench.Case{Name: name, Err: convertFailure(f)}), true
	}
	for _, r := range file.Results.Results {
		listedName := r.Name
		if r.Name = h.formatRowName(r.Suite, r.Name); h.hasFailed[r.Name] {
			continue
		}
		name := ""
		if h.hasPlaceholder() {
			name = r.Name
		}
		if h.reportCounts[name] == nil {
			h.reportCounts[name] = &reportCounter{runCount: 1, counts: map[metricID]int{}}
			cases = append(cases, bench.Case{Name: name, Fresh: true, Termination: file.Termination})
			h.selectors[name] = listSelectors(file.Format, listedName)
		}
		h.reportCounts[name].addMetric(r.Metric)
	}
	return cases, nil
}

func convertFailure(f bench.Failure) error {
	return &bench.RunError{Reason: f.Reason, ReasonCode: f.ReasonCode, Output: f.Output}
}

func (h *harness) runAllBenchmarks(ctx context.Context) (*formats.File, error) {
	var firstErr error
	for _, line := range getListingCommands(h.Command) {
		file, err := h.runHarness(ctx, line, "")
		if err == nil {
			return file, nil
		}
		if firstErr = cmp.Or(firstErr, err); ctx.Err() != nil {
			return nil, err
		}
	}
	return nil, firstErr
}

// Open returns h itself. Sessions need no state, because every sample is a new process.
func (h *harness) Open(context.Context) (bench.Session, error) { return h, nil }

func (h *harness) Close() error { return nil }

func (h *harness) Sample(ctx context.Context, name string, _ int64) (bench.Sample, error) {
	if !h.hasPlaceholder() {
		return h.sampleWithSelector(ctx, "", "")
	}
	var firstErr error
	for i, selector := range h.selectors[name] {
		got, err := h.sampleWithSelector(ctx, name, selector)
		if err == nil {
			h.selectors[name] = h.selectors[name][i : i+1]
			return got, nil
		}
		if firstErr = cmp.Or(firstErr, err); ctx.Err() != nil {
			return got, err
		}
	}
	return bench.Sample{}, cmp.Or(firstErr, fmt.Errorf("the harness has no benchmark %q", name))
}

// sampleWithSelector runs the harness with selector as {name}, and returns the measurements of benchmark name
// only, because a selector may match others. An empty name selects all.
func (h *harness) sampleWithSelector(ctx context.Context, name, selector string) (got bench.Sample, err error) {
	file, err := h.runHarness(ctx, substitutePlaceholder(h.Command), selector)
	if err != nil {
		return got, err
	}
	isSelected := func(row string) bool { return row == name || (name == "" && !h.hasFailed[row]) }
	for _, f := range file.Failures {
		if row := h.formatRowName(f.Suite, f.Name); row == "" || row == name {
			return got, convertFailure(f)
		} else if isSelected(row) {
			f.Reason = row + ": " + f.Reason
			return got, convertFailure(f)
		}
	}
	for _, r := range file.Results.Results {
		if r.Name = h.formatRowName(r.Suite, r.Name); isSelected(r.Name) {
			got.Measurements = append(got.Measurements, bench.Measurement{Metric: r.Metric, Total: r.Value, Ops: 1})
		}
	}
	counter := h.reportCounts[name]
	switch {
	case len(got.Measurements) > 0:
	case file.Termination.IsLessComplete(h.termination):
		return got, &bench.RunError{Reason: "the output is truncated: it lacks a closing line that an earlier run printed", ReasonCode: bench.ReasonTruncatedOutput}
	case name == "" || counter.runCount > 1:
		counter.runCount++
		return got, fmt.Errorf("%w: only some runs of the command report it", bench.ErrSkipped)
	default:
		return got, fmt.Errorf("the command did not report it with %s as %s; put %[1]s where the harness takes a filter, or leave it out", placeholder, selector)
	}
	counter.runCount++
	for _, m := range got.Measurements {
		counter.addMetric(m.Metric)
	}
	got.Termination, got.Intermittent = file.Termination, counter.listIntermittent()
	return got, nil
}
