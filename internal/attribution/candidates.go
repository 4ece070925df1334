package attribution

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// falseAttributionRate is the probability that sampling error alone reports some function of one list.
	falseAttributionRate = 0.01
	// minReportedShare is the smallest fraction of the regression for which a function is reported.
	minReportedShare     = 0.15
	maxReportedFunctions = 3
	// dominantShare is the fraction above which one part is reported as the cause of the whole.
	dominantShare = 0.6
	// processDeviation is the relative standard deviation of the same code's CPU time between processes,
	// caused by code layout and garbage collection timing.
	processDeviation = 0.1
)

// A sampleComparison holds both sides' samples of one metric.
type sampleComparison struct {
	sides [2]sampleSet
	// increase is the size of the regression, per operation.
	increase float64
	// clockError is the relative error of a side's total if that was measured separately from the samples,
	// and 0 if the total is their sum.
	clockError float64
}

// A costChange holds the cost that is attributed to key on each side, and its sampling variance.
type costChange[K comparable] struct {
	key            K
	cost, variance [2]float64
}

func (g costChange[K]) increase() float64 { return g.cost[head] - g.cost[base] }

func (g costChange[K]) standardDeviation() float64 {
	return math.Sqrt(g.variance[base] + g.variance[head])
}

// sumByKey adds each sample's cost to the keys that selectKeys returns for it, and sorts the result by
// descending increase.
func sumByKey[K comparable](c sampleComparison, selectKeys func(side int, s sample) []K) []costChange[K] {
	var all []costChange[K]
	index := map[K]int{}
	for side, samples := range c.sides {
		for _, s := range samples.all {
			for _, key := range selectKeys(side, s) {
				if _, known := index[key]; !known {
					index[key], all = len(all), append(all, costChange[K]{key: key})
				}
				all[index[key]].cost[side] += s.cost
				all[index[key]].variance[side] += s.variance
			}
		}
	}
	slices.SortStableFunc(all, func(a, b costChange[K]) int { return cmp.Compare(b.increase(), a.increase()) })
	return all
}

// sumMatching adds up the samples whose stacks match.
func (c sampleComparison) sumMatching(matches func([]frame) bool) costChange[bool] {
	for _, g := range sumByKey(c, func(_ int, s sample) []bool { return []bool{matches(s.stack)} }) {
		if g.key {
			return g
		}
	}
	return costChange[bool]{}
}

// selectSignificant returns the changes that reach minReportedShare and exceed sampling error.
// falseAttributionRate is divided among those that are large enough to qualify.
func selectSignificant[K comparable](c sampleComparison, all []costChange[K]) []costChange[K] {
	minimum := minReportedShare * c.increase
	all = slices.DeleteFunc(all, func(g costChange[K]) bool { return g.cost[head] < minimum })
	z := math.Sqrt2 * math.Erfinv(1-2*falseAttributionRate/float64(max(len(all), 1)))
	totals := [2]float64{c.sides[base].totalCost(), c.sides[head].totalCost()}
	return slices.DeleteFunc(all, func(g costChange[K]) bool {
		variance := g.variance[base] + g.variance[head]
		if c.clockError > 0 && g.cost[base] > 0 {
			// Shares of a known total are binomial, with one share if nothing changed.
			variance *= 1 - (g.cost[base]+g.cost[head])/(totals[base]+totals[head])
			variance += c.clockError * c.clockError * g.cost[base] * g.cost[base]
		}
		return g.increase() <= 0 || g.increase() < minimum || g.increase() < z*math.Sqrt(variance)
	})
}

// A frameSelector returns the index of the frame to which a stack's cost is attributed, or -1.
type frameSelector func(stack []frame) int

func (selectFrame frameSelector) selectFunctions(_ int, s sample) []*function {
	if i := selectFrame(s.stack); i >= 0 {
		return []*function{s.stack[i].function}
	}
	return nil
}

