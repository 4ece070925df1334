package workload

import (
	"fmt"
	"slices"
	"strings"
)

// Plan returns the names of the expected tool calls for each turn except the last. Without
// ExpectedCalls, it distributes the tools evenly over the turns in name order, and repeats
// them if there are more turns than tools.
func (w Workload) Plan() [][]string {
	if w.ExpectedCalls != nil {
		return w.ExpectedCalls
	}
	plan, tools := make([][]string, w.ExpectedTurns-1), w.Agent.Tools
	if len(plan) == 0 {
		return nil
	}
	calls := max(len(plan), len(tools))
	for i := range calls {
		turn := i * len(plan) / calls
		plan[turn] = append(plan[turn], tools[i%len(tools)].Name)
	}
	return plan
}

// Skipped describes the expected calls that are missing from turns, or returns "" if there are
// none. turns holds the tool names called in each turn. Extra calls and turns are allowed,
// because the token and turn metrics report them.
func (w Workload) Skipped(turns [][]string) string {
	actualCalls := slices.Concat(turns...)
	if w.ExpectedCalls == nil && len(actualCalls) < w.ExpectedTurns-1 {
		return fmt.Sprintf("made %d tool calls where %d turns need at least %d", len(actualCalls), w.ExpectedTurns, w.ExpectedTurns-1)
	}
	for _, expected := range w.ExpectedCalls {
		if missing := subtractNames(expected, actualCalls); len(missing) > 0 {
			return "skipped the call to " + strings.Join(missing, " and ")
		}
		i := slices.IndexFunc(turns, func(turn []string) bool { return len(subtractNames(expected, turn)) == 0 })
		if i < 0 && len(subtractNames(expected, slices.Concat(turns...))) > 0 {
			return fmt.Sprintf("called %s too early", strings.Join(expected, ", "))
		}
		if i < 0 {
			return fmt.Sprintf("did not call %s in the one turn expected", strings.Join(expected, ", "))
		}
		turns = turns[i+1:]
	}
	return ""
}

// subtractNames returns the multiset difference of names and others.
func subtractNames(names, others []string) []string {
	remaining := slices.Clone(names)
	for _, other := range others {
		if i := slices.Index(remaining, other); i >= 0 {
			remaining = slices.Delete(remaining, i, i+1)
		}
	}
	return remaining
}
