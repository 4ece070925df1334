package attribution

import "slices"

// minAddedWorkShare is the fraction of the regression that an edit's new work must account for to be
// reported on that evidence alone.
const minAddedWorkShare = 1.0 / 3

// findAddedWork returns the edited functions whose changed lines cost significantly more than the
// lines they replaced. It detects a small new call in a large function, which the sampling error of
// the whole function would hide.
func (c sampleComparison) findAddedWork() (found []candidate) {
	type call struct{ from, to *function }
	kept := map[call]bool{}
	for _, g := range sumByKey(c, func(_ int, s sample) []call {
		if i := findChangedLineFrame(s.stack); i > 0 {
			return []call{{s.stack[i].function, s.stack[i-1].function}}
		}
		return nil
	}) {
		kept[g.key] = g.cost[base] > 0 && g.cost[head] > 0
	}
	// A call that a changed line makes on both sides is not new work.
	newFrame := func(stack []frame) int {
		if i := findChangedLineFrame(stack); i <= 0 || !kept[call{stack[i].function, stack[i-1].function}] {
			return i
		}
		return -1
	}
	for _, selectFrame := range []frameSelector{newFrame, findChangedLineFrame} {
		for _, g := range selectSignificant(c, sumByKey(c, selectFrame.selectFunctions)) {
			rest := c.sumMatching(func(stack []frame) bool {
				i := findEditedFrame(stack)
				return i >= 0 && stack[i].function == g.key && selectFrame(stack) != i
			})
			// If the rest of the function became cheaper by as much, the work has only moved.
			if g.increase() < minAddedWorkShare*c.increase || -rest.increase() > min(g.increase(), 2*rest.standardDeviation()) {
				continue
			}
			for side := range g.cost {
				g.cost[side] += (rest.cost[base] + rest.cost[head]) / 2
			}
			found = append(found, candidate{costChange: g, selectFrame: selectFrame, isAddedWork: true})
		}
	}
	return found
}

// findChangedLineFrame returns the index of the innermost frame that is at a changed line of an edited
// function, or -1.
func findChangedLineFrame(stack []frame) int {
	return slices.IndexFunc(stack, func(f frame) bool { return f.changed != nil })
}

// findCostliestEdit returns the edit with the largest share of a candidate from findAddedWork.
func (c sampleComparison) findCostliestEdit(of candidate) costChange[edit] {
	return sumByKey(c, func(_ int, s sample) []edit {
		if i := of.selectFrame(s.stack); i >= 0 && s.stack[i].function == of.key {
			return []edit{{s.stack[i].changed, of.key}}
		}
		return nil
	})[0]
}
