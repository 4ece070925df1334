package render

import (
	"slices"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	// maxDots limits the samples drawn for one side. Larger sets are subsampled evenly.
	maxDots = 200
	// stripRadius is the largest distance from the median that a sample strip shows, as a fraction of the median.
	stripRadius = 0.3
)

// plotSamples returns a dot for each sample, offset from y by up to twice jitter so that equal samples stay visible.
func plotSamples(samples []float64, bounds doc.Range, y, jitter float64) (d pathData) {
	dotCount := min(len(samples), maxDots)
	for i := range dotCount {
		d = d.appendDot(bounds.Normalize(samples[i*len(samples)/dotCount]), y+jitter*float64((i*3+2)%5-2))
	}
	return d
}

func (w *markupWriter) writeSampleChart(chart doc.SampleChart) {
	const height, axisY = 150, 132
	r := chart.Row
	bounds := doc.ComputeRange(slices.Concat(r.BaseSamples, r.HeadSamples), 0.1).AddPadding()
	w.writeMarkup(`<figure><figcaption><b>Samples</b> The bar is the value reported.</figcaption><svg height="%d" role="img" aria-label="Before: %s. After: %s.">`,
		height, describeSamples(r.BaseSamples, r.Unit), describeSamples(r.HeadSamples, r.Unit))
	for _, tick := range bounds.ListTicks(5) {
		w.writeVerticalLine("grid", bounds.Normalize(tick), 0, axisY)
		w.writeLabel("", bounds.Normalize(tick), axisY+14, doc.FormatQuantity(tick, r.Unit).String())
	}
	writeSide := func(name string, tone doc.Tone, samples []float64, estimate *float64, y int) {
		w.writeLabel("side", 0, y-20, name+", "+doc.FormatCount(len(samples), "sample"))
		w.writePath("dots "+getToneClass(tone), height, plotSamples(samples, bounds, float64(y), 4))
		if estimate != nil && len(samples) > 0 {
			w.writeVerticalLine("typical", bounds.Normalize(*estimate), y-14, y+14)
		}
	}
	writeSide("Before", doc.Muted, r.BaseSamples, r.Base, 38)
	writeSide("After", chart.HeadTone, r.HeadSamples, r.Head, 102)
	w.writeMarkup(`</svg></figure>`)
}

func describeSamples(samples []float64, unit string) string {
	if len(samples) == 0 {
		return "no samples"
	}
	low, high := doc.FormatQuantity(slices.Min(samples), unit), doc.FormatQuantity(slices.Max(samples), unit)
	return doc.FormatCount(len(samples), "sample") + " from " + low.String() + " to " + high.String()
}

func newSampleStripAxisView() axisView {
	bounds := doc.Range{Low: -stripRadius, High: stripRadius}
	return axisView{Description: "Samples around their median", Labels: []labelView{
		newLabelView("", bounds.Normalize(-0.2), "-20%"),
		newLabelView("", bounds.Normalize(0), "median"),
		newLabelView("", bounds.Normalize(0.2), "+20%"),
	}}
}

// A sampleStripView is the data of the "sampleStrip" template.
type sampleStripView struct {
	Height      int
	Description string
	Dots        *pathView
}

func newSampleStripView(r *bench.Result) sampleStripView {
	const height = 30
	bounds := doc.Range{Low: r.Value * (1 - stripRadius), High: r.Value * (1 + stripRadius)}
	return sampleStripView{height, describeSamples(r.Samples, r.Unit), newPathView("dots normal", height, plotSamples(r.Samples, bounds, height/2, 2))}
}
