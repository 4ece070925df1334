package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/org/fathom-bench/bench/host"
)

// usualCase is the budget that a fast case needs, with its share for suspects.
const usualCase = 750 * time.Millisecond

// A sampler takes rounds of samples from suites, within a budget.
type sampler struct {
	Options
	subjects []*subject
	// count is how many trials there were to sample at the start, and at least 1.
	count   int
	started time.Time
	// excused is time that the budget does not count: listing, and waiting for code that hangs.
	excused time.Duration
	watch   *host.Watch
	// thrift is below 1 when rounds must be shorter than usual to fit the budget.
	thrift    float64
	exhausted bool
	progress  Progress
	random    *rand.Rand
	// shared holds the cases of every shard.
	shared []ShardCase
	// candidateCount is the number of series that screening left undecided.
	candidateCount int
}

// newSampler lists the cases of every suite.
func newSampler(ctx context.Context, pairs []Pair, opts Options) (*sampler, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	if opts.Clock == nil {
		opts.Clock = time.Now
	}
	s := &sampler{Options: opts, started: opts.Clock(), watch: host.Start(ctx)}
	s.random = rand.New(rand.NewPCG(uint64(s.started.UnixNano()), 0))
	s.begin("listing", len(pairs))
	for _, pair := range pairs {
		s.step(pair.Name)
		s.subjects = append(s.subjects, s.list(ctx, pair))
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	s.selectShardCases()
	s.excused, s.count = s.since(s.started), max(1, len(s.trials()))
	const leastThrift = 0.25
	affordable := float64(s.Budget) / float64(usualCase)
	s.thrift = max(leastThrift, min(1, affordable/float64(s.count)))
	return s, nil
}

// list matches the two sides' cases by name, in head's order.
func (s *sampler) list(ctx context.Context, pair Pair) *subject {
	sub := &subject{name: pair.Name, suites: [2]Suite{base: pair.Base, head: pair.Head}}
	byName := map[string]*trial{}
	var failing [2][]Case
	for _, side := range []side{head, base} {
		if sub.suites[side] == nil {
			continue
		}
		var cases []Case
		cases, sub.errs[side] = sub.suites[side].Cases(ctx, s.Timeout)
		for _, c := range cases {
			if c.Err != nil {
				failing[side] = append(failing[side], c)
			}
			if c.Name != "" && s.Filter != nil && !s.Filter(sub.name, c.Name) {
				continue
			}
			t := byName[c.Name]
			if t == nil {
				t = &trial{name: c.Name, suite: sub.name, options: &s.Options, named: map[Key]*series{}, intermittent: map[Key]bool{}}
				byName[c.Name] = t
				sub.trials = append(sub.trials, t)
			}
			t.cases[side], t.errs[side] = &c, cmp.Or(s.Rules.getSkipError(sub.name, c.Name), c.Err)
			t.termination[side] = c.Termination
		}
	}
	// A case that fails before it names its parts has failed for each of them.
	for side, cases := range failing {
		for _, c := range cases {
			for _, t := range sub.trials {
				if t.cases[side] == nil && strings.HasPrefix(t.name, c.Name+"/") {
					t.cases[side], t.errs[side] = &c, c.Err
				}
			}
		}
	}
	return sub
}

// trials returns those that can be sampled.
func (s *sampler) trials() (all []*trial) {
	for _, sub := range s.subjects {
		for _, t := range sub.trials {
			if t.works(head) {
				all = append(all, t)
			}
		}
	}
	return all
}

// A sweep is one more round for every trial that wants one.
type sweep struct {
	wants func(*trial) bool
	// span is the least that each side works in the round. It works longer if
	// that is what it takes to reach precision, a share of the tolerance, where that is not 0.
	span      time.Duration
	precision float64
	// samples is the fewest a side in the round.
	samples int
	// layout, if not 0, is the seed of the code layout to use.
	layout int
	// share is how much of the budget may be gone when a trial's round starts.
	share float64
}

// sweep goes suite by suite, so that a row's rounds lie far apart in time and
// one burst of noise cannot touch many. It reports whether it sampled anything.
func (s *sampler) sweep(ctx context.Context, sw sweep) (sampled bool, err error) {
	for _, sub := range s.subjects {
		due := slices.DeleteFunc(slices.Clone(sub.trials), func(t *trial) bool { return !t.works(head) || t.exact() || !sw.wants(t) })
		if len(due) == 0 || !s.within(sw.share) {
			continue
		}
		sampled = true
		s.calibrate(ctx, sub, due, sw.share)
		start := s.Clock()
		if err := sub.shuffle(ctx, sw.layout); err != nil {
			return false, err
		}
		for _, t := range due {
			t.spent += s.since(start) / time.Duration(len(due))
		}
		s.round(ctx, sub, due, sw)
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
	}
	return sampled, nil
}

// within reports whether less than share of the budget is gone. It is asked
// only when there is work to do, so a no is remembered.
func (s *sampler) within(share float64) bool {
	if s.spent() < share {
		return true
	}
	s.exhausted = true
	return false
}

// spent returns the share of the budget that is gone.
func (s *sampler) spent() float64 { return float64(s.since(s.started)-s.excused) / float64(s.Budget) }

func (s *sampler) since(start time.Time) time.Duration { return s.Clock().Sub(start) }

func (s *sampler) begin(stage string, steps int) { s.progress = Progress{Stage: stage, Total: steps} }

func (s *sampler) step(detail string) {
	if s.Progress != nil {
		s.progress.Detail = detail
		if s.progress.Done >= s.progress.Total {
			s.progress.Total = 0 // noise decides how much is left
		}
		s.Progress(s.progress)
	}
	s.progress.Done++
}

// host describes the machine as it was during the run.
func (s *sampler) host(ctx context.Context) host.Record {
	record := s.watch.Record(ctx)
	var noise []float64
	for _, t := range s.trials() {
		noise = append(noise, t.noise...)
	}
	if median, err := stats.Median(noise); err == nil {
		record.Noise = median
	}
	return record
}

// budgetNotes says so when the budget cut the run short, and what would do.
func (s *sampler) budgetNotes(rounds int) []string {
	if !s.exhausted && s.thrift == 1 {
		return nil
	}
	var cost time.Duration
	sampled, all := 0, s.trials()
	for _, t := range all {
		if t.lastRound > 0 {
			cost, sampled = cost+t.lastRound, sampled+1
		}
	}
	// Twice the plain rounds leaves room for calibration and for suspects.
	need := float64(usualCase)
	if sampled > 0 {
		need = max(need, 2*float64(rounds)*float64(cost)/float64(sampled)/s.thrift)
	}
	enough := max(time.Duration(need)*time.Duration(len(all)), 2*s.since(s.started))
	effect := "so rounds were shortened"
	if s.exhausted {
		effect = "and ran out"
	}
	return []string{fmt.Sprintf("The budget of %v is too small for what was selected, %s. Try a budget of %dm.",
		s.Budget, effect, enough/time.Minute+1)}
}
