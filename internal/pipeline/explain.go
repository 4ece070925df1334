package pipeline

import (
	"context"
	"os"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/attribution"
	"github.com/org/fathom-bench/internal/attribution/profiling"
)

// explainRegressions returns c with a cause for each regressed row that can be profiled. Both sides must still be built.
func explainRegressions(ctx context.Context, s *session, pairs []*pair, c *bench.Comparison) *bench.Comparison {
	var profilable []bench.Pair
	for _, p := range pairs {
		if p.head.IsProfilable && !p.isSkipped() {
			profilable = append(profilable, bench.Pair{Name: p.name, Base: p.base.Benchmarks, Head: p.head.Benchmarks})
		}
	}
	newTree := func(s *side) attribution.Tree { return attribution.Tree{Files: os.DirFS(s.Root), Dir: s.Root} }
	const budgetDivisor = 10
	opts, startTime := s.getSamplingOptions(), time.Now()
	c = profiling.ProfileRegressions(ctx, c, profiling.Options{
		Pairs: profilable, Change: attribution.NewChange(newTree(s.base), newTree(s.head)),
		Budget: opts.Budget / budgetDivisor, Timeout: opts.Timeout, Progress: opts.Progress,
	})
	c.Timing.Measure += time.Since(startTime)
	return c
}
