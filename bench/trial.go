package bench

import (
	"errors"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

// A side indexes the two versions of the code.
type side int

const (
	base side = iota
	head
)

// A subject is one suite under measurement.
type subject struct {
	name   string
	suites [2]Suite // nil on a side that lacks the suite
	errs   [2]error // why a side could not list its cases
	trials []*trial
	// conflicts counts the latest cases in a row that could not run beside the other side.
	conflicts int
}

// A trial is one case under measurement.
type trial struct {
	suite, name string
	options     *Options
	cases       [2]*Case // nil on a side that lacks the case
	errs        [2]error
	plan        plan
	// suits holds the plan that each side would have alone.
	suits  [2]plan
	series []*series
	// alone is set once the sides have failed side by side, as they do over a port or a lock.
	alone bool
	// lengthy is set where a round is one sample a side.
	lengthy bool
	// rounds counts those of the current stage.
	rounds    int
	spent     time.Duration
	lastRound time.Duration
	noise     []float64
	// void holds the reasons of the samples that did not count, and halted why no more can be had.
	void   [2][]string
	halted error
	// named finds a series, of which a harness may report thousands.
	named map[Key]*series
	// termination holds each side's least complete output.
	termination [2]Termination
	// intermittent holds the metrics that only some runs of head reported.
	intermittent map[Key]bool
}

// A series is one metric's values, a pair for each round.
type series struct {
	Metric
	tolerance float64
	hasLimit  bool
	values    [2][]float64
	screen    []statistics.Round
	confirm   []statistics.Round
	suspected bool // rounds go to confirm
	// scatter holds, for each round, its slices' variance times its length in nanoseconds.
	scatter []float64
	// typical holds, for each round of fine slices that waited much for a CPU, the ratio of its median slices as timed.
	typical []float64
	stop    stopReason
}

// A stopReason records why a series receives no more rounds. It determines which test is valid for them.
type stopReason int

const (
	notStopped           stopReason = iota // still being sampled, or base failed first
	stoppedAtScreening                     // screening did not select it as a candidate
	stoppedAtSampleCount                   // it has the fixed number of samples of a [Case.Exact]
	stoppedAtInterim                       // an interim analysis found enough rounds
	stoppedAtBudget                        // the time or round budget ended
)

// sides returns those to sample: none without a working head, and no base that fails.
func (t *trial) sides() []side {
	switch {
	case !t.works(head):
		return nil
	case !t.works(base):
		return []side{head}
	}
	return []side{base, head}
}

func (t *trial) works(s side) bool { return t.cases[s] != nil && t.errs[s] == nil }
func (t *trial) paired() bool      { return t.works(base) && t.works(head) }

// fails reports a failure on s, as opposed to a skip or an absence.
func (t *trial) fails(s side) bool {
	return t.errs[s] != nil && !errors.Is(t.errs[s], ErrSkipped)
}

// recordCompleteness accumulates what sample says of the harness's output. Warm-up samples count too.
func (t *trial) recordCompleteness(s side, sample Sample) {
	if sample.Termination.IsLessComplete(t.termination[s]) {
		t.termination[s] = sample.Termination
	}
	if s == head {
		for _, m := range sample.Intermittent {
			t.intermittent[Key{t.suite, m.Name, m.Unit}] = true
		}
	}
}

func (t *trial) seriesOf(m Metric) *series {
	key := Key{t.suite, m.Name, m.Unit}
	if t.named[key] == nil {
		rule := t.options.Rules.For(key)
		t.named[key] = &series{Metric: rule.applyToMetric(m), tolerance: rule.getTolerance(t.options.Tolerance), hasLimit: rule.hasLimit()}
		t.series = append(t.series, t.named[key])
	}
	return t.named[key]
}

// open returns the series that still need rounds.
func (t *trial) open() (open []*series) {
	if !t.paired() {
		return nil
	}
	for _, s := range t.series {
		if s.stop == notStopped && s.Kind != Info && len(s.screen) > 0 {
			open = append(open, s)
		}
	}
	return open
}

// span returns how long each side must work for a round to be precise to about
// a share of the tolerance: little on a steady benchmark, and more on a bursty one.
func (t *trial) span(share float64) (span time.Duration) {
	for _, s := range t.open() {
		precision := share * max(s.tolerance, 0.01)
		if typical := computeMedian(s.scatter); typical != nil {
			span = max(span, time.Duration(min(*typical/(precision*precision), float64(longestRound))))
		}
	}
	return span
}

// rounds returns those that the verdict rests on: the fresh ones, once there are enough.
func (s *series) rounds() []statistics.Round {
	if len(s.confirm) >= statistics.MinRounds {
		return s.confirm
	}
	return s.screen
}

// hasEnoughRounds reports whether an interim analysis at level alpha is decisive, or the
// screening and confirmation rounds together rule out a regression.
func (s *series) hasEnoughRounds(alpha float64) bool {
	estimate := s.evidence()
	return estimate.ClassifyInterim(s.tolerance, alpha) != verdict.Inconclusive ||
		(!estimate.ExceedsTolerance(s.tolerance) && !s.masked() && statistics.EstimatePairedChange(slices.Concat(s.screen, s.confirm), s.getScale()).RulesOutChange(s.tolerance))
}

// masked reports that screening's slices typically regressed before their waits were
// taken off. The kernel counts some waits of parallel work and not others, which can hide a change.
func (s *series) masked() bool {
	return len(s.typical) > len(s.screen)/2 && *computeMedian(s.typical) > 1+s.tolerance
}

func (s *series) evidence() statistics.ChangeEstimate {
	return statistics.EstimatePairedChange(s.rounds(), s.getScale())
}
