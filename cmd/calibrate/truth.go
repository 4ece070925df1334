package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/org/fathom-bench/internal/statistics"
)

// listPercents returns the percentages of work that pull requests add.
func listPercents() []int { return []int{0, 5, 15, 30} }

// A truthRound holds seconds an operation, by benchmark and percent, from
// ordinary runs of one plain binary for each percent.
type truthRound map[string]map[int]float64

// measureTruth links every binary with a different code layout, so that the estimate over many rounds describes
// the code and not one build.
func (r *calibrationRunner) measureTruth(ctx context.Context, random *rand.Rand) (truthRound, error) {
	binaries := map[int]plainBinary{}
	for _, percent := range listPercents() {
		binary, err := buildPlainBinary(ctx, r.tempDirectory, newUniformChange(listScalableBenchmarks(), percent), random, fmt.Sprintf("-ldflags=-w -randlayout=%d", 1+random.IntN(1e9)))
		if err != nil {
			return nil, err
		}
		defer binary.removeDirectory()
		binaries[percent] = binary
	}
	round := truthRound{}
	for _, name := range listScalableBenchmarks() {
		round[name] = map[int]float64{}
		length := "100ms"
		if name == "Churn" {
			length = "700ms" // many collections
		}
		for _, i := range random.Perm(len(listPercents())) {
			run, err := binaries[listPercents()[i]].runBenchmark(ctx, name, "-test.benchtime="+length)
			if err != nil {
				return nil, err
			}
			round[name][listPercents()[i]] = run.Seconds[0]
		}
	}
	return round, nil
}

// estimateTrueBenchmarkChange estimates the effect of adding percent of work to the benchmark called name.
func estimateTrueBenchmarkChange(rounds []truthRound, name string, percent int) statistics.ChangeEstimate {
	var pairs []statistics.Round
	for _, round := range rounds {
		pairs = append(pairs, statistics.Round{Base: round[name][0], Head: round[name][percent]})
	}
	return statistics.EstimatePairedChange(pairs, statistics.Scale{})
}
