package live

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/workload"
)

// These benchmarks fail if a performance target is missed. Run each with -benchtime=1x.

func runScripted(b *testing.B, latency time.Duration, w workload.Workload, harnesses ...ebp.Harness) []Result {
	cfg := DefaultConfig()
	cfg.Provider, cfg.ScriptedLatency, cfg.Harnesses = Scripted, latency, harnesses
	report, err := RunAll(b.Context(), cfg, w)
	if err != nil {
		b.Fatal(err)
	}
	return report.Results
}

func toMicroseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func BenchmarkWaitingIsNotOverhead(b *testing.B) {
	for _, w := range workload.All() {
		b.Run(w.Name, func(b *testing.B) {
			for b.Loop() {
				none := runScripted(b, 0, w.WithToolLatency(0))[0].LoopOverhead
				slow := runScripted(b, 200*time.Millisecond, w.WithToolLatency(20*time.Millisecond))[0].LoopOverhead
				b.ReportMetric(toMicroseconds(none), "instant-µs")
				b.ReportMetric(toMicroseconds(slow), "waiting-µs")
				if (slow - none).Abs() > 500*time.Microsecond {
					b.Errorf("overhead is %v with no latency and %v with it", none, slow)
				}
			}
		})
	}
}

func BenchmarkExtraWorkIsRead(b *testing.B) {
	for b.Loop() {
		results := runScripted(b, 0, loadBuiltin("multi_step_reasoning").WithToolLatency(0), newTestHarness(b, "plain"), newTestHarness(b, "busy"))
		extra := results[2].LoopOverhead - results[1].LoopOverhead
		b.ReportMetric(toMicroseconds(extra), "extra-µs")
		if (extra - 2*time.Millisecond).Abs() > 200*time.Microsecond {
			b.Errorf("2 ms of work a turn read as %v", extra)
		}
	}
}

// BenchmarkAgainstFrameworks needs FATHOM, the path of a built fathom, and the
// example harnesses installed as described in docs/harnesses.md.
func BenchmarkAgainstFrameworks(b *testing.B) {
	program := os.Getenv("FATHOM")
	if program == "" {
		b.Skip("FATHOM is not set")
	}
	// Use the real executable, because the test binary has a shorter cold start.
	builtinHarness, _ := NewBuiltinHarness(program)
	builtinHarness.Name = "built"
	harnesses := []ebp.Harness{builtinHarness}
	for _, name := range []string{"harness-langgraph", "harness-vercel-ai"} {
		found, err := ebp.Load("../../examples", filepath.Join(name, "harness.toml"))
		if err != nil {
			b.Fatal(err)
		}
		harnesses = append(harnesses, found...)
	}
	for _, w := range workload.All() {
		b.Run(w.Name, func(b *testing.B) {
			for b.Loop() {
				results := runScripted(b, 0, w.WithToolLatency(0), harnesses...)[1:]
				for metric, target := range map[string]float64{LoopOverhead: 0.5, ColdStart: 0.1, PeakMemory: 0.5} {
					best := math.Inf(1)
					for _, r := range results {
						b.ReportMetric(r.Metrics[metric].Value, r.Framework+"-"+metric+"-"+r.Metrics[metric].Unit)
						if r.Framework != builtinHarness.Name {
							best = min(best, r.Metrics[metric].Value)
						}
					}
					ratio := results[0].Metrics[metric].Value / best
					if b.ReportMetric(ratio, metric+"-ratio"); !(ratio <= target) {
						b.Errorf("%s is %.3f of the better framework's, and the target is %v", metric, ratio, target)
					}
				}
			}
		})
	}
}
