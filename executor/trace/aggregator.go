package trace

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// An aggregator accumulates the calls of a native or Fathom trace. Times are in nanoseconds.
type aggregator struct {
	tools         map[string]*toolStats
	spans         []span // one for each call with a non-zero duration
	totalDuration int64
	batchSizes    map[int]int
}

type toolStats struct {
	Tool
	durations []int64
	measured  bool
	// canOverlap is true if any call was marked parallel, even if it ended before the next call
	// started.
	canOverlap bool
	index      int // index in Summary.Tools
}

type span struct {
	start, end int64
	tool       *toolStats
}

func newAggregator() *aggregator {
	return &aggregator{tools: map[string]*toolStats{}, batchSizes: map[int]int{}}
}

func (g *aggregator) getTool(name []byte) *toolStats {
	tool := g.tools[string(name)]
	if tool == nil {
		tool = &toolStats{Name: string(name)}
		g.tools[tool.Name] = tool
	}
	return tool
}

func (t *toolStats) addCall(duration int64, success bool) {
	t.durations = append(t.durations, duration)
	if success {
		t.Succeeded++
	}
}

// addSpan adds the interval from start to end to the timeline, unless it is empty.
func (g *aggregator) addSpan(tool *toolStats, start, end int64) error {
	if end == start {
		return nil
	}
	if g.totalDuration += end - start; g.totalDuration < 0 {
		return errors.New("corrupt trace: the sum of the call durations overflows 64-bit nanoseconds")
	}
	tool.measured = true
	g.spans = append(g.spans, span{start, end, tool})
	return nil
}

// addBatch records one batch that called tools.
func (g *aggregator) addBatch(tools []*toolStats) {
	if len(tools) > 0 {
		g.batchSizes[len(tools)]++
	}
	if len(tools) > 1 {
		for _, tool := range tools {
			tool.Batched++
		}
	}
}

func (g *aggregator) fillSummary(s *Summary) {
	g.summarizeOverlap(s)
	g.summarizeTools(s)
	s.Timeline = g.buildTimeline()
	s.BatchSizes = buildHistogram(g.batchSizes)
	for _, group := range s.BatchSizes {
		s.Batches += group.Count
	}
	if s.Batches > 0 {
		s.BatchingFactor = float64(s.Calls-s.UndatedCalls) / float64(s.Batches)
	}
}

// summarizeOverlap computes the concurrency statistics of s with a sweep over the spans. Adjacent
// spans do not overlap.
func (g *aggregator) summarizeOverlap(s *Summary) {
	spans := g.spans
	if len(spans) == 0 {
		return
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	ends := make([]int64, len(spans))
	for i, span := range spans {
		ends[i] = span.end
	}
	slices.Sort(ends)

	var active int64
	ended, maxEnd := 0, spans[0].start // maxEnd is the latest end time of the spans visited
	for i, span := range spans {
		for ends[ended] <= span.start {
			ended++
		}
		s.PeakConcurrency = max(s.PeakConcurrency, i+1-ended)
		if span.start < maxEnd || i+1 < len(spans) && spans[i+1].start < span.end {
			span.tool.Overlapped++
		}
		active += max(0, span.end-max(maxEnd, span.start))
		maxEnd = max(maxEnd, span.end)
	}
	window := maxEnd - spans[0].start
	s.MeasuredCalls = len(spans)
	s.WindowMS, s.ActiveMS, s.BusyMS = toMilliseconds(window), toMilliseconds(active), toMilliseconds(g.totalDuration)
	s.TimeSavedMS, s.WindowSavedMS = toMilliseconds(g.totalDuration-active), toMilliseconds(max(0, g.totalDuration-window))
}

func (g *aggregator) summarizeTools(s *Summary) {
	s.Tools, s.NeverOverlap = make([]Tool, 0, len(g.tools)), []string{}
	compareCallCounts := func(a, b *toolStats) int {
		return cmp.Or(cmp.Compare(len(b.durations), len(a.durations)), strings.Compare(a.Name, b.Name))
	}
	for _, tool := range slices.SortedFunc(maps.Values(g.tools), compareCallCounts) {
		slices.Sort(tool.durations)
		var total float64
		for _, duration := range tool.durations {
			total += float64(duration)
		}
		tool.Calls = len(tool.durations)
		tool.Failed = tool.Calls - tool.Succeeded
		tool.TotalMS = total / float64(time.Millisecond)
		tool.MeanMS = tool.TotalMS / float64(tool.Calls)
		tool.P50MS, tool.P95MS = computePercentile(tool.durations, 50), computePercentile(tool.durations, 95)

		tool.index = len(s.Tools)
		s.Tools = append(s.Tools, tool.Tool)
		s.Calls += tool.Calls
		s.Succeeded += tool.Succeeded
		s.Failed += tool.Failed
		if tool.measured && tool.Overlapped == 0 && !tool.canOverlap {
			s.NeverOverlap = append(s.NeverOverlap, tool.Name)
		}
	}
}

// computePercentile returns the nearest-rank percentile of sorted in milliseconds, rounding halves
// up as Fathom does.
func computePercentile(sorted []int64, percent int) float64 {
	return toMilliseconds(sorted[((len(sorted)-1)*percent+50)/100])
}

func toMilliseconds(ns int64) float64 { return float64(ns) / float64(time.Millisecond) }

func buildHistogram(counts map[int]int) []Group {
	groups := make([]Group, 0, len(counts))
	for _, size := range slices.Sorted(maps.Keys(counts)) {
		groups = append(groups, Group{size, counts[size]})
	}
	return groups
}
