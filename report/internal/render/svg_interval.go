package render

import (
	"math"
	"slices"

	doc "github.com/org/fathom-bench/report/internal/document"
)

// A changeScale is approximately linear within the tolerance and logarithmic
// beyond it, so that one change of +300% does not compress all the others.
type changeScale struct {
	linearWidth float64
	bounds      doc.Range
}

func newChangeScale(axis doc.ChangeAxis) changeScale {
	width := max(doc.ClampFraction(axis.Tolerance), 0.01)
	low, high := min(-2*width, axis.Changes.Low), max(3*width, axis.Changes.High)
	return changeScale{width, doc.Range{Low: math.Asinh(low / width), High: math.Asinh(high / width)}.AddPadding()}
}

func (s changeScale) computeX(change float64) float64 {
	return s.bounds.Normalize(math.Asinh(change / s.linearWidth))
}

// newChangeAxisView labels the tolerance, zero and as many round changes as fit without overlapping.
func newChangeAxisView(axis doc.ChangeAxis) axisView {
	const minLabelDistance = 0.16
	scale := newChangeScale(axis)
	view := axisView{Description: "Change in cost, against the tolerance of " + doc.FormatPercent(axis.Tolerance)}
	var positions []float64
	for _, change := range []float64{axis.Tolerance, 0, -axis.Tolerance, 0.25, -0.25, 1, -0.5, 0.5, 3, -0.9, 10} {
		x := scale.computeX(change)
		if x <= 0 || x >= 1 || slices.ContainsFunc(positions, func(other float64) bool { return math.Abs(x-other) < minLabelDistance }) {
			continue
		}
		label := newLabelView("", x, doc.FormatPercent(change))
		if change == axis.Tolerance {
			label.Class = "tolerance"
		}
		if change > 0 {
			label.Text = "+" + label.Text
		}
		positions, view.Labels = append(positions, x), append(view.Labels, label)
	}
	return view
}

// writeIntervalPlot hides plot from screen readers, because the row's cells have the same values.
func (w *markupWriter) writeIntervalPlot(plot doc.IntervalPlot) {
	scale, class := newChangeScale(plot.Axis), getToneClass(plot.Tone)
	if plot.Change == nil {
		class += " blank"
	}
	w.writeMarkup(`<svg class="interval %s" aria-hidden="true">`, class)
	if plot.Tolerance != nil {
		left, right := scale.computeX(doc.InvertChange(*plot.Tolerance)), scale.computeX(*plot.Tolerance)
		toleranceX := formatLength(right)
		w.writeMarkup(`<rect class="band" x="%s" width="%s" height="100%%"/><line class="tolerance" x1="%s" x2="%s" y2="100%%"/>`,
			formatLength(left), formatLength(right-left), toleranceX, toleranceX)
	}
	zeroX := formatLength(scale.computeX(0))
	w.writeMarkup(`<line class="zero" x1="%s" x2="%s" y2="100%%"/>`, zeroX, zeroX)
	if plot.Low != nil && plot.High != nil {
		w.writeMarkup(`<line class="range" x1="%s" x2="%s" y1="50%%" y2="50%%"/>`, formatLength(scale.computeX(*plot.Low)), formatLength(scale.computeX(*plot.High)))
	}
	if plot.Change != nil {
		if x := scale.computeX(*plot.Change); x == 1 {
			w.writeMarkup(`<text class="beyond" x="100%%" y="50%%" dy="4" text-anchor="end">→</text>`)
		} else {
			w.writeMarkup(`<circle cx="%s" cy="50%%" r="3.5"/>`, formatLength(x))
		}
	}
	w.writeMarkup(`</svg>`)
}
