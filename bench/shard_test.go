package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// compareShard compares shard index of two. The suite has one slow case, which has regressed, and six fast cases.
func compareShard(t *testing.T, index int, earlier []bench.ShardCase) *bench.Comparison {
	h := newSimulatedHost(uint64(index))
	base, head := h.newSuite(newConstantCost(200*time.Millisecond)), h.newSuite(newConstantCost(300*time.Millisecond))
	for i := range 6 {
		base.addCase(fmt.Sprint("Fast", i), newConstantCost(time.Microsecond))
		head.addCase(fmt.Sprint("Fast", i), newConstantCost(time.Microsecond))
	}
	return h.compareSuites(t, base, head, func(o *bench.Options) { o.Shard = bench.Shard{Index: index, Count: 2, Earlier: earlier} })
}

func TestShardsCoverAllCasesAndBalanceByEarlierDurations(t *testing.T) {
	one, two := compareShard(t, 1, nil), compareShard(t, 2, nil)
	if all := bench.MergeComparisons([]*bench.Comparison{one, two}); len(one.Rows) != 4 || len(all.Rows) != 7 || all.Verdict != bench.Fail {
		t.Errorf("%d and %d rows make %d, %s", len(one.Rows), len(two.Rows), len(all.Rows), all.Verdict)
	}
	if rows := compareShard(t, 1, slices.Concat(one.Shard.Cases, two.Shard.Cases)).Rows; len(rows) != 1 || rows[0].Name != "Work" {
		t.Errorf("the slow case shares its shard: %+v", rows)
	}
}

func TestCaseMissingFromAllShardsIsAnError(t *testing.T) {
	one, two := compareShard(t, 1, nil), compareShard(t, 2, nil)
	rebalanced := compareShard(t, 1, slices.Concat(one.Shard.Cases, two.Shard.Cases))
	for name, parts := range map[string][]*bench.Comparison{"missing": {two}, "divided differently": {rebalanced, two}} {
		if all := bench.MergeComparisons(parts); all.Verdict != bench.Error || all.Rows[len(all.Rows)-1].Verdict != verdict.Unmeasured {
			t.Errorf("%s: got %+v", name, all)
		}
	}
}
