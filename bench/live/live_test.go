package live

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
	"github.com/org/fathom-bench/bench/live/workload"
)

func loadBuiltin(name string) workload.Workload {
	w, _ := workload.Builtin(name)
	return w
}

// newScriptedConfig returns a configuration for one iteration. If behavior is not empty, only
// that test harness runs.
func newScriptedConfig(t *testing.T, behavior string) Config {
	cfg := DefaultConfig()
	cfg.Provider, cfg.Iterations, cfg.Warmup = Scripted, 1, 0
	if behavior != "" {
		cfg.Harnesses = append(cfg.Harnesses, newTestHarness(t, behavior))
		cfg.Filter = func(_, name string) bool { return strings.HasPrefix(name, behavior) }
	}
	return cfg
}

// newPaidConfig returns a configuration for the OpenAI provider, with a scripted server as its
// base URL.
func newPaidConfig(t *testing.T, behavior string, script scripted.Script, fault func(int) scripted.Fault) Config {
	server, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{script}, Fault: fault})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	cfg := newScriptedConfig(t, behavior)
	cfg.Provider, cfg.Env = OpenAI, server.Endpoint(provider.OpenAI).Env()
	return cfg
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got error %v, expected one with %q", err, expected)
	}
}

func TestSerialToolCallsCountAsOverhead(t *testing.T) {
	t.Parallel()
	report, err := RunAll(t.Context(), newScriptedConfig(t, "serial"), loadBuiltin("parallel_tool_invocation"))
	if err != nil {
		t.Fatal(err)
	}
	// The two shorter calls add 35 ms over two turns. Host load can only increase that.
	if actual := report.Results[0].LoopOverhead; actual < 35*time.Millisecond/2 {
		t.Errorf("overhead is %v", actual)
	}
}

func TestPeakMemoryExcludesParentProcess(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("the operating system does not report peak RSS")
	}
	const parentBytes = 160 << 20
	ballast := []byte(strings.Repeat("x", parentBytes))
	cfg := newScriptedConfig(t, "high-memory")
	cfg.Filter = nil
	report, err := RunAll(t.Context(), cfg, loadBuiltin("simple_tool_call"))
	if err != nil {
		t.Fatal(err)
	}
	runtime.KeepAlive(ballast)
	light, heavy := report.Results[0].Metrics[PeakMemory].Value, report.Results[1].Metrics[PeakMemory].Value
	if light <= 0 || light >= parentBytes || heavy < light+48<<20 {
		t.Errorf("the built-in loop peaked at %v bytes, and one with 64 MiB more at %v", light, heavy)
	}
}

func TestRunAllRejectsHarnessThatViolatesWorkload(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("simple_tool_call")
	_, err := RunAll(t.Context(), newScriptedConfig(t, "no-latency"), w.WithToolLatency(time.Minute))
	assertErrorContains(t, err, "must wait for simulatedLatencyMs")
	_, err = RunAll(t.Context(), newScriptedConfig(t, "exits-early"), w)
	assertErrorContains(t, err, "no answer after 1 turns")
	_, err = RunAll(t.Context(), newPaidConfig(t, "other-model", BuildScript(w), nil), w)
	assertErrorContains(t, err, `asked for another model: "gpt-5.4-mini"`)
}

func TestThroughputIsSkippedForSingleRunHarness(t *testing.T) {
	t.Parallel()
	cfg := newScriptedConfig(t, "once")
	cfg.Concurrency = []int{4}
	report, err := RunAll(t.Context(), cfg, loadBuiltin("simple_tool_call"))
	if err != nil {
		t.Fatal(err)
	}
	if _, has := report.Results[0].Metrics[FormatThroughputName(4)]; has || len(report.Measured.Skipped) != 1 || report.Results[0].LoopOverhead <= 0 {
		t.Errorf("got %+v", report.Measured)
	}
}

func TestCostCeilingStopsHarnessThatExceedsEstimate(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("simple_tool_call").WithToolLatency(0)
	cfg := newPaidConfig(t, "extra-runs", BuildScript(w), nil)
	cfg.MaxCostUSD = 0.01
	report, err := RunAll(t.Context(), cfg, w)
	assertErrorContains(t, err, "cost ceiling reached")
	if use := report.Measured.Live; use.SpentUSD <= 0 || use.SpentUSD > cfg.MaxCostUSD {
		t.Errorf("got %+v", use)
	}
}

