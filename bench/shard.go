package bench

import (
	"cmp"
	"slices"
	"time"
)

// A ShardRecord identifies the shard that produced some results.
type ShardRecord struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Cases lists the cases of every shard, so that merging can verify that all were measured.
	Cases []ShardCase `json:"cases"`
}

// A ShardCase is one case in the plan of a sharded run.
type ShardCase struct {
	Suite string `json:"suite"`
	Name  string `json:"name"`
	// Mine is set if this shard measured the case, and Took is then the duration of one round.
	Mine bool          `json:"mine,omitempty"`
	Took time.Duration `json:"took_ns,omitempty"`
}

// A Shard selects the part of a run that one machine measures. The zero value selects everything.
type Shard struct {
	// Index counts from 1.
	Index, Count int
	// Earlier holds the cases of an earlier run's shards, whose durations are used to balance this run. Every shard
	// must receive the same value.
	Earlier []ShardCase
}

// selectShardCases removes the cases that belong to other shards. It assigns cases in order of decreasing
// duration, each to the shard with the smallest load.
func (s *sampler) selectShardCases() {
	if s.Shard.Count < 2 {
		return
	}
	earlierDurations := map[Key]time.Duration{}
	var durations []float64
	for _, c := range s.Shard.Earlier {
		if c.Took > 0 {
			earlierDurations[c.getKey()], durations = c.Took, append(durations, float64(c.Took))
		}
	}
	medianDuration := time.Duration(*cmp.Or(computeMedian(durations), new(1.0)))
	estimateDuration := func(c ShardCase) time.Duration { return cmp.Or(earlierDurations[c.getKey()], medianDuration) }
	for _, sub := range s.subjects {
		for _, t := range sub.trials {
			s.shared = append(s.shared, ShardCase{Suite: sub.name, Name: t.name})
		}
	}
	slices.SortFunc(s.shared, func(a, b ShardCase) int {
		return cmp.Or(cmp.Compare(estimateDuration(b), estimateDuration(a)), cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name))
	})
	loads, isSelected := make([]time.Duration, s.Shard.Count), map[Key]bool{}
	for i, c := range s.shared {
		shardIndex := slices.Index(loads, slices.Min(loads))
		loads[shardIndex] += estimateDuration(c)
		s.shared[i].Mine = shardIndex+1 == s.Shard.Index
		isSelected[c.getKey()] = s.shared[i].Mine
	}
	for _, sub := range s.subjects {
		sub.trials = slices.DeleteFunc(sub.trials, func(t *trial) bool { return !isSelected[Key{Suite: sub.name, Name: t.name}] })
	}
}

// IsAssignedElsewhere reports whether another shard takes the case that reports result. It is false for a nil record.
func (r *ShardRecord) IsAssignedElsewhere(result Result) bool {
	return r != nil && slices.ContainsFunc(r.Cases, func(c ShardCase) bool {
		return !c.Mine && c.Suite == result.Suite && (c.Name == "" || c.Name == result.CaseName() || c.Name == result.Framework)
	})
}

// concatCases returns a record with the cases of r and then those of other. Either may be nil.
func (r *ShardRecord) concatCases(other *ShardRecord) *ShardRecord {
	if r == nil || other == nil {
		return cmp.Or(r, other)
	}
	return &ShardRecord{Index: r.Index, Count: r.Count, Cases: slices.Concat(r.Cases, other.Cases)}
}

func (c ShardCase) getKey() Key { return Key{Suite: c.Suite, Name: c.Name} }

func (s *sampler) buildShardRecord() *ShardRecord {
	if s.Shard.Count < 2 {
		return nil
	}
	roundDurations := map[Key]time.Duration{}
	for _, sub := range s.subjects {
		for _, t := range sub.trials {
			roundDurations[Key{Suite: sub.name, Name: t.name}] = t.lastRound
		}
	}
	for i, c := range s.shared {
		s.shared[i].Took = roundDurations[c.getKey()]
	}
	return &ShardRecord{Index: s.Shard.Index, Count: s.Shard.Count, Cases: s.shared}
}
