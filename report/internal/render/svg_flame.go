package render

import (
	"fmt"
	"math"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	frameHeight = 20
	// A flame graph has at most maxFrames frames on maxFrameDepth levels. It omits
	// frames narrower than minFrameWidth, which is a fraction of the root's width.
	maxFrames     = 2000
	maxFrameDepth = 40
	minFrameWidth = 0.002
)

// A positionedFrame has its left edge x and its width as fractions of the root's width.
type positionedFrame struct {
	bench.Function
	depth    int
	x, width float64
}

// appendFrames appends f and its callees to frames, depth first. Callees are
// clipped to the width of f, even if their costs add up to more than its cost.
func appendFrames(frames []positionedFrame, f *bench.Frame, depth int, x, width float64) []positionedFrame {
	frames = append(frames, positionedFrame{f.Function, depth, x, width})
	end := x + width
	for i := range f.Calls {
		callee := &f.Calls[i]
		calleeWidth := min(callee.Head/frames[0].Head, end-x)
		if calleeWidth >= minFrameWidth && depth+1 < maxFrameDepth && len(frames) < maxFrames {
			frames = appendFrames(frames, callee, depth+1, x, calleeWidth)
			x += calleeWidth
		}
	}
	return frames
}

// A flameGraphView is the data of the "flameGraph" template.
type flameGraphView struct {
	Height, FrameHeight int
	Frames              []frameView
}

type frameView struct {
	Class, X, Width, Title, Label string
	Y, Level                      int
}

// newFlameGraphView sizes each frame by its cost on head, and colours it by its change from base.
func newFlameGraphView(graph doc.FlameGraph) flameGraphView {
	view := flameGraphView{FrameHeight: frameHeight}
	for _, f := range appendFrames(nil, graph.Root, 0, 0, 1) {
		view.Height = max(view.Height, (f.depth+1)*frameHeight)
		view.Frames = append(view.Frames, frameView{
			Class: classifyFrameChange(f.Function, graph.Root.Function),
			X:     formatLength(f.x), Width: formatLength(f.width), Y: f.depth * frameHeight, Level: f.depth + 1,
			Label: doc.NewCode(doc.TrimImportPath(f.Name)).String(),
			Title: fmt.Sprintf("%s: %s → %s (%s)", doc.NewCode(f.Name),
				doc.FormatQuantity(f.Base, graph.Unit), doc.FormatQuantity(f.Head, graph.Unit), doc.FormatDifference(f.Head-f.Base, graph.Unit)),
		})
	}
	return view
}

// classifyFrameChange returns the CSS class for the change in the cost of f. It returns
// "same" if the change, relative to f or to root, is small enough to be sampling error.
func classifyFrameChange(f, root bench.Function) string {
	growth := f.Head - f.Base
	relativeGrowth := math.Abs(growth) / max(f.Head, f.Base)
	switch {
	case math.Abs(growth) < max(0.02*root.Head, math.Abs(root.Head-root.Base)/8) || relativeGrowth < 0.08:
		return "same"
	case growth < 0:
		return "shrank"
	case relativeGrowth < 0.25:
		return "grew"
	case relativeGrowth < 0.6:
		return "grew much"
	}
	return "grew most"
}
