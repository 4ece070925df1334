package live

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
)

func toTime(ms int) time.Time { return time.Unix(0, 0).Add(time.Duration(ms) * time.Millisecond) }

// newExchange returns an exchange with a provider latency of 50 ms. The rest of the interval
// from received to done represents retries.
func newExchange(turn, received, done int, calls ...string) meter.Exchange {
	e := meter.Exchange{Received: toTime(received), Done: toTime(done)}
	e.Reply = provider.Reply{Latency: 50 * time.Millisecond, Usage: &cost.Usage{Input: 100, Output: 10}, USD: 0.25}
	for range turn {
		e.Request.Messages = append(e.Request.Messages, provider.Message{Role: provider.Model})
	}
	for _, name := range calls {
		e.Reply.Message.Calls = append(e.Reply.Message.Calls, provider.Call{Name: name})
	}
	return e
}

func computeSample(t *testing.T, spec caseSpec, exchanges ...meter.Exchange) map[string]float64 {
	s := &Suite{runner: &Runner{config: newScriptedConfig(t, "")}, workload: loadBuiltin("parallel_tool_invocation")}
	spec.Harness = ebp.Harness{Name: BuiltinFramework}
	measurements := s.computeLatencySample(spec, launch{started: toTime(0)}, splitRuns(exchanges))
	if spec.concurrency > 0 {
		var err error
		if measurements, err = s.computeThroughput(spec, splitRuns(exchanges)); err != nil {
			t.Fatal(err)
		}
	}
	values := map[string]float64{}
	for _, m := range measurements {
		values[m.Name] = m.Total
	}
	return values
}

func TestOverheadExcludesProviderRetriesAndSlowestTool(t *testing.T) {
	actual := computeSample(t, caseSpec{runs: 1}, newExchange(0, 7, 900, "get_stock", "get_price", "get_rating"), newExchange(1, 928, 2000))
	expected := map[string]float64{
		ColdStart: 7e6, LoopOverhead: 3e6, AgentTime: 28e6, ProviderLatency: 50e6, Turns: 2, Cost: 0.5,
		Tokens: 220, InputTokens: 200, OutputTokens: 20, TokenOverhead: 220 - float64(estimateUserTokens(loadBuiltin("parallel_tool_invocation"))),
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestLatencySampleExcludesWarmupRun(t *testing.T) {
	actual := computeSample(t, caseSpec{runs: 2},
		newExchange(0, 7, 60, "get_stock"), newExchange(1, 500, 550),
		newExchange(0, 551, 601, "get_stock"), newExchange(1, 624, 674))
	if actual[LoopOverhead] != 2e6 || actual[AgentTime] != 24e6 {
		t.Errorf("got %v", actual)
	}
}

func TestThroughputIsSteadyStateRate(t *testing.T) {
	actual := computeSample(t, caseSpec{concurrency: 2, runs: 4},
		newExchange(0, 0, 50, "get_stock"), newExchange(0, 1, 51, "get_stock"), newExchange(1, 900, 990), newExchange(1, 901, 1000),
		newExchange(0, 1001, 1051, "get_stock"), newExchange(0, 1002, 1052, "get_stock"), newExchange(1, 1100, 1200), newExchange(1, 1101, 1250))
	if actual[FormatThroughputName(2)] != 8 {
		t.Errorf("got %v", actual)
	}
}

func TestSplitRunsSeparatesInterleavedRuns(t *testing.T) {
	runs := splitRuns([]meter.Exchange{
		newExchange(0, 0, 500, "get_stock"), newExchange(0, 1, 51, "get_stock"), newExchange(1, 72, 122), newExchange(1, 521, 571),
	})
	for _, r := range runs {
		if gaps := r.computeGaps(loadBuiltin("parallel_tool_invocation")); len(gaps) != 1 || gaps[0].duration != 21*time.Millisecond {
			t.Errorf("got gaps %v", gaps)
		}
	}
}
