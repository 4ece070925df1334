package bench

import (
	"context"
	"slices"
	"time"

	"github.com/org/fathom-bench/internal/statistics"
)

const (
	// Each side works for between shortestRound and longestRound.
	shortestRound = 16 * time.Millisecond
	longestRound  = 400 * time.Millisecond
	// A row that screeningRounds have not cleared is a suspect.
	screeningRounds = 16
	// screeningShare of the budget is all that screening gets, once every row has two rounds.
	screeningShare = 0.75
	// An undecided row gets rowBudget, or slowRowRounds if they take longer.
	rowBudget     = 20 * time.Second
	slowRowRounds = 11
	// Rounds of one sample need more.
	lengthyRounds = 44
)

// screen samples every case until a regression is ruled out or confirmation is needed. Its rounds never establish
// a regression, so it needs no correction for the number of metrics.
func (s *sampler) screen(ctx context.Context) error {
	s.begin("measuring", len(s.trials())*(statistics.MinRounds+2))
	for round := range screeningRounds {
		sw := s.pairedSweep(round, 0.6)
		sw.wants = func(t *trial) bool { return t.rounds <= round && s.unscreened(t) }
		if round >= 2 {
			sw.share = screeningShare
		}
		if sampled, err := s.sweep(ctx, sw); err != nil || !sampled {
			return err
		}
	}
	return nil
}

// pairedSweep aims for a precision that is a share of the tolerance, and for
// more once a row has been undecided for eight rounds.
func (s *sampler) pairedSweep(round int, share float64) sweep {
	if round >= 8 {
		share *= 2.0 / 3
	}
	return sweep{
		span:      time.Duration(float64(shortestRound) * s.thrift),
		precision: share,
		samples:   (s.Iterations + statistics.MinRounds - 1) / statistics.MinRounds,
		share:     1,
	}
}

// unscreened reports whether another screening round could clear the trial.
func (s *sampler) unscreened(t *trial) bool {
	if t.rounds < 2 {
		return true
	}
	// Where rounds are so dear that the budget holds few, they are kept for confirming.
	room := s.room(t)
	dear := t.plan.slowSetup() || (t.lengthy && room < statistics.MinRounds)
	cleared := true
	for _, series := range t.open() {
		e := series.evidence()
		if e.ExceedsTolerance(series.tolerance) && (t.rounds >= statistics.MinRounds && e.ExcludesZero() || dear) {
			return false
		}
		// A limit test has no confirmation stage, so it gets a fixed number of rounds here.
		cleared = cleared && e.RulesOutChange(series.tolerance) && (!series.hasLimit || t.rounds >= s.Iterations)
	}
	// Most of a row's budget is kept for confirming.
	affordable := !dear && t.spent < t.budget()/3
	return t.rounds < statistics.MinRounds || (affordable && !cleared) || (t.lengthy && t.rounds < min(s.Iterations, room))
}

// room returns how many of the trial's rounds fit in its part of a third of the budget.
func (s *sampler) room(t *trial) int {
	return int(s.Budget / 3 / time.Duration(s.count) / max(t.lastRound, 1))
}

// confirm samples the suspects until each is decided or out of budget.
func (s *sampler) confirm(ctx context.Context) error {
	suspects := s.accuse()
	if s.candidateCount = suspects; suspects == 0 {
		return nil
	}
	alpha := s.allocateAlpha(TestPlan{HasPaired: true}).paired / float64(suspects)
	for _, sub := range s.subjects {
		s.recalibrate(ctx, sub)
	}
	s.begin("confirming", 0)
	for round := 1; round <= statistics.MaxRounds; round++ {
		sw := s.pairedSweep(round-1, 0.35)
		sw.layout = round
		sw.wants = (*trial).undecided
		// The last of the budget goes first to the rows that look like regressions.
		if s.spent() >= screeningShare && slices.ContainsFunc(s.trials(), s.worrying) {
			sw.wants = s.worrying
		}
		sampled, err := s.sweep(ctx, sw)
		if err != nil {
			return err
		}
		if !sampled {
			break
		}
		s.eachOpen(func(series *series) {
			if statistics.IsInterimAnalysisRound(len(series.confirm)) && series.hasEnoughRounds(alpha) {
				series.stop = stoppedAtInterim
			}
		})
	}
	s.eachOpen(func(series *series) { series.stop = stoppedAtBudget })
	return nil
}

// undecided reports whether a suspect needs another round and may have one.
func (t *trial) undecided() bool {
	return len(t.open()) > 0 && (t.rounds < statistics.MinRounds || t.spent+t.lastRound <= t.budget())
}

func (s *sampler) worrying(t *trial) bool {
	return t.undecided() && slices.ContainsFunc(t.open(), func(series *series) bool {
		return statistics.EstimatePairedChange(slices.Concat(series.screen, series.confirm), series.getScale()).ExceedsHalfTolerance(series.tolerance)
	})
}

func (t *trial) budget() time.Duration {
	if t.lengthy {
		return max(rowBudget, lengthyRounds*t.lastRound)
	}
	return max(rowBudget, slowRowRounds*t.lastRound)
}

// accuse settles the rows that screening cleared and counts the rest.
func (s *sampler) accuse() (suspects int) {
	for _, t := range s.trials() {
		if t.exact() { // it gets no fresh data, so each of its rows is a chance to be wrong
			for _, series := range t.open() {
				series.stop = stoppedAtSampleCount
				suspects++
			}
			continue
		}
		t.rounds = 0
		for _, series := range t.open() {
			if series.evidence().RulesOutChange(series.tolerance) && !series.masked() {
				series.stop = stoppedAtScreening
				continue
			}
			series.suspected = true
			suspects++
		}
	}
	return suspects
}

func (s *sampler) eachOpen(do func(*series)) {
	for _, t := range s.trials() {
		for _, series := range t.open() {
			do(series)
		}
	}
}
