package pipeline

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/suites"
)

// buildSuites builds, in parallel, those of list that need it. Each keeps its own build error, which becomes a row.
func buildSuites(ctx context.Context, list []suite, reportProgress func(bench.Progress)) error {
	list = slices.DeleteFunc(slices.Clone(list), func(s suite) bool {
		_, isBuilder := s.Benchmarks.(suites.Builder)
		return !isBuilder
	})
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	var progressMutex sync.Mutex
	for i, s := range list {
		builds.Go(func() error {
			progressMutex.Lock()
			reportProgress(bench.Progress{Stage: "building", Detail: s.Name, Done: i, Total: len(list)})
			progressMutex.Unlock()
			_ = s.getBuildError(ctx)
			return nil
		})
		if i == 0 {
			_ = builds.Wait() // the first build fills the cache with most of what the others need
		}
	}
	_ = builds.Wait()
	return context.Cause(ctx)
}

// getBuildError builds s if it needs a build and has had none, and returns the result.
func (s suite) getBuildError(ctx context.Context) error {
	if builder, ok := s.Benchmarks.(suites.Builder); ok {
		return builder.Build(ctx)
	}
	return nil
}

// buildPairs builds both sides of pairs, except a base that the probe will probably not need.
func buildPairs(ctx context.Context, s *session, pairs []*pair) error {
	var heads, bases []suite
	for _, p := range pairs {
		if heads = append(heads, p.head); p.impact == suites.Affected || !s.guard.WorkingTree.IsActive() {
			bases = append(bases, p.base)
		}
	}
	hasNativeCode := func(s suite) bool {
		builder, ok := s.Benchmarks.(suites.NativeBuilder)
		return ok && builder.HasProjectNativeCode()
	}
	// Only native code can include a file by an absolute path, so only then is base's build observed.
	if !slices.ContainsFunc(bases, hasNativeCode) {
		return buildSuites(ctx, slices.Concat(heads, bases), s.reportProgress)
	}
	err := buildSuites(ctx, heads, s.reportProgress)
	if name := s.guard.WorkingTree.FindAccess(func() { err = cmp.Or(err, buildSuites(ctx, bases, s.reportProgress)) }); name != "" {
		for _, p := range pairs {
			if hasNativeCode(p.base) {
				p.fault = cmp.Or(p.fault, isolation.NewWorkingTreeFault("is built with", name))
			}
		}
	}
	return err
}
