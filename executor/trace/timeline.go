package trace

import (
	"slices"
	"time"
)

// A Call is one measured call. Start and End are relative to the start of the first call.
type Call struct {
	// Tool indexes [Summary.Tools].
	Tool       int
	Start, End time.Duration
}

// buildTimeline converts the spans to calls. The spans must be sorted and each tool's index set.
func (g *aggregator) buildTimeline() (calls []Call) {
	calls = slices.Grow(calls, len(g.spans))
	for _, span := range g.spans {
		origin := g.spans[0].start
		calls = append(calls, Call{span.tool.index, time.Duration(span.start - origin), time.Duration(span.end - origin)})
	}
	return calls
}
