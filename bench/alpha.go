package bench

import (
	"cmp"
	"slices"

	"github.com/org/fathom-bench/internal/statistics"
)

// A TestPlan lists the kinds of statistical test that one comparison will run.
// Limit tests are implied by [Options.Rules].
type TestPlan struct {
	// HasPaired is set if any suite runs on both sides.
	HasPaired bool
	// HasStored is set if any suite is compared with stored results.
	HasStored bool
	// FileCount is the number of result files that are compared.
	FileCount int
}

// An alphaAllocation holds the false-positive probability that each kind of test may spend.
// perFile applies to each result file.
type alphaAllocation struct{ paired, stored, perFile, limit float64 }

// allocateAlpha divides [statistics.FalseAlarms] equally among the shards and the Shares, and then among
// the kinds of test in o.Tests or in present. A kind that is in neither receives 0.
func (o Options) allocateAlpha(present TestPlan) alphaAllocation {
	toWeight := func(isPresent bool) float64 {
		if isPresent {
			return 1
		}
		return 0
	}
	fileCount := max(o.Tests.FileCount, present.FileCount)
	paired, stored := toWeight(o.Tests.HasPaired || present.HasPaired), toWeight(o.Tests.HasStored || present.HasStored)
	files, limit := toWeight(fileCount > 0), toWeight(slices.ContainsFunc(o.Rules, Rule.hasLimit))
	share := statistics.FamilywiseAlpha / float64(max(1, o.Shares)*max(1, o.Shard.Count)) / cmp.Or(paired+stored+files+limit, 1)
	return alphaAllocation{paired: paired * share, stored: stored * share, perFile: files * share / float64(max(1, fileCount)), limit: limit * share}
}
