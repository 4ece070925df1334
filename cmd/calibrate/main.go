// Command calibrate measures fathom's error rates on this machine.
//
// It generates pull requests whose true change is known and evaluates them, half under background load, with
// fathom and with two reference methods: one run on each side, and benchstat. With --suites it measures a command
// and an MCP server. docs/figures.md explains the tables that it prints.
package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/pflag"
)

// A calibrationRunner runs the steps of a calibration.
type calibrationRunner struct {
	recordDirectory, tempDirectory string
	seed                           uint64
	ordinary                       bool
	// benchmarks are the names that pull requests are sampled from.
	benchmarks []string
}

// A step runs count times. Every second run has background load.
type step struct {
	name  string
	count int
	help  string
	run   func(ctx context.Context, i int, noisy bool, random *rand.Rand) (records, error)
}

func (r *calibrationRunner) listSteps() []step {
	trials := func(generateChange func(i int, random *rand.Rand) change) func(context.Context, int, bool, *rand.Rand) (records, error) {
		return func(ctx context.Context, i int, noisy bool, random *rand.Rand) (records, error) {
			t, err := r.runTrial(ctx, generateChange(i, random), noisy, random)
			return records{Trials: []trial{t}}, err
		}
	}
	newReferenceStep := func(count int) func(context.Context, int, bool, *rand.Rand) (records, error) {
		return func(ctx context.Context, _ int, noisy bool, random *rand.Rand) (records, error) {
			p, err := r.measureReferenceRound(ctx, count, noisy, random)
			return records{Peers: []referenceRound{p}}, err
		}
	}
	return []step{
		{"truth", 24, "rounds of ordinary runs without load that estimate the true changes", func(ctx context.Context, _ int, _ bool, random *rand.Rand) (records, error) {
			round, err := r.measureTruth(ctx, random)
			return records{Truth: []truthRound{round}}, err
		}},
		{"innocent", 100, "pull requests that change nothing, or add 5% to everything", trials(func(i int, random *rand.Rand) change {
			return r.sampleChange(random, 5*(i/2%2), 6)
		})},
		{"slower", 26, "pull requests that add 15% to four benchmarks of six", trials(func(_ int, random *rand.Rand) change { return r.sampleChange(random, 15, 4) })},
		{"much-slower", 6, "the same with 30%", trials(func(_ int, random *rand.Rand) change { return r.sampleChange(random, 30, 4) })},
		{"faults", 6, "pull requests with five faults of other kinds", trials(func(int, *rand.Rand) change { return newUniformChange(listFaultBenchmarks(), 30) })},
		{"one-run", 4, "rounds of one run a side with a 10% threshold", newReferenceStep(1)},
		{"benchstat", 2, "rounds of -count=10 with benchstat's test", newReferenceStep(10)},
	}
}

func main() {
	if err := runCalibration(); err != nil {
		fmt.Fprintln(os.Stderr, "calibrate:", err)
		os.Exit(2)
	}
}

func runCalibration() (err error) {
	r := new(calibrationRunner)
	steps := r.listSteps()
	pflag.StringVar(&r.recordDirectory, "dir", ".fathom/calibration", "where records are kept; a stopped run continues from them")
	pflag.Uint64Var(&r.seed, "seed", 1, "seed of the pull requests and the background load")
	pflag.BoolVar(&r.ordinary, "ordinary", false, "use a fresh process for each sample, as fathom does without its driver")
	pflag.StringSliceVar(&r.benchmarks, "benchmarks", listScalableBenchmarks(), "benchmarks that pull requests are sampled from")
	for i := range steps {
		pflag.IntVar(&steps[i].count, steps[i].name, steps[i].count, steps[i].help)
	}
	replays := pflag.Int("replays", 100, "pull requests of 300 benchmarks, of each kind, replayed from the records")
	suites := pflag.StringSlice("suites", nil, "calibrate these kinds of suite instead of Go benchmarks: command, mcp")
	trials := pflag.Int("trials", 50, "pull requests without a regression, and as many at +15%, for each of --suites")
	loadSeed := pflag.Uint64("be-neighbour", 0, "only generate background load, with this seed, for up to 30 minutes")
	pflag.CommandLine.SortFlags = false
	pflag.Parse()
	if *loadSeed != 0 {
		generateBackgroundLoad(*loadSeed)
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if r.tempDirectory, err = os.MkdirTemp("", "fathom-calibrate-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.tempDirectory)
	if len(*suites) > 0 {
		return r.calibratePrograms(ctx, os.Stdout, *suites, *trials)
	}
	if err := os.MkdirAll(r.recordDirectory, 0o755); err != nil {
		return err
	}
	for _, s := range steps {
		if err := r.runStep(ctx, s); err != nil {
			return err
		}
	}
	all, err := loadRecords(r.recordDirectory)
	if err != nil {
		return err
	}
	replayResults, err := replayAll(ctx, all.Trials, *replays, r.newRandom("replay"))
	if err == nil {
		writeScores(os.Stdout, all, replayResults)
	}
	return err
}

func (r *calibrationRunner) runStep(ctx context.Context, s step) error {
	for i := range s.count {
		name := fmt.Sprintf("%s-%d-%03d", s.name, r.seed, i)
		path := filepath.Join(r.recordDirectory, name+".gob")
		if _, err := os.Stat(path); err == nil {
			continue
		}
		stepRecords, err := s.run(ctx, i, i%2 == 1, r.newRandom(name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(os.Stderr, "%s %d of %d\n", s.name, i+1, s.count)
		for _, t := range stepRecords.Trials {
			fmt.Fprintln(os.Stderr, t)
		}
		if err := stepRecords.writeFile(path); err != nil {
			return err
		}
	}
	return nil
}

func (r *calibrationRunner) newRandom(purpose string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	return rand.New(rand.NewPCG(r.seed, hash.Sum64()))
}
