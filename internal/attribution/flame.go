package attribution

import (
	"cmp"
	"slices"

	"github.com/org/fathom-bench/bench"
)

const (
	// A frame below minFrameShare of the total on both sides is merged into its caller.
	minFrameShare = 0.01
	maxFlameDepth = 40
)

// buildFlameGraph returns both sides' call tree, with direct recursion folded.
func (c sampleComparison) buildFlameGraph() *bench.Frame {
	root := &bench.Frame{Name: "all"}
	for side, samples := range c.sides {
		for _, s := range samples.all {
			stack := slices.CompactFunc(slices.Clone(trimHarnessFrames(s.stack)), func(a, b frame) bool { return a.function == b.function })
			slices.Reverse(stack)
			addStack(root, stack[:min(len(stack), maxFlameDepth)], side, s.cost)
		}
	}
	pruneFrames(root, minFrameShare*max(root.Base, root.Head))
	return root
}

func addStack(to *bench.Frame, stack []frame, side int, cost float64) {
	if side == base {
		to.Base += cost
	} else {
		to.Head += cost
	}
	if len(stack) == 0 {
		return
	}
	i := slices.IndexFunc(to.Calls, func(call bench.Frame) bool { return call.Name == stack[0].name })
	if i < 0 {
		i, to.Calls = len(to.Calls), append(to.Calls, bench.Frame{Name: stack[0].name})
	}
	addStack(&to.Calls[i], stack[1:], side, cost)
}

func pruneFrames(f *bench.Frame, minimum float64) {
	f.Calls = slices.DeleteFunc(f.Calls, func(call bench.Frame) bool { return max(call.Base, call.Head) < minimum })
	slices.SortFunc(f.Calls, func(a, b bench.Frame) int { return cmp.Compare(a.Name, b.Name) })
	for i := range f.Calls {
		pruneFrames(&f.Calls[i], minimum)
	}
}
