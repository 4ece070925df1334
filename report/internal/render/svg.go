package render

import (
	"math"
	"strconv"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// Charts scale to the page width. Horizontal positions are therefore fractions
// of the chart width, and vertical positions are pixels.

// pathWidth is the width of a path's view box.
const pathWidth = 1000

// formatLength returns fraction of the chart width as an SVG percentage.
func formatLength(fraction float64) string {
	return strconv.FormatFloat(math.Round(1e6*doc.ClampFraction(fraction))/1e4, 'f', -1, 64) + "%"
}

// pathData is the d attribute of an SVG path. It contains only commands and numbers.
type pathData []byte

// appendCommand appends command with its point. y must not be negative, and is rounded to half a pixel.
func (d pathData) appendCommand(command byte, x, y float64) pathData {
	d = strconv.AppendInt(append(d, command), int64(math.Round(pathWidth*doc.ClampFraction(x))), 10)
	halfPixels := int64(math.Round(2 * y))
	d = strconv.AppendInt(append(d, ' '), halfPixels/2, 10)
	if halfPixels%2 != 0 {
		d = append(d, ".5"...)
	}
	return d
}

// appendLine appends a line to (x, y), or starts the path there if d is empty.
func (d pathData) appendLine(x, y float64) pathData {
	if len(d) == 0 {
		return d.appendCommand('M', x, y)
	}
	return d.appendCommand('L', x, y)
}

// appendDot appends a stroke at (x, y) so short that only its round cap is visible.
func (d pathData) appendDot(x, y float64) pathData {
	return append(d.appendCommand('M', x, y), "h.01"...)
}

// A pathView is the data of the "path" template.
type pathView struct {
	Class, Data   string
	Width, Height int
}

func newPathView(class string, height int, d pathData) *pathView {
	return &pathView{Class: class, Data: string(d), Width: pathWidth, Height: height}
}

// A labelView is text at a horizontal position.
type labelView struct{ Class, X, Anchor, Text string }

// newLabelView centres text on x, or aligns it inwards if x is near an edge.
func newLabelView(class string, x float64, text string) labelView {
	anchor := "middle"
	if x < 0.04 {
		anchor = "start"
	} else if x > 0.96 {
		anchor = "end"
	}
	return labelView{Class: class, X: formatLength(x), Anchor: anchor, Text: text}
}

// An axisView is the data of the "axis" template.
type axisView struct {
	Description string
	Labels      []labelView
}

// A barView is a rectangle with a tooltip.
type barView struct {
	X, Width, Title string
	Y               int
}

// newSpeedupBarViews returns a bar for each mode, whose width is relative to the longest time.
func newSpeedupBarViews(f doc.SpeedupBars) (bars []barView) {
	longest := max(f.Times[bench.Sequential], f.Times[bench.Concurrent], f.Times[bench.Parallel])
	for i, mode := range []bench.Mode{bench.Sequential, bench.Concurrent, bench.Parallel} {
		bars = append(bars, barView{Title: string(mode), Y: 7 * i, Width: formatLength(f.Times[mode] / longest)})
	}
	return bars
}

// writePath stretches d over the width of the enclosing chart, whose height in pixels is height.
func (w *markupWriter) writePath(class string, height int, d pathData) {
	w.writeMarkup(`<svg viewBox="0 0 %d %d" preserveAspectRatio="none"><path class="%s" d="%s"/></svg>`, pathWidth, height, class, d)
}

func (w *markupWriter) writeVerticalLine(class string, x float64, top, bottom int) {
	length := formatLength(x)
	w.writeMarkup(`<line class="%s" x1="%s" x2="%s" y1="%d" y2="%d"/>`, class, length, length, top, bottom)
}

func (w *markupWriter) writeLabel(class string, x float64, y int, text string) {
	label := newLabelView(class, x, text)
	w.writeMarkup(`<text class="%s" x="%s" y="%d" text-anchor="%s">%s</text>`, label.Class, label.X, y, label.Anchor, label.Text)
}
