package matrix

import (
	"cmp"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
)

// MergeComparisons merges the shards of each variant, then the variants, and appends a row for
// each of failures. With several variants, each row has its Variant set and a label on its Suite.
func MergeComparisons(head string, variants []Variant, failures []bench.Failure) *bench.Comparison {
	var comparisons []*bench.Comparison
	for _, variant := range variants {
		var shards []*bench.Comparison
		for _, shard := range variant.Shards {
			shards = append(shards, shard.Comparison)
		}
		c := bench.MergeComparisons(shards)
		if len(variants) > 1 {
			label := formatLabel(variant.Name)
			for i := range c.Rows {
				c.Rows[i].Suite, c.Rows[i].Variant = c.Rows[i].Suite+label, variant.Name
			}
			c.Runner = nil // it would describe only one of several machines
		}
		comparisons = append(comparisons, c)
	}
	c := bench.AppendRows(bench.MergeComparisons(comparisons), bench.NewFailedComparison(failures...))
	c.Head = head
	artifacts.TrimTrends(c.Rows)
	return c
}

// MergedResults is the measurement of one commit by the shards of one variant.
type MergedResults struct {
	// Envelope holds the results of all shards. Its Baseline is empty if they must not
	// be saved, because a shard is missing or failed before it measured.
	Envelope artifacts.Envelope
	// ByMachine has the same results grouped by comparable host, because hosted runners differ.
	ByMachine []*bench.Results
}

// MergeResults merges the Results of the shards of v.
func (v Variant) MergeResults() MergedResults {
	merged := v.Shards[0]
	all := &bench.Results{Schema: bench.Schema, Commit: merged.Results.Commit, Host: merged.Results.Host}
	var metadata []*bench.Comparison
	for _, shard := range v.Shards {
		r := shard.Results
		metadata = append(metadata, &bench.Comparison{Shard: r.Shard, Live: r.Live, Notes: r.Notes, Timing: r.Timing})
		all.Failures, all.Skipped = appendUnique(all.Failures, r.Failures), appendUnique(all.Skipped, r.Skipped)
		if r.Shard != nil {
			all.Shard = cmp.Or(all.Shard, &bench.ShardRecord{Count: r.Shard.Count})
			all.Shard.Cases = append(all.Shard.Cases, slices.DeleteFunc(slices.Clone(r.Shard.Cases), func(c bench.ShardCase) bool { return !c.Mine })...)
		}
		merged.IsEdited = merged.IsEdited || shard.IsEdited
		if shard.Baseline != merged.Baseline {
			merged.Baseline = ""
		}
	}
	var byMachine []*bench.Results
	if all.Results, byMachine = groupByMachine(v.Shards); len(byMachine) == 1 {
		all.Host = byMachine[0].Host
	} else {
		all.Host.CPU = "" // comparable with no host, so that stored times are never compared across CPUs
	}
	// The inputs have no rows, so each row of total is a missing shard or case.
	total := bench.MergeComparisons(metadata)
	all.Live, all.Notes, all.Timing = total.Live, total.Notes, total.Timing
	for _, row := range total.Rows {
		all.Failures = append(all.Failures, bench.Failure{Suite: row.Suite, Name: row.Name, Reason: row.Reason, ReasonCode: row.ReasonCode})
		merged.Baseline = ""
	}
	merged.Results = all
	return MergedResults{merged, byMachine}
}

// groupByMachine returns the first result for each key in shards, both in one list and grouped by comparable host.
func groupByMachine(shards []artifacts.Envelope) (all []bench.Result, byMachine []*bench.Results) {
	isSeen := map[bench.Key]bool{}
	for _, shard := range shards {
		r := shard.Results
		i := slices.IndexFunc(byMachine, func(other *bench.Results) bool {
			_, isComparable := other.Host.Comparable(r.Host)
			return isComparable
		})
		for _, result := range r.Results {
			if isSeen[result.Key()] {
				continue
			}
			if i < 0 {
				i, byMachine = len(byMachine), append(byMachine, &bench.Results{Schema: bench.Schema, Commit: r.Commit, Host: r.Host})
			}
			isSeen[result.Key()], all, byMachine[i].Results = true, append(all, result), append(byMachine[i].Results, result)
		}
	}
	return all, byMachine
}

// CombineResults returns failures and the results of variants as one report.
// With several variants, each suite name gets the label of its variant.
func CombineResults(variants []MergedResults, failures []bench.Failure) *bench.Results {
	all := &bench.Results{Schema: bench.Schema, Failures: failures}
	var metadata []*bench.Comparison
	for _, variant := range variants {
		results, label := variant.Envelope.Results, ""
		if len(variants) > 1 {
			label = formatLabel(variant.Envelope.Invocation.Variant)
		} else {
			all.Host, all.Skipped = results.Host, results.Skipped
		}
		for _, result := range results.Results {
			result.Suite += label
			all.Results = append(all.Results, result)
		}
		for _, failure := range results.Failures {
			failure.Suite += label
			all.Failures = append(all.Failures, failure)
		}
		all.Commit = results.Commit
		metadata = append(metadata, &bench.Comparison{Live: results.Live, Notes: results.Notes, Timing: results.Timing})
	}
	total := bench.MergeComparisons(metadata)
	all.Live, all.Notes, all.Timing = total.Live, total.Notes, total.Timing
	return all
}

func appendUnique(list, items []bench.Failure) []bench.Failure {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
