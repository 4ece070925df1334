package render

import (
	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// maxCaptionSteps is the number of most recent change points that a chart lists below itself.
const maxCaptionSteps = 5

// A trendScale maps the points of a trend to chart coordinates between the pixel rows top and bottom.
type trendScale struct {
	points      []bench.Point
	bounds      doc.Range
	top, bottom float64
}

func newTrendScale(t *bench.Trend, top, bottom float64) trendScale {
	values := make([]float64, len(t.Points))
	for i := range t.Points {
		values[i] = t.Points[i].Value
	}
	return trendScale{t.Points, doc.ComputeRange(values, doc.MinTrendSpan).AddPadding(), top, bottom}
}

func (s trendScale) computeX(index float64) float64 { return index / float64(len(s.points)-1) }

func (s trendScale) computeY(value float64) float64 {
	return s.bottom - s.bounds.Normalize(value)*(s.bottom-s.top)
}

// computeStepX returns the position midway between the last point before step and the first point after it.
func (s trendScale) computeStepX(step bench.Step) float64 { return s.computeX(float64(step.At) - 0.5) }

func (s trendScale) plotPoints() pathData {
	d := make(pathData, 0, len(s.points)*len("L999 999.5"))
	for i := range s.points {
		d = d.appendLine(s.computeX(float64(i)), s.computeY(s.points[i].Value))
	}
	return d
}

func (w *markupWriter) writeTrendLine(t *bench.Trend) {
	const height, margin = 30, 3
	scale := newTrendScale(t, margin, height-margin)
	w.writeMarkup(`<svg height="%d" aria-hidden="true">`, height)
	for _, step := range doc.ListValidSteps(t) {
		w.writeVerticalLine("step "+getToneClass(doc.GetStepTone(step)), scale.computeStepX(step), margin, height-margin)
	}
	w.writePath("series", height, scale.plotPoints())
	w.writeMarkup(`</svg>`)
}

func (w *markupWriter) writeTrendChart(t *bench.Trend, m bench.Metric) {
	const height, top, bottom = 150, 16, 132
	scale, steps := newTrendScale(t, top, bottom), doc.ListValidSteps(t)
	first, last := t.Points[0], t.Points[len(t.Points)-1]
	w.writeMarkup(`<figure><figcaption><b>History</b> %s</figcaption><div class="trend"><svg height="%d" role="img" aria-label="From %s to %s, with %s.">`,
		doc.Join(" on ", doc.NewLiteral(doc.FormatCount(len(t.Points), "run")), doc.FormatCPU(t.CPU)), height,
		doc.FormatQuantity(first.Value, m.Unit).String(), doc.FormatQuantity(last.Value, m.Unit).String(), doc.FormatCount(len(steps), "change point"))
	if t.Creep != nil {
		left := doc.ClampFraction(scale.computeX(float64(t.Creep.At)))
		w.writeMarkup(`<rect class="creep" x="%s" y="%d" width="%s" height="%d"/>`, formatLength(left), top, formatLength(1-left), bottom-top)
	}
	for _, tick := range scale.bounds.ListTicks(4) {
		y := scale.computeY(tick)
		w.writeMarkup(`<line class="grid" x2="100%%" y1="%.1f" y2="%.1f"/><text dx="-8" y="%.1f" dy="4" text-anchor="end">%s</text>`,
			y, y, y, doc.FormatQuantity(tick, m.Unit).String())
	}
	w.writePath("series", height, scale.plotPoints())
	if len(steps) > 0 {
		w.writeSteps(scale, steps, m.Better, height)
	}
	w.writeLabel("", 0, bottom+14, doc.FormatDate(first).String())
	w.writeLabel("", 1, bottom+14, doc.FormatDate(last).String())
	w.writeMarkup(`</svg></div>`)
	if events := describeTrendEvents(t, steps, m.Better); len(events) > 0 {
		w.writeMarkup(`<ul>`)
		for _, event := range events {
			w.writeMarkup(`<li>%s`, event)
		}
		w.writeMarkup(`</ul>`)
	}
	w.writeMarkup(`</figure>`)
}

// writeSteps draws a vertical line at each of steps, and the level of each segment between them.
func (w *markupWriter) writeSteps(scale trendScale, steps []bench.Step, better bench.Direction, height int) {
	const minLabelDistance = 0.12
	var levels pathData
	addLevel := func(left, right, value float64) {
		levels = levels.appendCommand('M', left, scale.computeY(value)).appendCommand('L', right, scale.computeY(value))
	}
	segmentStart, lastLabelX := 0.0, -1.0
	for _, step := range steps {
		x, class := scale.computeStepX(step), getToneClass(doc.GetStepTone(step))
		w.writeVerticalLine("step "+class, x, int(scale.top), int(scale.bottom))
		if x-lastLabelX > minLabelDistance {
			w.writeLabel(class, x, int(scale.top)-5, doc.FormatStep(step, better).String())
			lastLabelX = x
		}
		addLevel(segmentStart, x, step.From)
		segmentStart = x
	}
	addLevel(segmentStart, 1, steps[len(steps)-1].To)
	w.writePath("levels", height, levels)
}

func describeTrendEvents(t *bench.Trend, steps []bench.Step, better bench.Direction) (events []doc.Text) {
	for _, step := range steps[max(0, len(steps)-maxCaptionSteps):] {
		events = append(events, doc.Join(" at ", doc.FormatStep(step, better), doc.FormatPoint(t.Points[step.At])))
	}
	if t.Creep != nil {
		events = append(events, doc.Concat(doc.FormatCostChange(t.Creep.Change, better).WithTone(doc.Warning), doc.NewLiteral(" of creep, shaded")))
	}
	return events
}
