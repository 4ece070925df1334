package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench/verdict"
)

// MaxShardCount is the size of the largest matrix that GitHub Actions runs.
const MaxShardCount = 256

// MergeComparisons joins the shards of one comparison. The outcome is [Error] if a shard is
// missing, if no shard measured some case, or if the parts compared different commits.
// A part with an empty Base failed before it resolved that commit, and matches any.
func MergeComparisons(parts []*Comparison) *Comparison {
	if len(parts) == 0 {
		return NewFailedComparison()
	}
	merged := *parts[max(0, slices.IndexFunc(parts, func(part *Comparison) bool { return part.Base != "" }))]
	merged.Notes, merged.Shard, merged.Live = nil, nil, nil
	var rows []Row
	rowIndexes := map[Key]int{}
	for _, part := range parts {
		for _, row := range part.Rows {
			// Every shard reports a suite that is identical or does not build.
			if i, found := rowIndexes[row.Key()]; !found {
				rowIndexes[row.Key()], rows = len(rows), append(rows, row)
			} else if row.Verdict.Severity() > rows[i].Verdict.Severity() {
				rows[i] = row
			}
		}
		for _, note := range part.Notes {
			if !slices.Contains(merged.Notes, note) {
				merged.Notes = append(merged.Notes, note)
			}
		}
		merged.Timing = Timing{max(merged.Timing.Prepare, part.Timing.Prepare), max(merged.Timing.Measure, part.Timing.Measure)}
		merged.Live = addLiveUsage(merged.Live, part.Live)
	}
	return newComparison(merged, appendFailureRows(rows, findShardGaps(parts, merged.Base), verdict.Unmeasured, ReasonShardMismatch))
}

// addLiveUsage returns the sum of two records, either of which may be nil.
func addLiveUsage(total, part *Live) *Live {
	if part == nil {
		return total
	}
	sum := *part
	if total != nil {
		sum.Requests, sum.Retries = total.Requests+part.Requests, total.Retries+part.Retries
		sum.SpentUSD, sum.CeilingUSD = total.SpentUSD+part.SpentUSD, total.CeilingUSD+part.CeilingUSD
	}
	return &sum
}

// findShardGaps lists the shards that are missing from parts or, if none is, the cases that no shard measured.
func findShardGaps(parts []*Comparison, baseCommit string) (gaps []Failure) {
	shardCount := 0
	isReported, isCovered := map[int]bool{}, map[Key]bool{}
	var cases []ShardCase
	for _, part := range parts {
		if cmp.Or(part.Base, baseCommit) != baseCommit || part.Head != parts[0].Head {
			return []Failure{{Suite: "shards", Reason: "they compared different commits; run them all again"}}
		}
		if part.Shard != nil {
			shardCount, isReported[part.Shard.Index] = max(shardCount, min(part.Shard.Count, MaxShardCount)), true
			cases = append(cases, part.Shard.Cases...)
		}
	}
	for index := 1; index <= shardCount; index++ {
		if !isReported[index] {
			gaps = append(gaps, Failure{Suite: fmt.Sprintf("shard %d/%d", index, shardCount), Reason: "it reported no result", ReasonCode: ReasonShardMissing})
		}
	}
	if len(gaps) > 0 {
		return gaps
	}
	for _, c := range cases {
		isCovered[c.getKey()] = isCovered[c.getKey()] || c.Mine
	}
	for _, c := range cases {
		if !isCovered[c.getKey()] {
			isCovered[c.getKey()] = true
			gaps = append(gaps, Failure{Suite: c.Suite, Name: c.Name, Reason: "no shard took it, since they divided the work differently; run them all again"})
		}
	}
	return gaps
}
