package bench_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
)

const (
	simulatedCaseCount = 5
	simulatedCaseCost  = 200 * time.Millisecond
)

// A noisySuite has cases whose samples are independent and normally distributed around cost.
type noisySuite struct {
	*simulatedHost
	cost float64
}

func (s noisySuite) Cases(context.Context, time.Duration) (cases []bench.Case, _ error) {
	for i := range simulatedCaseCount {
		cases = append(cases, bench.Case{Name: fmt.Sprint("Row", i), Fresh: true})
	}
	return cases, nil
}
func (s noisySuite) Open(context.Context) (bench.Session, error) { return s, nil }
func (s noisySuite) Close() error                                { return nil }

func (s noisySuite) Sample(context.Context, string, int64) (bench.Sample, error) {
	duration := s.cost * (1 + 0.08*s.random.NormFloat64())
	s.now = s.now.Add(time.Duration(duration))
	return bench.Sample{Measurements: []bench.Measurement{{Unit: bench.Nanoseconds, Total: duration, Ops: 1}}}, nil
}

// generateRuns returns two separate runs of suite, the second of which costs factor times as much.
func generateRuns(random *rand.Rand, noise noiseModel, suite string, factor float64) bench.StoredResults {
	var runs [2]*bench.Results
	for side, factor := range []float64{1, factor} {
		runs[side] = noise.generateFile(random, simulatedCaseCount, 10, func(int) float64 { return factor })
		runs[side].Host = host.Record{CPU: "simulated"}
		for i := range runs[side].Results {
			runs[side].Results[i].Suite = suite
		}
	}
	return bench.StoredResults{Base: runs[0], Head: runs[1]}
}

// simulatePullRequest reports whether a pull request fails when every benchmark costs factor times as much, and
// each limit equals head's true cost. It has a paired suite, a stored suite, two result files and limits. With
// hasSeparateBudgets, each kind of test and each file is evaluated alone, and so spends the whole budget.
func simulatePullRequest(b *testing.B, seed uint64, factor float64, hasSeparateBudgets bool) bool {
	h, headCost := newSimulatedHost(seed), factor*float64(simulatedCaseCost)
	pairs := []bench.Pair{{Name: "paired", Base: noisySuite{h, float64(simulatedCaseCost)}, Head: noisySuite{h, headCost}}}
	limits := bench.Rules{{Match: "paired", Max: &bench.Bound{Value: headCost}}}
	// Without history, the stored method assumes that the ratio of two runs has a deviation of 10%.
	stored := generateRuns(h.random, noiseModel{sample: 0.03, row: 0.1 / math.Sqrt2}, "stored", factor)
	var files []bench.FileResults
	for _, name := range []string{"file1", "file2"} {
		files = append(files, bench.FileResults{StoredResults: generateRuns(h.random, noiseModel{sample: 0.08, row: 0.05}, name, factor)})
	}
	opts := h.newOptions()
	if !hasSeparateBudgets {
		opts.Rules, opts.Tests = limits, bench.TestPlan{HasPaired: true, HasStored: true, FileCount: len(files)}
	}
	samples, err := bench.CollectSamples(b.Context(), pairs, opts)
	if err != nil {
		b.Fatal(err)
	}
	if !hasSeparateBudgets {
		return bench.Evaluate(bench.Evidence{Samples: samples, Stored: []bench.StoredResults{stored}, Files: files}, opts).Verdict == bench.Fail
	}
	c := bench.Evaluate(bench.Evidence{Samples: samples}, opts)
	var headResults []bench.Result
	for _, row := range c.Rows {
		headResults = append(headResults, bench.Result{Suite: row.Suite, Metric: row.Metric, Samples: row.HeadSamples})
	}
	c = bench.AppendRows(c, bench.Evaluate(bench.Evidence{Stored: []bench.StoredResults{stored}}, opts),
		bench.Evaluate(bench.Evidence{Files: files[:1]}, opts), bench.Evaluate(bench.Evidence{Files: files[1:]}, opts))
	return c.Verdict == bench.Fail || len(limits.ListLimitViolations(headResults)) > 0
}

// BenchmarkFalsePositiveRate reports the percentage of simulated pull requests without a regression that
// fail, with its 95% Clopper-Pearson interval. Each iteration is one seeded pull request:
//
//	go test ./bench -run '^$' -bench FalsePositiveRate -benchtime 10000x
func BenchmarkFalsePositiveRate(b *testing.B) {
	halfTolerance := math.Sqrt(1 + bench.DefaultOptions().Tolerance)
	for _, scenario := range []struct {
		name               string
		factor             float64
		hasSeparateBudgets bool
	}{{"unchanged", 1, false}, {"half-tolerance", halfTolerance, false}, {"half-tolerance-separate-budgets", halfTolerance, true}} {
		b.Run(scenario.name, func(b *testing.B) {
			var trialCount, failureCount float64
			for b.Loop() {
				if trialCount++; simulatePullRequest(b, uint64(trialCount), scenario.factor, scenario.hasSeparateBudgets) {
					failureCount++
				}
			}
			low, high := 0.0, 1.0
			if failureCount > 0 {
				low = distuv.Beta{Alpha: failureCount, Beta: trialCount - failureCount + 1}.Quantile(0.025)
			}
			if failureCount < trialCount {
				high = distuv.Beta{Alpha: failureCount + 1, Beta: trialCount - failureCount}.Quantile(0.975)
			}
			b.ReportMetric(100*failureCount/trialCount, "%failed")
			b.ReportMetric(100*low, "%low")
			b.ReportMetric(100*high, "%high")
			if low > 0.01 && !scenario.hasSeparateBudgets {
				b.Errorf("%g of %g pull requests failed, which is significantly more than 1%%", failureCount, trialCount)
			}
		})
	}
}
