package sections

import (
	"cmp"
	"math"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// minReportedChange is the smallest statistically significant change that is listed although it is
// within the tolerance.
const minReportedChange = 0.03

// benchmark is the non-empty list of rows that share a suite and a name, in input order.
type benchmark = []*bench.Row

// filterRows returns benchmarks with only the rows for which keep is true, omitting benchmarks
// that have none.
func filterRows(benchmarks []benchmark, keep func(*bench.Row) bool) []benchmark {
	var filtered []benchmark
	for _, metrics := range benchmarks {
		if !slices.ContainsFunc(metrics, func(r *bench.Row) bool { return !keep(r) }) {
			filtered = append(filtered, metrics)
		} else if metrics = filterSlice(metrics, keep); len(metrics) > 0 {
			filtered = append(filtered, metrics)
		}
	}
	return filtered
}

func filterByVerdict(benchmarks []benchmark, v verdict.Verdict) []benchmark {
	return filterRows(benchmarks, func(r *bench.Row) bool { return getDisplayVerdict(r) == v && !isSpeedupLimit(r) })
}

// groupByVerdict lists each benchmark under every display verdict that it has, with only the rows
// of that verdict.
func groupByVerdict(benchmarks []benchmark) map[verdict.Verdict][]benchmark {
	lists := map[verdict.Verdict][]benchmark{}
	var seen []verdict.Verdict
	for i, metrics := range benchmarks {
		seen = seen[:0]
		for _, r := range metrics {
			if v := getDisplayVerdict(r); !slices.Contains(seen, v) {
				seen, lists[v] = append(seen, v), append(lists[v], filterByVerdict(benchmarks[i:i+1], v)...)
			}
		}
	}
	return lists
}

func getTolerance(r *bench.Row, defaultTolerance float64) float64 {
	return *cmp.Or(r.Tolerance, &defaultTolerance)
}

// exceedsLimit reports whether the regressed row r violates an absolute limit, as opposed to its
// tolerance. A row stored without a ReasonCode does so if its change cannot explain the verdict.
func exceedsLimit(r *bench.Row, defaultTolerance float64) bool {
	switch {
	case r.ReasonCode != "":
		return r.ReasonCode == bench.ReasonLimitExceeded
	case r.Change == nil:
		return r.Base == nil || r.Head != nil && *r.Base == *r.Head
	}
	return *r.Change <= getTolerance(r, defaultTolerance)
}

func isSmallSignificantChange(r *bench.Row) bool {
	return r.Verdict == verdict.Unchanged && r.Change != nil && r.Low != nil && r.High != nil &&
		(*r.Low > 0 || *r.High < 0) && math.Abs(*r.Change) >= minReportedChange &&
		(r.Base == nil || r.Head == nil || math.Abs(*r.Head-*r.Base) >= r.Floor)
}

// isSpeedupLimit reports whether r is an upper bound on a speed-up, which only the speed-up table
// shows.
func isSpeedupLimit(r *bench.Row) bool {
	return r.Mode == bench.Limit && (r.Verdict == verdict.Info || r.Verdict == verdict.Added || r.Verdict == verdict.Removed)
}

func isChangeFromZero(r *bench.Row) bool {
	return r.Change == nil && r.Base != nil && r.Head != nil && *r.Base == 0 && *r.Head != 0
}

func isZeroOnBothSides(r *bench.Row) bool {
	return r.Base != nil && r.Head != nil && *r.Base == 0 && *r.Head == 0
}

// isHigherBetterCount reports whether r is a count for which higher is better. Its change is shown
// in the count and not in cost: a drop from 8 to 1 is "87.5% fewer", not "+700%".
func isHigherBetterCount(r *bench.Row) bool { return r.Better == bench.Higher && r.Kind == bench.Count }

// isConstantInfo reports whether r is an informational value that is equal on both sides, such as
// the size of a fixture.
func isConstantInfo(r *bench.Row) bool {
	return r.Kind == bench.Info && r.Base != nil && r.Head != nil && *r.Base == *r.Head
}

// getCostChange returns the relative change in cost of r, which is infinite for a change from
// zero.
func getCostChange(r *bench.Row) float64 {
	switch {
	case r.Change != nil:
		return *r.Change
	case r.Verdict == verdict.Regressed, r.Verdict == verdict.Accepted && r.Head != nil:
		return math.Inf(1)
	case r.Verdict == verdict.Improved:
		return math.Inf(-1)
	}
	return 0
}

func sortWorstFirst(benchmarks []benchmark) []benchmark { return sortByCostChange(benchmarks, 1) }
func sortBestFirst(benchmarks []benchmark) []benchmark  { return sortByCostChange(benchmarks, -1) }

// sortByCostChange sorts benchmarks by the maximum of sign times the cost change of their metrics,
// descending.
func sortByCostChange(benchmarks []benchmark, sign float64) []benchmark {
	return sortDescending(benchmarks, func(metrics benchmark) float64 {
		maxChange := math.Inf(-1)
		for _, r := range metrics {
			maxChange = max(maxChange, sign*getCostChange(r))
		}
		return maxChange
	})
}