func TestProviderTimeoutHaltsRun(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("simple_tool_call")
	s := &Suite{runner: &Runner{config: DefaultConfig()}, workload: w}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	killed := launch{err: errors.New("timed out"), exchanges: []meter.Exchange{{Err: context.Canceled}}}
	if err := s.validateLaunch(ctx, killed, nil); !errors.Is(err, bench.ErrHalted) {
		t.Errorf("got %v", err)
	}
	killed.exchanges[0].Err = nil
	if err := s.validateLaunch(ctx, killed, nil); err == nil || errors.Is(err, bench.ErrHalted) {
		t.Errorf("an agent timeout returned %v", err)
	}
}

func TestRetriesAreCountedSeparatelyFromTurns(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("simple_tool_call")
	report, err := RunAll(t.Context(), newPaidConfig(t, "", BuildScript(w), func(n int) scripted.Fault {
		return map[int]scripted.Fault{2: scripted.RateLimited}[n]
	}), w)
	if err != nil {
		t.Fatal(err)
	}
	if use := report.Measured.Live; use.Requests != 3 || use.Retries != 1 || report.Results[0].Metrics[Turns].Value != 2 {
		t.Errorf("got %+v and %+v", use, report.Results[0].Metrics[Turns])
	}
}

func TestRunsWithModelErrorsAreExcluded(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("simple_tool_call").WithToolLatency(0)
	w.OutputSchema = []byte(`{"type":"object","required":["where"]}`)
	for expected, mutateScript := range map[string]func(*scripted.Script){
		"invalid arguments":           func(s *scripted.Script) { s.Turns[0][0].Arguments = []byte(`{"parcel_id":7}`) },
		"does not match outputSchema": func(s *scripted.Script) { s.Answer = "{}" },
		"skipped the call":            func(s *scripted.Script) { s.Turns = nil },
		"no answer after 6 turns": func(s *scripted.Script) {
			for range 9 {
				s.Turns = append(s.Turns, s.Turns[0])
			}
		},
	} {
		script := BuildScript(w)
		mutateScript(&script)
		report, err := RunAll(t.Context(), newPaidConfig(t, "", script, nil), w)
		if assertErrorContains(t, err, expected); len(report.Results) > 0 {
			t.Errorf("%s: got results %v", expected, report.Results)
		}
	}
}

func TestSingleTurnWorkloadReportsOverhead(t *testing.T) {
	t.Parallel()
	w, err := workload.Parse("chat", []byte(`{"name":"chat","expectedTurns":1,"agent":{"instructions":"Be brief.","userMessage":"Hello"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, cfg := range []Config{newScriptedConfig(t, ""), newPaidConfig(t, "", BuildScript(w), nil)} {
		report, err := RunAll(t.Context(), cfg, w)
		if err != nil || len(report.Results[0].Metrics[LoopOverhead].Samples) != 1 {
			t.Errorf("%s: got %+v, %v", cfg.Provider, report.Results, err)
		}
	}
}

func TestTokenEstimateBoundsScriptedUsage(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("multi_step_reasoning").WithToolLatency(0)
	report, err := RunAll(t.Context(), newScriptedConfig(t, ""), w)
	if err != nil {
		t.Fatal(err)
	}
	counted := report.Results[0].Metrics[InputTokens].Value
	if estimate, _ := estimateTokens(w); float64(estimate) < counted || float64(estimate) > 1.5*counted {
		t.Errorf("estimated %d input tokens for %v", estimate, counted)
	}
}

func TestMissingReasoningEffortFailsOnlyThatHarness(t *testing.T) {
	t.Parallel()
	w := loadBuiltin("simple_tool_call").WithToolLatency(0)
	scriptedConfig := newScriptedConfig(t, "omits-effort")
	scriptedConfig.Model = "gpt-6-luna"
	for _, cfg := range []Config{scriptedConfig, newPaidConfig(t, "omits-effort", BuildScript(w), nil)} {
		cfg.Filter = nil
		report, err := RunAll(t.Context(), cfg, w)
		assertErrorContains(t, err, `must send the value of BENCH_REASONING_EFFORT ("none" for gpt-6-luna)`)
		if len(report.Results) != 1 || report.Results[0].Framework != BuiltinFramework {
			t.Errorf("%s: got the results %+v, expected only those of %s", cfg.Provider, report.Results, BuiltinFramework)
		}
	}
}
