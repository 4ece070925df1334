package report

import (
	"crypto/sha1"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
)

const (
	parserSuite = "github.com/acme/quill/internal/parser"
	renderSuite = "github.com/acme/quill/render"
	panicOutput = "panic: runtime error: index out of range [8] with length 8\n\ngoroutine 7 [running]:\ngithub.com/acme/quill/render.(*Table).cell(...)\n\t/src/render/table.go:88\n"
)

func newTimeRow(suite, name string, base, change, margin float64, v verdict.Verdict) bench.Row {
	return bench.Row{
		Suite: suite, Name: name, Unit: bench.Nanoseconds, Base: &base, Head: new(base * (1 + change)),
		Change: &change, Low: new(change - margin), High: new(change + margin), Verdict: v, Method: bench.Paired, Rounds: 4,
	}
}

// addCountRows returns timeRow followed by a B/op row and an allocs/op row. counts holds the base
// and head value of each.
func addCountRows(timeRow bench.Row, counts ...float64) []bench.Row {
	rows := []bench.Row{timeRow}
	for i, unit := range []string{"B/op", "allocs/op"} {
		base, head := counts[2*i], counts[2*i+1]
		r := bench.Row{
			Suite: timeRow.Suite, Name: timeRow.Name, Unit: unit, Kind: bench.Count,
			Base: &base, Head: &head, Verdict: verdict.Unchanged, Method: timeRow.Method,
		}
		if base > 0 {
			r.Change = new(head/base - 1)
			r.Low, r.High = r.Change, r.Change
		}
		if head > base*1.1 {
			r.Verdict = verdict.Regressed
		} else if head < base/1.1 {
			r.Verdict = verdict.Improved
		}
		rows = append(rows, r)
	}
	return rows
}

func newRowWithoutValues(suite, name string, v verdict.Verdict, reason, output string) bench.Row {
	return bench.Row{Suite: suite, Name: name, Verdict: v, Reason: reason, Output: output, Method: bench.Paired}
}

func makeOneSided(rows []bench.Row, v verdict.Verdict) []bench.Row {
	for i := range rows {
		r := &rows[i]
		r.Verdict, r.Change, r.Low, r.High = v, nil, nil, nil
		if v == verdict.Added {
			r.Base = nil
		} else {
			r.Head = nil
		}
	}
	return rows
}

func newHostRecord() host.Record {
	return host.Record{OS: "linux", Arch: "amd64", CPU: "AMD EPYC 7763 64-Core Processor", Cores: 4, Memory: 16766e6, Load: 0.42, Steal: 0.003, Toolchain: "go1.26.8", Noise: 0.021}
}

func newScenarioResults() []bench.Result {
	mode := func(suite, work string, m bench.Mode, v float64) bench.Result {
		r := bench.Result{Suite: suite, Name: work + "/" + string(m), Unit: bench.Nanoseconds, Mode: m, Value: v, Samples: []float64{v * 0.98, v, v * 1.03}}
		if m == bench.Limit {
			r.Unit, r.Kind = "x", bench.Info
		}
		return r
	}
	return []bench.Result{
		{Suite: "dispatch", Name: "noop", Unit: bench.Nanoseconds, Value: 212, Samples: []float64{209, 212, 220}},
		mode("parallel-io", "read", bench.Sequential, 8.4e6), mode("parallel-io", "read", bench.Concurrent, 8.1e6),
		mode("parallel-io", "read", bench.Parallel, 2.6e6), mode("parallel-io", "read", bench.Limit, 3.8),
		mode("mixed", "batch", bench.Sequential, 61e6), mode("mixed", "batch", bench.Concurrent, 22e6), mode("mixed", "batch", bench.Parallel, 9.9e6),
	}
}

func newComparison(outcome bench.Outcome, rows ...[]bench.Row) *bench.Comparison {
	return &bench.Comparison{
		Schema: bench.Schema, Verdict: outcome, Tolerance: 0.1, Confidence: 0.95, Host: newHostRecord(), Rows: slices.Concat(rows...),
		Base: "4f2a9c1d7be0358a6c41d9e2f07b8a35c6d1e490", Head: "9b7e03c5a1f8d2460e9c7b3a5d8f1026e4c7a9b1",
		Resolution: &bench.Resolution{Median: 0.014, Worst: 0.042},
		Reproduce:  []string{"git checkout 9b7e03c5a1f8", "fathom compare --base 4f2a9c1d7be0"},
		Timing:     bench.Timing{Prepare: 12400 * time.Millisecond, Measure: 31 * time.Second},
	}
}

