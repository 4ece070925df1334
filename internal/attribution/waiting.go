package attribution

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
)

// Work that keeps more than minParallelCores busy is parallel. Below minSerialCores, there are periods
// in which no goroutine runs.
const minParallelCores, minSerialCores = 1.25, 0.7

// ExplainWaiting explains a slowdown that CPU time does not account for.
func (c *Change) ExplainWaiting(slowdown Regression, cpu, waiting Recordings) (*bench.Cause, error) {
	running, err := readBothSides(cpu, c.readCPUSamples)
	waiters, waitingErr := readBothSides(waiting, c.readWaitingSamples)
	if err := errors.Join(err, waitingErr); err != nil {
		return nil, err
	}
	waits := sampleComparison{sides: [2]sampleSet{waiters[base].scaleCosts(slowdown.Base), waiters[head].scaleCosts(slowdown.Head)}, increase: slowdown.increase()}
	// A goroutine that is always idle waits longer whenever an operation takes longer.
	// So waiting must have grown as a share of the time, unless it is in edited code.
	costlier := sampleComparison{sides: waiters, increase: slowdown.increase() / slowdown.Head}.findCostlierFunctions(findEditedFrame, findRepositoryFrame)
	selectors := []frameSelector{restrictSelector(costlier, findEditedFrame), restrictSelector(costlier, findRepositoryFrame)}
	if len(costlier) == 0 {
		selectors = []frameSelector{findEditedFrame}
	}
	cause, topClause := waits.buildCause(bench.Nanoseconds, func(ns float64) string { return formatDuration(ns) + " of waiting" }, waits.findCostlierFunctions(selectors...))

	before, after := cpu[base], cpu[head]
	usesFewerCores := after.busyCoreCount()*(1+slowdown.increase()/slowdown.Base/3) < before.busyCoreCount()
	offCPU := func(r Recording) float64 { return max(0, r.elapsedPerOperation()-r.cpuPerOperation()) }
	switch {
	case usesFewerCores && before.busyCoreCount() > minParallelCores && after.busyCoreCount() > minSerialCores:
		if len(cause.Lines) == 0 {
			// No edit blocks, so find the function whose goroutines take longer for the same work.
			elapsed := [2]sampleSet{running[base].scaleCosts(slowdown.Base / before.cpuPerOperation()), running[head].scaleCosts(slowdown.Head / after.cpuPerOperation())}
			view := sampleComparison{elapsed, slowdown.increase(), cpuClockError}
			if serial, clause := view.buildCause(bench.Nanoseconds, formatDuration, view.findCostlierFunctions(findGoroutineStarterFrame)); clause != "" {
				cause, topClause = serial, "the goroutines that "+serial.Functions[0].Name+" started overlap less"
			}
		}
		cause.Summary = fmt.Sprintf("Parallelism was lost: the work kept %.1f cores busy, and now keeps %.1f", before.busyCoreCount(), after.busyCoreCount())
	case len(costlier) > 0 || offCPU(after)-offCPU(before) > slowdown.increase()/2:
		cause.Summary = fmt.Sprintf("The time went to waiting, not computing (CPU time: %s to %s an operation)", formatDuration(before.cpuPerOperation()), formatDuration(after.cpuPerOperation()))
	default:
		// Noise in the totals can hide work that an edit added.
		view := sampleComparison{running, slowdown.increase(), cpuClockError}
		cause, topClause = view.buildCause(bench.Nanoseconds, formatCPUTime, nil, view.findAddedWork()...)
		cause.Summary, topClause = cmp.Or(topClause, "The profiles show nothing clear: neither CPU time nor waiting grew enough in them to account for it"), ""
	}
	if topClause != "" {
		cause.Summary += "; " + topClause
	}
	cause.Summary += "."
	c.attachProfiles(cause, "cpu", running, cpu)
	c.attachProfiles(cause, "waiting", waits.sides, waiting)
	return cause, nil
}

// restrictSelector limits selectFrame to the functions of candidates.
func restrictSelector(candidates []candidate, selectFrame frameSelector) frameSelector {
	return func(stack []frame) int {
		if i := selectFrame(stack); i >= 0 && slices.ContainsFunc(candidates, func(s candidate) bool { return s.key == stack[i].function }) {
			return i
		}
		return -1
	}
}

// findGoroutineStarterFrame selects the innermost edited function that starts goroutines on base.
func findGoroutineStarterFrame(stack []frame) int {
	return slices.IndexFunc(stack, func(f frame) bool { return f.isEdited() && f.sides[base].startsGoroutines() })
}
