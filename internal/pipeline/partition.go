package pipeline

import (
	"fmt"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/suites"
)

// A partition divides a check among the versions of the code that one baseline's results describe.
// There are several after a partial save. A benchmark that is in no part belongs to the first part that has its suite, or else to part 0.
type partition struct {
	baselines []*baseline.Baseline
	// owners maps each benchmark and case, and with no name each suite, to an index of baselines.
	owners map[bench.Key]int
}

// partitionBaseline returns the parts of saved that the run selects, and at least one.
func partitionBaseline(s *session, saved *baseline.Baseline) *partition {
	all := saved.SplitByCode()
	p := &partition{owners: map[bench.Key]int{}}
	for _, part := range all {
		if slices.ContainsFunc(part.Results.Results, func(r bench.Result) bool { return isSelected(s, r) }) {
			p.baselines = append(p.baselines, part)
		}
	}
	if len(p.baselines) == 0 {
		p.baselines = all[:1]
	}
	for index, part := range slices.Backward(p.baselines) {
		for _, r := range part.Results.Results {
			for _, name := range []string{"", r.Name, r.CaseName()} {
				p.owners[bench.Key{Suite: r.Suite, Name: name}] = index
			}
		}
	}
	return p
}

func (p *partition) getOwner(suite, name string) int {
	if index, ok := p.owners[bench.Key{Suite: suite, Name: name}]; ok {
		return index
	}
	return p.owners[bench.Key{Suite: suite}]
}

// needsSuites reports whether the part at index must run the suites that match.
func (p *partition) needsSuites(index int, matches func(suite string) bool) bool {
	hasMatch := func(part *baseline.Baseline) bool {
		return slices.ContainsFunc(part.Results.Results, func(r bench.Result) bool { return matches(r.Suite) })
	}
	return hasMatch(p.baselines[index]) || (index == 0 && !slices.ContainsFunc(p.baselines, hasMatch))
}

// restrictSession limits s to the benchmarks of the part at index.
func (p *partition) restrictSession(s *session, index int) {
	if len(p.baselines) == 1 {
		return
	}
	for _, target := range []*side{s.base, s.head} {
		target.suites = slices.DeleteFunc(target.suites, func(one suite) bool {
			return !p.needsSuites(index, func(name string) bool { return name == one.Name })
		})
		target.files = slices.DeleteFunc(target.files, func(file suite) bool {
			return !p.needsSuites(index, func(name string) bool { return suites.IsWithinName(name, file.Name) })
		})
	}
	userFilter := s.Config.GetSamplingOptions().Filter
	s.Config.Filter, s.Config.Sampling.Filter = nil, func(suite, name string) bool {
		return p.getOwner(suite, name) == index && (userFilter == nil || userFilter(suite, name))
	}
	s.Config.Sampling.Shares = max(1, s.Config.Sampling.Shares) * len(p.baselines)
}

// allocateBudget returns the next part's share of what the finished parts left of total:
// in proportion to its results, and at least an equal share.
func (p *partition) allocateBudget(total time.Duration, finished []*bench.Comparison) time.Duration {
	for _, c := range finished {
		total -= c.Timing.Measure
	}
	remaining, resultCount := p.baselines[len(finished):], 0
	for _, part := range remaining {
		resultCount += len(part.Results.Results)
	}
	share := max(float64(len(remaining[0].Results.Results))/float64(max(1, resultCount)), 1/float64(len(remaining)))
	return max(time.Duration(share*float64(total)), 1)
}

// mergeComparisons joins the comparisons of all parts. A harness that cannot be filtered reports
// every benchmark in each of them, so a row is taken only from the part that owns it.
func (p *partition) mergeComparisons(comparisons []*bench.Comparison, rules bench.Rules) *bench.Comparison {
	if len(comparisons) == 1 {
		return comparisons[0]
	}
	merged := *comparisons[0]
	merged.Rows, merged.Notes, merged.Timing = nil, nil, bench.Timing{}
	seen, unusedRuleNotes := map[bench.Key]bool{}, rules.DescribeUnusedRules(nil) // a rule may match in another part
	for index, c := range comparisons {
		for _, row := range c.Rows {
			owner, isStored := p.owners[bench.Key{Suite: row.Suite, Name: row.Name}]
			if row.Name == "" || (isStored && owner == index) || (!isStored && !seen[row.Key()]) {
				seen[row.Key()], merged.Rows = true, append(merged.Rows, row)
			}
		}
		for _, note := range c.Notes {
			if !slices.Contains(merged.Notes, note) && !slices.Contains(unusedRuleNotes, note) {
				merged.Notes = append(merged.Notes, note)
			}
		}
		merged.Timing = bench.Timing{Prepare: merged.Timing.Prepare + c.Timing.Prepare, Measure: merged.Timing.Measure + c.Timing.Measure}
		if c.Live != nil {
			merged.Live = c.Live // the parts share one ledger, so the last has the total
		}
		if c.Base != merged.Base {
			merged.Base = ""
		}
		if index > 0 && c.Shard != nil {
			merged.Shard.Cases = append(merged.Shard.Cases, c.Shard.Cases...)
		}
	}
	merged.Notes = append(merged.Notes, fmt.Sprintf(
		"Partial saves left %d versions of the code or machine in the baseline. Each benchmark was compared with the save that last measured it.", len(comparisons)))
	return bench.AppendRows(&merged) // recomputes the outcome
}