func newUnchangedRows() []bench.Row {
	return slices.Concat(
		addCountRows(newTimeRow(parserSuite, "Lex/ascii", 84.2, 0.004, 0.011, verdict.Unchanged), 0, 0, 0, 0),
		addCountRows(newTimeRow(parserSuite, "Lex/日本語", 131, -0.009, 0.014, verdict.Unchanged), 0, 0, 0, 0),
		addCountRows(newTimeRow(parserSuite, "Parse/small", 5320, 0.012, 0.02, verdict.Unchanged), 2304, 2304, 31, 31),
	)
}

func newComparisonsByName() map[string]*bench.Comparison {
	fail := newComparison(bench.Fail, newUnchangedRows(),
		addCountRows(newTimeRow(renderSuite, "HTML/nested", 48100, 0.141, 0.022, verdict.Regressed), 8192, 8192, 12, 12),
		addCountRows(newTimeRow(parserSuite, "Parse/large", 1.204e6, 0.253, 0.031, verdict.Regressed), 412000, 498000, 5120, 6144),
		addCountRows(newTimeRow(renderSuite, "Escape", 412, -0.31, 0.012, verdict.Improved), 64, 0, 1, 0),
		addCountRows(newTimeRow(renderSuite, "HTML/flat", 9100, 0.058, 0.013, verdict.Unchanged), 1024, 1024, 3, 3),
		makeOneSided(addCountRows(newTimeRow(renderSuite, "Footnotes", 22800, 0, 0, ""), 4096, 4096, 18, 18), verdict.Added),
		[]bench.Row{newRowWithoutValues("github.com/acme/quill/ast", "", verdict.Identical, "", "")},
	)
	fail.Runner = &bench.Runner{Results: newScenarioResults(), BaselineCPU: "Intel(R) Xeon(R) Platinum 8370C CPU @ 2.80GHz", Relative: 1.12}

	rate := newTimeRow(renderSuite, "Stream", 1.2e6, 0.25, 0.04, verdict.Regressed)
	rate.Unit, rate.Better, rate.Head = "items/s", bench.Higher, new(0.96e6)
	size := newTimeRow(renderSuite, "Stream", 3.2e6, 0.02, 0, verdict.Info)
	size.Unit, size.Kind, size.Low, size.High = "B", bench.Info, nil, nil
	noisy := newTimeRow(parserSuite, "Parse/deeply_nested_block_quotes/depth=1000/with_lazy_continuation", 2.1e9, 0.08, 0.09, verdict.Inconclusive)
	noisy.Reason = "the budget ended first; try --budget 20m"
	var modes []bench.Row
	for _, r := range newScenarioResults()[1:5] {
		row := newTimeRow(r.Suite, r.Name, r.Value, 0, 0.02, verdict.Unchanged)
		if row.Metric = r.Metric; r.Kind == bench.Info {
			row.Verdict = verdict.Info
		}
		modes = append(modes, row)
	}
	failed := newComparison(bench.Error, newUnchangedRows(), modes,
		addCountRows(newTimeRow(parserSuite, "Peek", 0.82, 0.02, 0.03, verdict.Unchanged), 0, 16, 0, 1),
		makeOneSided(addCountRows(newTimeRow(renderSuite, "Legacy", 1500, 0, 0, ""), 0, 0, 0, 0), verdict.Removed),
		[]bench.Row{
			rate, size, noisy,
			newRowWithoutValues("github.com/acme/quill/plugin/v2", "", verdict.Broken, "did not build", "plugin.go:12:2: undefined: dlopen\n"),
			newRowWithoutValues(renderSuite, "Table/wide", verdict.Failed, "panicked", panicOutput), newRowWithoutValues(renderSuite, "Table/tall", verdict.Failed, "panicked", panicOutput),
			newRowWithoutValues(renderSuite, "Book", verdict.Unmeasured, "the budget ended before its first sample", ""),
		})
	failed.Notes = []string{"The budget of 10m was too small. Try --budget 20m, or 2 shards."}

	stored := newComparison(bench.Neutral, newUnchangedRows(), addCountRows(newTimeRow(parserSuite, "Parse/large", 1.2e6, 0.12, 0.15, verdict.Inconclusive), 412000, 412000, 5120, 5120))
	for i := range stored.Rows {
		stored.Rows[i].Method, stored.Rows[i].Rounds = bench.Stored, 0
	}
	stored.Rows[9].Reason = "within the noise between runs"
	stored.Baseline, stored.Reproduce = "main", []string{"fathom bench --check-regression main"}

	identical := newComparison(bench.Pass, []bench.Row{newRowWithoutValues(parserSuite, "", verdict.Identical, "", ""), newRowWithoutValues(renderSuite, "", verdict.Identical, "", "")})
	identical.Resolution = nil

	return map[string]*bench.Comparison{
		"fail": fail, "error": failed, "stored": stored, "identical": identical, "explained": newAnnotatedComparison(), "files": newFileComparison(),
		"pass":  newComparison(bench.Pass, newUnchangedRows()),
		"empty": {Schema: bench.Schema, Verdict: bench.Neutral, Tolerance: 0.1, Notes: []string{"This repository has no Go benchmarks."}},
	}
}

