package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"golang.org/x/perf/benchmath"
)

// A referenceRound holds the measurements of the reference methods: all runs of base, then all runs of each pull
// request, with go test -count. Runs is indexed by percent and benchmark.
type referenceRound struct {
	Count int
	Noisy bool
	Runs  map[int]map[string]plainRun
}

// referenceBaseKey is the key of base in referenceRound.Runs.
const referenceBaseKey = -1

func (r *calibrationRunner) measureReferenceRound(ctx context.Context, count int, noisy bool, random *rand.Rand) (referenceRound, error) {
	round := referenceRound{Count: count, Noisy: noisy, Runs: map[int]map[string]plainRun{}}
	// Base runs between the two pull requests, so that it is adjacent in time to both.
	for _, percent := range []int{0, referenceBaseKey, 15} {
		binary, err := buildPlainBinary(ctx, r.tempDirectory, newUniformChange(listScalableBenchmarks(), max(percent, 0)), random)
		if err != nil {
			return round, err
		}
		round.Runs[percent] = map[string]plainRun{}
		err = runWithBackgroundLoad(noisy, random, func() (err error) {
			for _, name := range listScalableBenchmarks() {
				if round.Runs[percent][name], err = binary.runBenchmark(ctx, name, fmt.Sprintf("-test.count=%d", count)); err != nil {
					break
				}
			}
			return err
		})
		binary.removeDirectory()
		if err != nil {
			return round, err
		}
	}
	return round, nil
}

// detectsRegression reports whether the benchmark is over 10% slower and, if p.Count exceeds 1, significantly so
// by benchstat's test.
func (p referenceRound) detectsRegression(name string, percent int) bool {
	base := benchmath.NewSample(p.Runs[referenceBaseKey][name].Seconds, &benchmath.DefaultThresholds)
	head := benchmath.NewSample(p.Runs[percent][name].Seconds, &benchmath.DefaultThresholds)
	slower := benchmath.AssumeNothing.Summary(head, 0.95).Center > 1.1*benchmath.AssumeNothing.Summary(base, 0.95).Center
	if p.Count == 1 {
		return slower
	}
	test := benchmath.AssumeNothing.Compare(base, head)
	return slower && test.P <= test.Alpha
}
