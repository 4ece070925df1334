package render

import (
	"math"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	// maxLanes is the number of overlapping calls of one tool that are drawn on separate lines.
	maxLanes   = 12
	laneHeight = 9
)

// A timelineView is the data of the "timeline" template.
type timelineView struct {
	IsZoomable bool
	Ticks      []labelView
	Tracks     []trackView
}

// A trackView has either Bars or Concurrency.
type trackView struct {
	Name        doc.Text
	Description string
	Height      int
	Bars        []barView
	Concurrency *pathView
}

func newTimelineView(t doc.Timeline) timelineView {
	view := timelineView{IsZoomable: t.BucketCount == 0, Ticks: listTimeTicks(t.Duration)}
	for _, track := range t.Tracks {
		if view.IsZoomable {
			view.Tracks = append(view.Tracks, newBarTrackView(track, t.Duration))
		} else {
			view.Tracks = append(view.Tracks, newConcurrencyTrackView(track, t.Duration, t.BucketCount))
		}
	}
	return view
}

// listTimeTicks returns the ticks of all zoom levels. The class of a tick names
// the lowest zoom level at which page.css shows it.
func listTimeTicks(duration time.Duration) (ticks []labelView) {
	unit := time.Nanosecond
	if duration > 5*time.Minute {
		unit = time.Minute
	}
	step := time.Duration(max(1, doc.Range{High: float64(duration / unit)}.ComputeTickStep(6)*float64(unit)/100))
	for i := range duration/step + 1 {
		class := "from100"
		if i%100 == 0 {
			class = "from1"
		} else if i%10 == 0 {
			class = "from10"
		}
		ticks = append(ticks, newLabelView(class, float64(i*step)/float64(duration), (i*step).String()))
	}
	return ticks
}

// newBarTrackView puts each call in the first free lane. If all maxLanes lanes
// are occupied, it uses the lane that becomes free first.
func newBarTrackView(track doc.Track, duration time.Duration) trackView {
	view := trackView{Name: track.Name, Description: doc.FormatCount(len(track.Calls), "call")}
	var laneEnds []time.Duration
	for _, call := range track.Calls {
		lane := slices.IndexFunc(laneEnds, func(end time.Duration) bool { return end <= call.Start })
		if lane < 0 && len(laneEnds) < maxLanes {
			lane, laneEnds = len(laneEnds), append(laneEnds, 0)
		} else if lane < 0 {
			lane = slices.Index(laneEnds, slices.Min(laneEnds))
		}
		laneEnds[lane] = max(laneEnds[lane], call.End)
		elapsed := float64(call.End - call.Start)
		view.Bars = append(view.Bars, barView{
			X: formatLength(float64(call.Start) / float64(duration)), Y: lane*laneHeight + 1, Width: formatLength(max(elapsed/float64(duration), 1e-6)),
			Title: doc.FormatQuantity(elapsed, bench.Nanoseconds).String() + " at " + call.Start.Round(time.Microsecond).String(),
		})
	}
	view.Height = len(laneEnds)*laneHeight + 4
	return view
}

func newConcurrencyTrackView(track doc.Track, duration time.Duration, bucketCount int) trackView {
	const height = 44
	concurrency := computeMeanConcurrency(track.Calls, duration, bucketCount)
	bounds := doc.Range{High: slices.Max(concurrency)}
	d := pathData{}.appendLine(0, height)
	for i, mean := range concurrency {
		y := height - bounds.Normalize(mean)*(height-2)
		d = d.appendLine(float64(i)/float64(bucketCount), y).appendLine(float64(i+1)/float64(bucketCount), y)
	}
	return trackView{
		Name: track.Name, Height: height, Concurrency: newPathView("load", height, d.appendLine(1, height)),
		Description: doc.FormatCount(len(track.Calls), "call") + ", " + doc.FormatNumber(bounds.High) + " at once at the peak",
	}
}

// computeMeanConcurrency returns the mean number of running calls in each of bucketCount equal parts of duration.
func computeMeanConcurrency(calls []trace.Call, duration time.Duration, bucketCount int) []float64 {
	// The start or end of a call changes the count for the remainder of its bucket, and for all later buckets.
	means, deltas := make([]float64, bucketCount+1), make([]float64, bucketCount+1)
	addEvent := func(offset time.Duration, delta float64) {
		bucket, elapsedFraction := math.Modf(float64(bucketCount) * doc.ClampFraction(float64(offset)/float64(duration)))
		means[int(bucket)] += delta * (1 - elapsedFraction)
		deltas[int(bucket)] += delta
	}
	for _, call := range calls {
		addEvent(call.Start, 1)
		addEvent(call.End, -1)
	}
	running := 0.0
	for i := range means {
		means[i], running = means[i]+running, running+deltas[i]
	}
	return means[:bucketCount]
}
