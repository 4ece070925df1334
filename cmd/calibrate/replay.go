package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

const (
	replayedRowCount = 300
	// relinkDuration is the simulated time to link another code layout.
	relinkDuration = 500 * time.Millisecond
)

// A recording holds one benchmark's rounds in one trial. pool holds the rounds of every trial with the same
// benchmark, change and background load, and is sampled when rounds is exhausted.
type recording struct {
	rounds []recordedRound
	pool   *[]recordedRound
}

// selectRecordings returns the recordings of trials that have the given percent and background load.
func selectRecordings(trials []trial, percent int, noisy bool) (found []recording) {
	pools := map[string]*[]recordedRound{}
	for _, t := range trials {
		for _, name := range slices.Sorted(maps.Keys(t.Rounds)) {
			if t.Change[name] != percent || t.Noisy != noisy || !slices.Contains(listScalableBenchmarks(), name) {
				continue
			}
			if pools[name] == nil {
				pools[name] = new([]recordedRound)
			}
			*pools[name] = append(*pools[name], t.Rounds[name]...)
			found = append(found, recording{t.Rounds[name], pools[name]})
		}
	}
	return found
}

// A replay supplies recorded samples to the real sampler, with a simulated clock.
type replay struct {
	rows   map[string]*replayedRow
	cases  []bench.Case
	now    time.Time
	random *rand.Rand
}

type replayedRow struct {
	recording
	// played holds the rounds replayed so far, and startedRoundCounts how many each side has started.
	played             []recordedRound
	startedRoundCounts [2]int
}

// replayPullRequest evaluates a pull request with one benchmark for each of rows. Each benchmark is named by its
// index.
func replayPullRequest(ctx context.Context, rows []recording, random *rand.Rand) (*bench.Comparison, error) {
	r := &replay{rows: map[string]*replayedRow{}, now: time.Unix(0, random.Int64N(1e18)), random: random}
	for i, t := range rows {
		r.cases = append(r.cases, bench.Case{Name: fmt.Sprint(i)})
		r.rows[fmt.Sprint(i)] = &replayedRow{recording: t}
	}
	opts := bench.DefaultOptions()
	opts.Clock = func() time.Time { return r.now }
	return bench.Compare(ctx, []bench.Pair{{Name: "replay", Base: replayedSuite{r, 0}, Head: replayedSuite{r, 1}}}, opts)
}

type replayedSuite struct {
	*replay
	side int
}

func (s replayedSuite) Cases(context.Context, time.Duration) ([]bench.Case, error) {
	return s.cases, nil
}
func (s replayedSuite) Close() error { return nil }

func (s replayedSuite) Shuffle(ctx context.Context, _ int) error {
	if s.side == 0 {
		s.now = s.now.Add(relinkDuration)
	}
	return ctx.Err()
}

func (s replayedSuite) Open(context.Context) (bench.Session, error) {
	return &replayedSession{replayedSuite: s}, nil
}

type replayedSession struct {
	replayedSuite
	name   string
	slices []recordedSlice
	next   int
}

func (s *replayedSession) Sample(_ context.Context, name string, _ int64) (bench.Sample, error) {
	if name != s.name {
		row := s.rows[name]
		if n := len(row.played); n == row.startedRoundCounts[s.side] && n < len(row.rounds) {
			row.played = append(row.played, row.rounds[n])
		} else if n == row.startedRoundCounts[s.side] {
			row.played = append(row.played, (*row.pool)[s.random.IntN(len(*row.pool))])
		}
		s.name, s.slices, s.next = name, row.played[row.startedRoundCounts[s.side]][s.side], 0
		row.startedRoundCounts[s.side]++
	}
	// A longer round repeats its slices, but not the first, so it gains no precision that was not recorded.
	if s.next == len(s.slices) {
		s.next = min(1, len(s.slices)-1)
	}
	slice := s.slices[s.next]
	s.next++
	s.now = s.now.Add(slice.Wall)
	slice.Measurements = slices.Clone(slice.Measurements)
	return slice.Sample, nil
}

// replayRates holds the rates of pull requests with 300 benchmarks.
type replayRates struct{ falsePositives, detected, inconclusive rate }

// replayAll evaluates count pull requests without a regression, half of which have every benchmark at +5%, and
// count pull requests with one benchmark at +15%.
func replayAll(ctx context.Context, trials []trial, count int, random *rand.Rand) (rates replayRates, err error) {
	sampleRecordings := func(from []recording, n int) (rows []recording) {
		for range n {
			rows = append(rows, from[random.IntN(len(from))])
		}
		return rows
	}
	for i := range count {
		noisy, percent := i%2 == 1, 5*(i/2%2)
		unchanged, withinTolerance, slower := selectRecordings(trials, 0, noisy), selectRecordings(trials, percent, noisy), selectRecordings(trials, 15, noisy)
		if len(unchanged) == 0 || len(withinTolerance) == 0 || len(slower) == 0 {
			continue
		}
		c, err := replayPullRequest(ctx, sampleRecordings(withinTolerance, replayedRowCount), random)
		if err != nil {
			return rates, err
		}
		rates.falsePositives.addTrial(c.Verdict == bench.Fail || c.Verdict == bench.Error)
		for _, row := range c.Rows {
			if percent == 0 && row.Unit == bench.Nanoseconds {
				rates.inconclusive.addTrial(row.Verdict == verdict.Inconclusive)
			}
		}
		rows, regressedIndex := sampleRecordings(unchanged, replayedRowCount), random.IntN(replayedRowCount)
		rows[regressedIndex] = sampleRecordings(slower, 1)[0]
		if c, err = replayPullRequest(ctx, rows, random); err != nil {
			return rates, err
		}
		rates.detected.addTrial(slices.ContainsFunc(c.Rows, func(row bench.Row) bool {
			return row.Name == fmt.Sprint(regressedIndex) && row.Unit == bench.Nanoseconds && row.Verdict == verdict.Regressed
		}))
	}
	return rates, nil
}
