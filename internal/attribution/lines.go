package attribution

import (
	"cmp"
	"slices"

	"github.com/org/fathom-bench/bench"
)

const maxReportedLines, maxFallbackLines = 5, 2

// An edit is a hunk of a function.
type edit struct {
	*hunk
	function *function
}

// listEditsOnStack returns the edits whose lines are on a stack, each once.
func listEditsOnStack(side int, s sample) (passed []edit) {
	editedIndex := findEditedFrame(s.stack)
	for i, f := range s.stack {
		for _, h := range f.hunks {
			if e := (edit{h, f.function}); (f.isEdited() || i == editedIndex) && slices.Contains(h.lines[side], f.line) && !slices.Contains(passed, e) {
				passed = append(passed, e)
			}
		}
	}
	return passed
}

// findCostlierEdits returns the edits whose lines cost significantly more, callees included, than the
// lines they replace.
func (c sampleComparison) findCostlierEdits() []costChange[edit] {
	return selectSignificant(c, sumByKey(c, listEditsOnStack))
}

// newEditCallerSelector selects the innermost function that contains one of edits. It finds an edit
// that makes more calls to a function which has a harmless edit of its own.
func newEditCallerSelector(edits []costChange[edit]) frameSelector {
	return func(stack []frame) int {
		return slices.IndexFunc(stack, func(f frame) bool {
			return slices.ContainsFunc(edits, func(e costChange[edit]) bool { return e.key.function == f.function })
		})
	}
}

// buildLines returns the source lines to annotate: those of edits and, unless a new call among them
// accounts for the regression, the first hunks of each other candidate. That covers a changed loop
// bound.
func (c sampleComparison) buildLines(edits []costChange[edit], candidates []candidate, formatAmount func(float64) string) (lines []bench.Line) {
	add := func(file string, line int, subject string, size float64) {
		if len(lines) < maxReportedLines && !slices.ContainsFunc(lines, func(l bench.Line) bool { return l.File == file && l.Line == line }) {
			lines = append(lines, bench.Line{File: file, Line: line, Message: subject + " adds " + formatAmount(size) + " to an operation."})
		}
	}
	// Skip an edit that only took over the work of other lines in its function.
	edits = slices.DeleteFunc(slices.Clone(edits), func(e costChange[edit]) bool {
		whole := c.sumMatching(func(stack []frame) bool {
			return slices.ContainsFunc(stack, func(f frame) bool { return f.function == e.key.function })
		})
		return whole.increase() < e.increase()/2 && !slices.ContainsFunc(candidates, func(s candidate) bool { return s.key == e.key.function })
	})
	for _, s := range candidates {
		if s.isAddedWork && !slices.ContainsFunc(edits, func(e costChange[edit]) bool { return e.key.function == s.key }) {
			edits = append(edits, c.findCostliestEdit(s))
		}
	}
	shown, explained := map[*function]bool{}, false
	for _, e := range edits {
		add(e.key.file, c.findCostliestLine(e.key), "This edit to "+e.key.function.name, e.increase())
		shown[e.key.function] = true
		explained = explained || e.cost[base] < e.cost[head]/4 && e.increase() >= dominantShare*c.increase
	}
	for _, s := range candidates {
		for _, h := range s.key.hunks[:min(len(s.key.hunks), maxFallbackLines)] {
			if !explained && !shown[s.key] {
				add(h.file, h.line, s.key.name+", which depends on this edit,", s.increase())
			}
		}
	}
	return lines
}

func (c sampleComparison) findCostliestLine(e edit) int {
	costs := map[int]float64{}
	for _, s := range c.sides[head].all {
		if i := slices.IndexFunc(s.stack, func(f frame) bool { return f.function == e.function && slices.Contains(e.lines[head], f.line) }); i >= 0 {
			costs[s.stack[i].line] += s.cost
		}
	}
	return slices.MaxFunc(e.lines[head], func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
}
