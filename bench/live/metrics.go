package live

import (
	"fmt"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/workload"
)

// The metric names. A harness's metrics are prefixed with its name and a slash.
const (
	ColdStart       = "cold_start"       // from launching the process to its first request
	LoopOverhead    = "loop_overhead"    // per turn: time excluding the provider and the slowest tool
	AgentTime       = "agent_time"       // per run: time excluding the provider
	ProviderLatency = "provider_latency" // per request, excluding retries
	Turns           = "turns"
	Tokens          = "tokens"
	InputTokens     = "input_tokens"
	OutputTokens    = "output_tokens"
	TokenOverhead   = "token_overhead" // tokens beyond the instructions and the user's message
	PeakMemory      = "peak_memory"
	Cost            = "cost"
)

// FormatThroughputName returns the name of the throughput metric for that number of concurrent
// agents.
func FormatThroughputName(concurrency int) string { return fmt.Sprint("throughput_", concurrency) }

const agentsPerSecond = "agents/s"

func formatMetricPrefix(framework string) string {
	if framework == BuiltinFramework {
		return ""
	}
	return framework + "/"
}

// listMetrics returns the metrics of spec in report order.
func (s *Suite) listMetrics(spec caseSpec) []bench.Metric {
	host, usage := bench.Info, bench.Info
	if spec.Judged == JudgeAll {
		host = bench.Noisy
	}
	paid := s.runner.config.Paid()
	switch {
	case spec.Judged == JudgeNone:
	case paid:
		usage = bench.Noisy
	default:
		usage = bench.Count
	}
	// Each Floor approximates the noise of the OS scheduler or the memory allocator.
	return []bench.Metric{
		{Name: ColdStart, Unit: bench.Nanoseconds, Kind: host, Floor: float64(2 * time.Millisecond)},
		{Name: LoopOverhead, Unit: bench.Nanoseconds, Kind: host, Floor: float64(200 * time.Microsecond)},
		{Name: AgentTime, Unit: bench.Nanoseconds, Kind: bench.Info},
		{Name: ProviderLatency, Unit: bench.Nanoseconds, Kind: bench.Info},
		{Name: PeakMemory, Unit: "B", Kind: host, Floor: 2 << 20},
		{Name: Turns, Unit: "turns", Kind: usage, AnyHost: paid},
		{Name: Tokens, Unit: "tokens", Kind: usage, AnyHost: paid},
		{Name: InputTokens, Unit: "tokens", Kind: bench.Info},
		{Name: OutputTokens, Unit: "tokens", Kind: bench.Info},
		{Name: TokenOverhead, Unit: "tokens", Kind: bench.Info},
		{Name: Cost, Unit: "USD", Kind: bench.Info},
	}
}

func (spec caseSpec) newMeasurement(m bench.Metric, value float64) bench.Measurement {
	m.Name, m.Framework = formatMetricPrefix(spec.Name)+m.Name, spec.Name
	return bench.Measurement{Metric: m, Total: value, Ops: 1}
}

// computeLatencySample returns one sample for l, with the median of each metric over runs.
func (s *Suite) computeLatencySample(spec caseSpec, l launch, runs []run) (sample []bench.Measurement) {
	values := map[string][]float64{ColdStart: {float64(runs[0][0].Received.Sub(l.started))}}
	// If there are several runs, skip the first, which includes lazy initialization.
	for i := min(1, len(runs)-1); i < len(runs); i++ {
		gaps := runs[i].computeGaps(s.workload)
		// The gap between consecutive runs is also loop overhead, provided that the harness
		// made exactly the requested runs.
		if i > 0 && len(runs) == spec.runs {
			gaps = append(gaps, gap{duration: runs[i][0].Received.Sub(runs[i-1].getLastExchange().Done)})
		}
		for name, value := range s.computeRunMetrics(runs[i], gaps) {
			values[name] = append(values[name], value)
		}
	}
	if values[LoopOverhead] == nil && spec.Name == BuiltinFramework {
		// A single one-turn run has no gap between requests, so use the loop's own
		// measurement.
		own := []float64{float64(l.reported.LoopOverhead.MedianUS) * float64(time.Microsecond)}
		values[LoopOverhead], values[AgentTime] = own, own
	}
	if l.memory > 0 {
		values[PeakMemory] = []float64{float64(l.memory)}
	}
	for _, m := range s.listMetrics(spec) {
		if median, err := stats.Median(values[m.Name]); err == nil {
			sample = append(sample, spec.newMeasurement(m, median))
		}
	}
	return sample
}

// computeRunMetrics returns the metrics of r. It omits overhead if gaps is empty, and token
// counts if any reply lacks usage.
func (s *Suite) computeRunMetrics(r run, gaps []gap) map[string]float64 {
	var waited, duration, tools time.Duration
	var usage cost.Usage
	usd, reported := 0.0, true
	for _, e := range r {
		waited, usd = waited+e.Reply.Latency, usd+e.Reply.USD
		if reported = reported && e.Reply.Usage != nil; reported {
			usage = usage.Add(*e.Reply.Usage)
		}
	}
	values := map[string]float64{Turns: float64(len(r)), ProviderLatency: float64(waited) / float64(len(r))}
	for _, g := range gaps {
		duration, tools = duration+g.duration, tools+g.tools
	}
	if len(gaps) > 0 {
		values[AgentTime], values[LoopOverhead] = float64(duration), float64(max(0, duration-tools))/float64(len(gaps))
	}
	if reported {
		total := usage.Input + usage.Output
		values[Tokens], values[InputTokens], values[OutputTokens] = float64(total), float64(usage.Input), float64(usage.Output)
		values[TokenOverhead], values[Cost] = float64(max(0, total-estimateUserTokens(s.workload))), usd
	}
	return values
}

func estimateUserTokens(w workload.Workload) int64 {
	return estimateTokenCount(len(w.Agent.Instructions) + len(w.Agent.UserMessage))
}

// estimateTokenCount assumes four bytes per token, which is typical of English text.
func estimateTokenCount(bytes int) int64 { return int64(bytes+3) / 4 }

// computeThroughput returns the completed runs per second. If agents made several runs, it
// excludes the first run of each as warm-up.
func (s *Suite) computeThroughput(spec caseSpec, runs []run) ([]bench.Measurement, error) {
	if len(runs) != spec.runs {
		return nil, fmt.Errorf("%w: it made %d runs where %s asked for %d", bench.ErrSkipped, len(runs), ebp.RunsVariable, spec.runs)
	}
	ends := make([]time.Time, len(runs))
	for i, r := range runs {
		ends[i] = r.getLastExchange().Done
	}
	slices.SortFunc(ends, time.Time.Compare)
	start := runs[0][0].Received
	if len(runs) > spec.concurrency {
		start, ends = ends[spec.concurrency-1], ends[spec.concurrency:]
	}
	m := bench.Metric{Name: FormatThroughputName(spec.concurrency), Unit: agentsPerSecond, Better: bench.Higher, Kind: bench.Info}
	// With a real provider, throughput mostly reflects provider latency, so it is
	// informational.
	if spec.Judged == JudgeAll && !s.runner.config.Paid() {
		m.Kind = bench.Noisy
	}
	return []bench.Measurement{spec.newMeasurement(m, float64(len(ends))/ends[len(ends)-1].Sub(start).Seconds())}, nil
}
