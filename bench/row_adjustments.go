package bench

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

// A failureIndex holds the reason of each case, or whole suite, that one side could not measure.
type failureIndex map[Key]string

func indexFailures(lists ...[]Failure) failureIndex {
	index := failureIndex{}
	for _, failures := range lists {
		for _, f := range failures {
			index[Key{Suite: f.Suite, Name: f.Name}] = cmp.Or(f.Reason, "failed")
		}
	}
	return index
}

// findFailure returns the failure that covers the named benchmark: its own, that of
// its suite, or that of a name it extends, as in "Parent/child", "Name-8" and "name #2".
func (index failureIndex) findFailure(suite, name string) (failure Failure, found bool) {
	for len(index) > 0 {
		if reason, ok := index[Key{Suite: suite, Name: name}]; ok {
			return Failure{Suite: suite, Name: name, Reason: reason}, true
		}
		if name == "" {
			break
		}
		name = name[:max(0, strings.LastIndexAny(name, "/-"), strings.LastIndex(name, " #"))]
	}
	return Failure{}, false
}

const benchmarkEditedMessage = "it costs more, but the benchmark itself was edited"

func (r *Row) setEstimate(e statistics.ChangeEstimate) {
	r.Base, r.Head = &e.Base, &e.Head
	if change, low, high, ok := e.GetRelativeChange(); ok {
		r.Change, r.Low, r.High = &change, &low, &high
	}
}

// isPassing reports whether a statistical test ruled out a regression of r.
func (r *Row) isPassing() bool {
	return r.Verdict == verdict.Unchanged || r.Verdict == verdict.Improved
}

// markBaseFailure makes an added row inconclusive, because base has the benchmark and could not measure it.
func (r *Row) markBaseFailure(reason string) {
	if r.Verdict == verdict.Added {
		r.setVerdict(verdict.Inconclusive, ReasonBaseFailed, "on base: "+reason)
	}
}

// markIntermittent withdraws a passing verdict from a metric that some runs of head did not report.
func (r *Row) markIntermittent() {
	if r.Base != nil && r.Head != nil && r.Verdict != verdict.Regressed && r.Verdict != verdict.Info {
		r.setVerdict(verdict.Removed, ReasonIntermittent, "only some runs of head reported it")
	}
}

// markVoidSamples withdraws a passing verdict if more samples were void on head than on
// base: the remaining samples do not show what the void ones would have cost.
func (r *Row) markVoidSamples(baseCount, headCount int) {
	if headCount > baseCount && r.isPassing() {
		r.setVerdict(verdict.Inconclusive, ReasonVoidSamples,
			fmt.Sprintf("%d of %d runs on head did not complete the workload, and %d on base", headCount, headCount+len(r.HeadSamples), baseCount))
	}
}

// IsMissing reports whether r is a tested metric, a benchmark or a suite that base has and head lacks.
func (r Row) IsMissing() bool { return r.Verdict == verdict.Removed && r.Kind != Info }
