package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/isolation"
)

// collectEvidence samples pairs: in alternation where base can run, and otherwise head alone, against stored
// results. It divides the false-alarm budget before sampling, and returns the options that record the division.
func collectEvidence(ctx context.Context, s *session, pairs []*pair, against Base) (e bench.Evidence, opts bench.Options, err error) {
	e.BaseNotRun, e.IsolationFaults = map[string]bool{}, map[string]bench.IsolationFault{}
	opts = s.getSamplingOptions()
	var alternated []bench.Pair
	var headOnly []*pair
	for _, p := range pairs {
		hasStored := hasStoredSuite(against.Stored, p.name)
		if p.unpairable == nil && p.fault != nil && p.base.Benchmarks != nil && hasStored {
			p.unpairable = p.fault
		}
		switch {
		case p.isOverwritten():
			e.Uncompared = append(e.Uncompared, bench.UncomparedSuite{Suite: p.name, BaseErr: p.unpairable, Method: bench.Paired})
		case p.isSkipped():
			e.Identical = append(e.Identical, p.name)
		case p.unpairable != nil && hasStored:
			headOnly = append(headOnly, p)
		default:
			alternated, e.BaseNotRun[p.name] = append(alternated, p.getSamplers()), p.unpairable != nil && p.head.command != ""
			opts.Tests.HasPaired = opts.Tests.HasPaired || (p.unpairable == nil && p.base.Benchmarks != nil && p.head.Benchmarks != nil)
		}
	}
	opts.Tests.HasStored, opts.Tests.FileCount = len(headOnly) > 0, len(s.head.files)

	if e.Samples, err = bench.CollectSamples(ctx, alternated, opts); err != nil {
		return e, opts, err
	}
	if len(headOnly) > 0 {
		stored, err := measureAgainstStored(ctx, s, headOnly, against, opts.Budget-e.Samples.Duration)
		if err != nil {
			return e, opts, err
		}
		e.Stored = []bench.StoredResults{stored}
	}
	for _, p := range pairs {
		if fault := p.findFault(); fault != nil {
			e.IsolationFaults[p.name] = bench.IsolationFault{Reason: fault.Reason, AffectsHead: fault.AffectsHead}
		}
	}
	for _, file := range s.head.files {
		e.Files = append(e.Files, pairResultFile(s, file, against, s.head.describeHost(e.Samples.Host)))
	}
	e.Missing, e.Deleted = findMissingSuites(s, against)
	return e, opts, nil
}

// getSamplers returns the two sides to sample in alternation.
func (p *pair) getSamplers() bench.Pair {
	samplers := bench.Pair{Name: p.name, Base: p.base.Benchmarks, Head: p.head.Benchmarks}
	if p.observedHead != nil {
		samplers.Head = p.observedHead
	}
	if p.unpairable != nil {
		samplers.Base = unavailableSuite{p.unpairable}
	} else if p.observedBase != nil && samplers.Base != nil {
		samplers.Base = p.observedBase
	}
	return samplers
}

// findFault returns p.fault, or else a fault that sampling revealed, or nil.
func (p *pair) findFault() *isolation.Fault {
	if p.fault != nil || p.observedBase == nil {
		return p.fault
	}
	return p.observedBase.GetRecurringFault()
}

// An unavailableSuite is a base that cannot run. It returns the reason, so that the reason gets a row.
type unavailableSuite struct{ err error }

func (u unavailableSuite) Cases(context.Context, time.Duration) ([]bench.Case, error) {
	return nil, u.err
}
func (u unavailableSuite) Open(context.Context) (bench.Session, error) { return nil, u.err }
func (u unavailableSuite) Close() error                                { return nil }

// measureAgainstStored measures the head of each of pairs within budget, and returns the results with the stored ones.
func measureAgainstStored(ctx context.Context, s *session, pairs []*pair, against Base, budget time.Duration) (stored bench.StoredResults, err error) {
	// The stored results were measured with every ignored file.
	if err := s.guard.Ignored.CopyWithheldFiles(ctx, s.head.Side); err != nil {
		return stored, err
	}
	var heads []suite
	var notes []string
	isMeasured := map[string]bool{}
	for _, p := range pairs {
		reason, _, _ := strings.Cut(p.unpairable.Error(), "\n")
		notes = append(notes, fmt.Sprintf("Base %s, so stored numbers stand in for it. They show only large changes in time.", reason))
		heads, isMeasured[p.name] = append(heads, p.head), true
	}
	opts := s.getSamplingOptions()
	opts.Budget = max(budget, 1)
	head, err := bench.Measure(ctx, listSamplers(heads), opts)
	if err != nil {
		return stored, err
	}
	slices.Sort(notes)
	head.Notes = append(slices.Compact(notes), head.Notes...)
	base := selectStoredResults(against.Stored, opts, func(suite string) bool { return isMeasured[suite] })
	base.Results = slices.DeleteFunc(base.Results, newDeselectedAgentTest(s.plan, head))
	return bench.StoredResults{Base: base, Head: head, History: against.Stored.History.NewValueLookup(head.Host), IsAncestor: base.Commit != against.Commit}, nil
}

func hasStoredSuite(stored *baseline.Baseline, suite string) bool {
	return stored != nil && slices.ContainsFunc(stored.Results.Results, func(r bench.Result) bool { return r.Suite == suite })
}

// selectStoredResults returns a copy of the results of stored, which may be nil, that pass includeSuite and opts.Filter.
func selectStoredResults(stored *baseline.Baseline, opts bench.Options, includeSuite func(suite string) bool) *bench.Results {
	var selected bench.Results
	if stored != nil {
		selected = stored.Results
	}
	selected.Results = slices.DeleteFunc(slices.Clone(selected.Results), func(r bench.Result) bool {
		return !includeSuite(r.Suite) || (opts.Filter != nil && !opts.Filter(r.Suite, r.CaseName()))
	})
	selected.Failures = slices.Clone(selected.Failures) // formats.Align may rename them
	return &selected
}