// findEditedFrame selects the innermost edited function. A new function counts as part of its edited
// caller, because code that was only moved into it would otherwise appear as an increase.
func findEditedFrame(stack []frame) int {
	if i := slices.IndexFunc(stack, frame.isEdited); i >= 0 {
		return i
	}
	for i, f := range slices.Backward(stack) {
		if f.isOnOneSide() {
			return i
		}
	}
	return -1
}

// findRepositoryFrame selects the innermost function of the repository or, on a goroutine of the
// runtime or a library, the outermost function.
func findRepositoryFrame(stack []frame) int {
	if i := slices.IndexFunc(stack, frame.isOnBothSides); i >= 0 {
		return i
	}
	return len(trimHarnessFrames(stack)) - 1
}

// trimHarnessFrames drops the outermost frames, which every benchmark has.
func trimHarnessFrames(stack []frame) []frame {
	for len(stack) > 1 {
		name := stack[len(stack)-1].name
		if !strings.HasPrefix(name, "testing.") && name != "runtime.goexit" && name != "runtime.main" {
			break
		}
		stack = stack[:len(stack)-1]
	}
	return stack
}

// A candidate is a function whose cost increased under selectFrame's attribution.
type candidate struct {
	costChange[*function]
	selectFrame frameSelector
	// isAddedWork is set if only its changed lines increased significantly; the rest is assumed equal.
	isAddedWork bool
}

// findCostlierFunctions returns the functions whose cost increased significantly under each of
// selectors.
func (c sampleComparison) findCostlierFunctions(selectors ...frameSelector) (found []candidate) {
	// If edited code ran, a small increase in unedited code is more likely variation between processes.
	isUncertain := c.clockError > 0 && len(sumByKey(c, frameSelector(findEditedFrame).selectFunctions)) > 0
	for _, selectFrame := range selectors {
		for _, g := range selectSignificant(c, sumByKey(c, selectFrame.selectFunctions)) {
			if !isUncertain || len(g.key.hunks) > 0 || g.increase() >= 3*math.Hypot(g.standardDeviation(), processDeviation*g.cost[base]) {
				found = append(found, candidate{costChange: g, selectFrame: selectFrame})
			}
		}
	}
	return found
}

// rankCandidates removes duplicates from all, and returns the top maxReportedFunctions: edited
// functions first, then by descending increase.
func (c sampleComparison) rankCandidates(all []candidate) (found []candidate) {
	for _, next := range all {
		if !slices.ContainsFunc(found, func(s candidate) bool { return s.key == next.key }) {
			found = append(found, next)
		}
	}
	untouched := func(s candidate) int { return 1 - min(len(s.key.hunks), 1) }
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(untouched(a), untouched(b)), cmp.Compare(b.increase(), a.increase()))
	})
	// If a function of the repository accounts for the regression, increases in the runtime are its side
	// effects.
	inRepository := slices.DeleteFunc(slices.Clone(found), func(s candidate) bool { return s.key.sides == [2]*declaration{} })
	if len(inRepository) > 0 && inRepository[0].increase() >= dominantShare*c.increase {
		found = inRepository
	}
	return found[:min(len(found), maxReportedFunctions)]
}

// findDominantCallee returns the callee that accounts for most of a candidate's increase, or nil.
func (c sampleComparison) findDominantCallee(of candidate) *function {
	calls := selectSignificant(c, sumByKey(c, func(_ int, s sample) []*function {
		i := of.selectFrame(s.stack)
		if i < 0 || s.stack[i].function != of.key {
			return nil
		}
		if i == 0 {
			return []*function{nil}
		}
		return []*function{s.stack[i-1].function}
	}))
	// A callee whose increase exceeds its caller's has only taken over other work.
	if len(calls) == 0 || calls[0].increase() < dominantShare*of.increase() || calls[0].increase() > 1.5*of.increase() {
		return nil
	}
	return calls[0].key
}
