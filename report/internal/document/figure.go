package document

import (
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
)

// A Figure is the data of a chart. HTML draws it as SVG, and the other formats omit it.
// Only the types in this file implement it.
type Figure interface{ isFigure() }

// A ChangeAxis is the scale that every IntervalPlot of a table shares.
type ChangeAxis struct {
	// Tolerance is the default tolerance of the comparison.
	Tolerance float64
	// Changes is the range of relative changes that the axis must include.
	Changes Range
}

// An IntervalPlot shows a relative change and its confidence interval against
// a tolerance. A nil field is not drawn.
type IntervalPlot struct {
	Axis                         ChangeAxis
	Tolerance, Change, Low, High *float64
	Tone                         Tone
}

// A SampleChart shows the base and head samples of Row on one axis.
type SampleChart struct {
	Row      *bench.Row
	HeadTone Tone
}

// A SampleStrip shows the samples of Result relative to their median.
type SampleStrip struct{ Result *bench.Result }

// A SampleStripAxis is the scale that every SampleStrip shares.
type SampleStripAxis struct{}

// A TrendLine is a row-height chart of Trend, which must have at least two points.
type TrendLine struct{ Trend *bench.Trend }

// A TrendChart shows Trend, which must have at least two points, with axes and change points.
type TrendChart struct {
	Trend  *bench.Trend
	Metric bench.Metric
}

// SpeedupBars shows the time of one operation in each mode.
type SpeedupBars struct{ Times map[bench.Mode]float64 }

// A FlameGraph shows the call tree under Root, whose costs are in Unit.
type FlameGraph struct {
	Root *bench.Frame
	Unit string
}

// A Timeline shows tool calls over Duration, with one track for each tool.
type Timeline struct {
	Tracks   []Track
	Duration time.Duration
	// BucketCount is 0 to draw one bar for each call. Otherwise each track shows
	// its mean concurrency in BucketCount equal time intervals.
	BucketCount int
}

// A Track holds the calls of one tool, ordered by start time.
type Track struct {
	Name  Text
	Calls []trace.Call
}

func (ChangeAxis) isFigure()      {}
func (IntervalPlot) isFigure()    {}
func (SampleChart) isFigure()     {}
func (SampleStrip) isFigure()     {}
func (SampleStripAxis) isFigure() {}
func (TrendLine) isFigure()       {}
func (TrendChart) isFigure()      {}
func (SpeedupBars) isFigure()     {}
func (FlameGraph) isFigure()      {}
func (Timeline) isFigure()        {}