func newResults() *bench.Results {
	r := &bench.Results{
		Schema: bench.Schema, Commit: "9b7e03c5a1f8d2460e9c7b3a5d8f1026e4c7a9b1", Host: newHostRecord(), Results: newScenarioResults(),
		Skipped:  []bench.Failure{{Suite: renderSuite, Name: "Remote", Reason: "no network"}},
		Failures: []bench.Failure{{Suite: renderSuite, Name: "Table/wide", Reason: "panicked", Output: panicOutput}},
	}
	for _, row := range newUnchangedRows() {
		v := *row.Head
		r.Results = append(r.Results, bench.Result{Suite: row.Suite, Metric: row.Metric, Value: v, Samples: []float64{v * 0.99, v, v * 1.02}})
	}
	return r
}

// newLargeComparison returns 5,001 rows. Every second benchmark regressed, and the last one
// regressed most.
func newLargeComparison() *bench.Comparison {
	c := newComparison(bench.Error, []bench.Row{newRowWithoutValues(renderSuite, "Crash", verdict.Failed, "panicked", panicOutput)}, makeOneSided([]bench.Row{newTimeRow(renderSuite, "New", 1, 0, 0, "")}, verdict.Added))
	for i := range 1666 {
		row := newTimeRow(fmt.Sprintf("%s/p%d", parserSuite, i/40), fmt.Sprintf("Steady/size=%d", i), float64(1000+i), 0.001, 0.02, verdict.Unchanged)
		if i%2 == 1 {
			row = newTimeRow(row.Suite, fmt.Sprintf("Slow/size=%d", i), float64(1000+i), 0.2+float64(i)/1e4, 0.02, verdict.Regressed)
		}
		c.Rows = append(c.Rows, addCountRows(row, 64, 64, 2, 2)...)
	}
	c.Rows = append(c.Rows, newTimeRow(renderSuite, "Faster", 1000, -0.5, 0.01, verdict.Improved))
	return c
}

// generateSamples returns n deterministic values around typical, with a relative range of noise.
func generateSamples(median, noise float64, n int) []float64 {
	random, values := rand.New(rand.NewPCG(uint64(median), 1)), make([]float64, n)
	for i := range values {
		values[i] = math.Round(median * (1 + noise*(random.Float64()-0.5)))
	}
	return values
}

// newTrend returns a trend with one run for each day, whose level changes at each of steps.
func newTrend(cpu string, first float64, runs int, steps ...bench.Step) *bench.Trend {
	t, level := &bench.Trend{CPU: cpu, Steps: steps}, 1.0
	for i, v := range generateSamples(first, 0.04, runs) {
		if len(steps) > 0 && steps[0].At == i {
			steps[0].From, steps[0].To = first*level, first*level*(1+steps[0].Change)
			level, steps = level*(1+steps[0].Change), steps[1:]
		}
		t.Points = append(t.Points, bench.Point{
			Commit: fmt.Sprintf("%x", sha1.Sum([]byte{byte(i)})), Saved: time.Date(2026, 9, 1+i, 12, 0, 0, 0, time.UTC), Value: math.Round(v * level),
		})
	}
	return t
}

