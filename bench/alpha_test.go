package bench

import (
	"math"
	"testing"

	"github.com/org/fathom-bench/internal/statistics"
)

func TestAlphaSharesSumToFamilywiseAlpha(t *testing.T) {
	for kinds := 1; kinds < 1<<4; kinds++ {
		for _, count := range []int{1, 3} {
			hasKind := func(bit int) bool { return kinds>>bit&1 == 1 }
			opts := Options{Shares: count, Shard: Shard{Index: 1, Count: count}, Tests: TestPlan{HasPaired: hasKind(0), HasStored: hasKind(1)}}
			if hasKind(2) {
				opts.Tests.FileCount = count
			}
			if hasKind(3) {
				opts.Rules = Rules{{Max: &Bound{Value: 1}}}
			}
			alpha := opts.allocateAlpha(TestPlan{})
			total := 0.0
			for bit, share := range []float64{alpha.paired, alpha.stored, alpha.perFile * float64(opts.Tests.FileCount), alpha.limit} {
				if total += share * float64(opts.Shares*opts.Shard.Count); (share > 0) != hasKind(bit) {
					t.Errorf("kinds %04b: kind %d has alpha %g", kinds, bit, share)
				}
			}
			if math.Abs(total-statistics.FamilywiseAlpha) > 1e-12 {
				t.Errorf("kinds %04b with %d shards, shares and files: total alpha is %g, expected 1%%", kinds, count, total)
			}
		}
	}
}

func TestUnplannedTestsStillReceiveAShare(t *testing.T) {
	alpha := Options{Tests: TestPlan{HasPaired: true}}.allocateAlpha(TestPlan{FileCount: 2})
	if expected := (alphaAllocation{paired: 0.005, perFile: 0.0025}); alpha != expected {
		t.Errorf("got %+v, expected %+v", alpha, expected)
	}
}
