package sections

import (
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	// A trace with more than maxTimelineBars calls is aggregated into timelineBuckets time intervals.
	maxTimelineBars = 5000
	timelineBuckets = 1000
	// maxToolTracks is the number of tools with a track of their own. The other tools share one track.
	maxToolTracks = 11
)

func buildTimelineSection(s *trace.Summary) doc.Section {
	timeline := doc.Timeline{Tracks: groupCallsByTool(s)}
	for _, call := range s.Timeline {
		timeline.Duration = max(timeline.Duration, call.End)
	}
	if timeline.Duration <= 0 {
		return doc.Section{}
	}
	intro := doc.NewLiteral("One bar for each call. Calls that overlap are stacked.")
	if len(s.Timeline) > maxTimelineBars {
		timeline.BucketCount = timelineBuckets
		intro = doc.NewLiteralf("Too many calls to draw one by one, so height is how many ran at once, on average over each %s.",
			doc.FormatQuantity(float64(timeline.Duration)/timelineBuckets, bench.Nanoseconds))
	}
	return doc.Section{Title: doc.NewLiteral("Timeline"), Intro: intro, Figure: timeline}
}

func groupCallsByTool(s *trace.Summary) []doc.Track {
	tracks := make([]doc.Track, maxToolTracks+1)
	tracks[maxToolTracks].Name = doc.NewLiteral("other tools")
	for i, tool := range s.Tools[:min(len(s.Tools), maxToolTracks)] {
		tracks[i].Name = formatToolName(tool.Name)
	}
	for _, call := range s.Timeline {
		track := &tracks[max(0, min(call.Tool, maxToolTracks))]
		track.Calls = append(track.Calls, call)
	}
	return slices.DeleteFunc(tracks, func(t doc.Track) bool { return len(t.Calls) == 0 })
}