// newCreepingTrend returns a trend whose last ten runs each cost 2% more than the previous one.
func newCreepingTrend(cpu string, first float64) *bench.Trend {
	t := newTrend(cpu, first, 40)
	for i := range 10 {
		t.Points[30+i].Value = math.Round(first * math.Pow(1.02, float64(i+1)))
	}
	t.Creep = &bench.Step{At: 30, Change: 0.219}
	return t
}

func addSamples(r bench.Row) bench.Row {
	r.BaseSamples, r.HeadSamples = generateSamples(*r.Base, 0.06, 8), generateSamples(*r.Head, 0.06, 8)
	return r
}

func newParserCause() *bench.Cause {
	frame := func(name string, base, head float64, calls ...bench.Frame) bench.Frame {
		return bench.Frame{Name: name, Base: base * 1e3, Head: head * 1e3, Calls: calls}
	}
	scan := frame(parserSuite+".(*lexer).scanIndent", 92, 371, frame("strings.Count", 0, 240))
	return &bench.Cause{
		Summary: "Most of the extra CPU time is in scanIndent.", Unit: bench.Nanoseconds,
		Functions: []bench.Function{scan.Function, frame("runtime.mallocgc", 130, 161).Function},
		Lines:     []bench.Line{{File: "internal/parser/lex.go", Line: 212, Message: "This calls strings.Count, which is new."}},
		Flame: new(frame("all", 1204, 1509,
			frame(parserSuite+".Parse", 1010, 1330,
				frame(parserSuite+".(*lexer).next", 520, 810, scan, frame("unicode/utf8.DecodeRune", 210, 208)),
				frame(parserSuite+".(*tree).add", 400, 430, frame("runtime.mallocgc", 130, 161), frame("slices.Insert[[]a/b.Node]", 150, 90))),
			frame("runtime.gcBgMarkWorker", 194, 179))),
	}
}

// newAnnotatedComparison returns a comparison with causes, trends, rules and an acceptance.
func newAnnotatedComparison() *bench.Comparison {
	cpu := newHostRecord().CPU
	slow := addSamples(newTimeRow(parserSuite, "Parse/large", 1.204e6, 0.253, 0.031, verdict.Regressed))
	slow.Cause, slow.Trend = newParserCause(), newTrend(cpu, 1.5e6, 40, bench.Step{At: 33, Change: -0.2})
	waiting := addSamples(newTimeRow(renderSuite, "Flush", 48100, 0.62, 0.08, verdict.Regressed))
	waiting.Cause, waiting.Tolerance = &bench.Cause{Summary: "CPU time did not grow, so the time went to waiting."}, new(0.25)
	overLimit := newTimeRow(renderSuite, "Page", 9.9e6, 0.02, 0.01, verdict.Regressed)
	overLimit.Reason = "over its limit of 10 ms"
	accepted := addSamples(newTimeRow(renderSuite, "Escape", 412, 0.4, 0.02, verdict.Accepted))
	accepted.Acceptance = &bench.Acceptance{By: "ada", Reason: "it now escapes quotes too"}
	creeping := addSamples(newTimeRow(renderSuite, "HTML/flat", 9100, 0.018, 0.02, verdict.Unchanged))
	creeping.Trend = newCreepingTrend(cpu, 7460)
	faster := addSamples(newTimeRow(parserSuite, "Peek", 8200, -0.34, 0.03, verdict.Improved))
	c := newComparison(bench.Fail, newUnchangedRows(), []bench.Row{slow, waiting, overLimit, accepted, creeping, faster})
	c.Shard = &bench.ShardRecord{Index: 2, Count: 4}
	return c
}

// newFileComparison returns a comparison of result files, which has no commits and a partial host
// record.
func newFileComparison() *bench.Comparison {
	c := &bench.Comparison{Schema: bench.Schema, Verdict: bench.Fail, Tolerance: 0.1, Confidence: 0.95, Host: host.Record{OS: "linux"}}
	c.Rows = []bench.Row{newTimeRow("", "fib 20", 31000, 0.2, 0, verdict.Regressed), newTimeRow("", "sort", 84000, 0.01, 0, verdict.Unchanged), newTimeRow("", "bundle", 3e5, 0, 0, verdict.Unchanged)}
	for i := range c.Rows {
		c.Rows[i].Method, c.Rows[i].Rounds, c.Rows[i].Low, c.Rows[i].High = bench.Threshold, 0, nil, nil
	}
	c.Rows[0].Unit, c.Rows[0].Better, c.Rows[0].Head, c.Rows[2].Unit = "ops/s", bench.Higher, new(31000/1.2), "bytes"
	return c
}

