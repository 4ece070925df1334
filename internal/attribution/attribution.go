// Package attribution describes why code became slower, from profiles of both sides and their source.
//
// Costs are per operation. Time in the runtime and in libraries is attributed to the calling function
// of the repository, and time in unchanged code to the nearest edited caller, so that authors see the
// code that they changed. Only increases beyond sampling error are reported.
//
// It runs nothing and writes nothing; package profiling records the profiles.
package attribution

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/org/fathom-bench/bench"
)

// The units of allocation.
const (
	bytesUnit  = "B/op"
	allocsUnit = "allocs/op"
)

// cpuClockError is the relative error of the ratio of the two sides' CPU times, when they run in
// alternation.
const cpuClockError = 0.025

// A Recording is one side's profile of some operations.
type Recording struct {
	bench.Profile
	Ops float64
	// Elapsed is the wall time of Ops operations, minus run-queue waits.
	Elapsed time.Duration
}

func (r Recording) cpuPerOperation() float64     { return float64(r.TimedCPU) / r.Ops }
func (r Recording) elapsedPerOperation() float64 { return float64(r.Elapsed) / r.Ops }
func (r Recording) busyCoreCount() float64       { return float64(r.TimedCPU) / float64(max(r.Elapsed, 1)) }

// Recordings holds one kind of profile, indexed by side: base, then head.
type Recordings [2]Recording

// A Regression is the cost of an operation on each side, as the verdict found it.
type Regression struct{ Base, Head float64 }

func (r Regression) increase() float64 { return r.Head - r.Base }

// IsCPUBound reports whether additional CPU time accounts for slowdown. If so, [Change.ExplainCPUTime]
// applies, and otherwise [Change.ExplainWaiting].
func IsCPUBound(slowdown Regression, cpu Recordings) bool {
	additional := cpu[head].cpuPerOperation() - cpu[base].cpuPerOperation()
	share := 0.5
	if cpu[base].busyCoreCount() > minParallelCores && cpu[head].busyCoreCount() < 0.8*cpu[base].busyCoreCount() {
		// New serial work adds as much CPU time as wall time, whereas a spinning lock adds less.
		share = 0.8
	}
	return additional >= share*slowdown.increase() && additional > 2*cpuClockError*cpu[base].cpuPerOperation()
}

// ExplainAllocations explains a regression whose unit is "B/op" or "allocs/op".
func (c *Change) ExplainAllocations(r Regression, unit string, allocations Recordings) (*bench.Cause, error) {
	inBytes := unit == bytesUnit
	sides, err := readBothSides(allocations, func(side int, r Recording) (sampleSet, error) { return c.readAllocationSamples(side, r, inBytes) })
	if err != nil {
		return nil, err
	}
	formatAmount, kind := formatAllocationCount, "allocs"
	if inBytes {
		formatAmount, kind = func(n float64) string { return formatNumber(n) + " B" }, "bytes"
	}
	// Objects under 16 bytes share blocks, and a profile sees only the blocks.
	const maxObjectsPerBlock = 16
	view := sampleComparison{sides: sides, increase: min(r.increase(), max(sides[head].totalCost()-sides[base].totalCost(), r.increase()/maxObjectsPerBlock))}
	if !inBytes && view.increase < 0.9*r.increase() {
		formatAmount = func(n float64) string { return "at least " + formatAllocationCount(n) }
	}
	cause, topClause := view.buildCause(unit, formatAmount, view.findCostlierFunctions(findEditedFrame, findRepositoryFrame))
	cause.Summary = "The allocation profiles show no one function that clearly allocates more."
	if topClause != "" {
		cause.Summary = topClause + "."
	}
	c.attachProfiles(cause, kind, sides, allocations)
	return cause, nil
}

// ExplainCPUTime explains slowdown from CPU profiles. allocations is used to attribute garbage
// collection.
func (c *Change) ExplainCPUTime(slowdown Regression, cpu, allocations Recordings) (*bench.Cause, error) {
	sides, err := readBothSides(cpu, c.readCPUSamples)
	allocated, allocationErr := readBothSides(allocations, func(side int, r Recording) (sampleSet, error) { return c.readAllocationSamples(side, r, true) })
	if err := errors.Join(err, allocationErr); err != nil {
		return nil, err
	}
	view := sampleComparison{c.attributeGarbageCollection(sides, allocated), max(slowdown.increase(), cpu[head].cpuPerOperation()-cpu[base].cpuPerOperation()), cpuClockError}
	cause, topClause := view.buildCause(bench.Nanoseconds, formatCPUTime, view.findCostlierFunctions(findEditedFrame, findRepositoryFrame), view.findAddedWork()...)
	cause.Summary = fmt.Sprintf("CPU time grew from %s to %s an operation, but the profiles show no one function that clearly costs more.",
		formatDuration(cpu[base].cpuPerOperation()), formatDuration(cpu[head].cpuPerOperation()))
	if topClause != "" {
		cause.Summary = topClause + "."
	}
	c.attachProfiles(cause, "cpu", sides, cpu)
	return cause, nil
}

func readBothSides(recordings Recordings, read func(int, Recording) (sampleSet, error)) (sides [2]sampleSet, err error) {
	for side, r := range recordings {
		if sides[side], err = read(side, r); err != nil {
			return sides, err
		}
	}
	return sides, nil
}

// buildCause returns a cause without a Summary, and a clause that describes the top candidate, or ""
// if there is none.
func (c sampleComparison) buildCause(unit string, formatAmount func(float64) string, costlier []candidate, added ...candidate) (cause *bench.Cause, topClause string) {
	cause = &bench.Cause{Unit: unit, Flame: c.buildFlameGraph()}
	edits := c.findCostlierEdits()
	candidates := c.rankCandidates(slices.Concat(costlier, c.findCostlierFunctions(newEditCallerSelector(edits)), added))
	if len(candidates) == 0 {
		return cause, ""
	}
	for _, s := range candidates {
		cause.Functions = append(cause.Functions, bench.Function{Name: s.key.name, Base: s.cost[base], Head: s.cost[head]})
	}
	cause.Lines = c.buildLines(edits, candidates, formatAmount)
	topClause = candidates[0].key.name + " adds " + formatAmount(candidates[0].increase()) + " to an operation"
	if callee := c.findDominantCallee(candidates[0]); callee != nil {
		topClause += ", mostly in " + callee.name
	}
	return cause, topClause
}

// attachProfiles adds both sides' pprof files to a cause, scaled to the same operation count so that
// they can be subtracted.
func (c *Change) attachProfiles(to *bench.Cause, kind string, sides [2]sampleSet, from Recordings) {
	if to.Profiles == nil {
		to.Profiles = map[string][]byte{}
	}
	for side, name := range []string{"base", "head"} {
		to.Profiles[kind+"."+name+".pprof"] = c.encodeProfile(side, sides[side], to.Unit, from[head].Ops)
	}
}

func formatAllocationCount(n float64) string {
	if formatNumber(n) == "1" {
		return "1 allocation"
	}
	return formatNumber(n) + " allocations"
}

func formatCPUTime(ns float64) string { return formatDuration(ns) + " of CPU time" }

func formatDuration(ns float64) string {
	for _, unit := range []string{" ns", " µs", " ms"} {
		if ns < 999.5 {
			return formatNumber(ns) + unit
		}
		ns /= 1000
	}
	return formatNumber(ns) + " s"
}

// formatNumber rounds n to three significant digits, or to an integer if it has more.
func formatNumber(n float64) string {
	if n >= 100 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}