func newWorkloadResults() *bench.Results {
	r := &bench.Results{Schema: bench.Schema, Host: newHostRecord(), Live: &bench.Live{
		Provider: "gemini", Model: "gemini-3.5-flash-lite", ReasoningEffort: "minimal", Seed: new(int64(42)), Requests: 72, Retries: 1, SpentUSD: 0.01234, CeilingUSD: 1,
	}}
	for i, framework := range []string{"fathom", "langgraph"} {
		add := func(m bench.Metric, values ...float64) {
			m.Name, m.Framework = framework+"/"+m.Name, framework
			v := values[i]
			r.Results = append(r.Results, bench.Result{Suite: "simple_tool_call", Metric: m, Value: v, P95: new(v * 1.25), Spread: new(0.125), Samples: []float64{v, v, v * 1.25}})
		}
		add(bench.Metric{Name: "cold_start", Unit: bench.Nanoseconds}, 8.1e6, 1.42e9)
		add(bench.Metric{Name: "loop_overhead", Unit: bench.Nanoseconds}, 96e3, 4.2e6)
		add(bench.Metric{Name: "provider_latency", Unit: bench.Nanoseconds, Kind: bench.Info}, 612e6, 540e6)
		add(bench.Metric{Name: "tokens", Unit: "tokens"}, 412, 468)
		add(bench.Metric{Name: "peak_memory", Unit: "B"}, 21e6, 96e6)
		add(bench.Metric{Name: "cost", Unit: "USD"}, 0.000412, 0.00044)
		add(bench.Metric{Name: "throughput/concurrency=8", Unit: "runs/s", Better: bench.Higher}, 6.4, 3.2)
	}
	return r
}

func newHistory() *bench.History {
	const xeon = "Intel(R) Xeon(R) Platinum 8370C CPU @ 2.80GHz"
	series := func(suite, name, unit string, t *bench.Trend) bench.HistorySeries {
		return bench.HistorySeries{Suite: suite, Name: name, Unit: unit, Trend: *t}
	}
	epyc := newHostRecord().CPU
	return &bench.History{Schema: bench.Schema, Name: "main", Series: []bench.HistorySeries{
		series(parserSuite, "Lex/ascii", "ns", newTrend(epyc, 8400, 40)),
		series(parserSuite, "Parse/large", "ns", newTrend(epyc, 1.2e6, 40, bench.Step{At: 12, Change: 0.3}, bench.Step{At: 31, Change: -0.15})),
		series(parserSuite, "Parse/large", "ns", newTrend(xeon, 1.9e6, 6)),
		series(parserSuite, "Parse/large", "B/op", newTrend(bench.AnyCPU, 412000, 40, bench.Step{At: 12, Change: 0.5})),
		series(renderSuite, "HTML/flat", "ns", newCreepingTrend(epyc, 7460)),
	}}
}

// newComparisonWithTrends returns n rows, each with samples and 200 runs of history. Every tenth
// row regressed, and the last one regressed most.
func newComparisonWithTrends(n int) *bench.Comparison {
	c, trend := newComparison(bench.Fail), newTrend(newHostRecord().CPU, 5000, 200, bench.Step{At: 90, Change: 0.2})
	for i := range n {
		row := newTimeRow(fmt.Sprintf("%s/p%d", parserSuite, i/40), fmt.Sprintf("Steady/size=%d", i), float64(1000+i), float64(i%9-4)/400, 0.02, verdict.Unchanged)
		if i%10 == 9 {
			row = newTimeRow(row.Suite, fmt.Sprintf("Slow/size=%d", i), float64(1000+i), 0.2+float64(i)/float64(n), 0.02, verdict.Regressed)
			row.Cause = newParserCause()
		}
		row.Trend = trend
		c.Rows = append(c.Rows, addSamples(row))
	}
	return c
}
