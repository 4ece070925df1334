package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench/live/internal/agentloop"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/workload"
)

// A run is one conversation: an exchange for each turn.
type run []meter.Exchange

func (r run) getLastExchange() meter.Exchange { return r[len(r)-1] }
func (r run) hasFinalAnswer() bool            { return len(r.getLastExchange().Reply.Message.Calls) == 0 }

// splitRuns groups exchanges, which are in order of arrival, by conversation.
func splitRuns(exchanges []meter.Exchange) (runs []run) {
	var open []int
	for _, e := range exchanges {
		modelMessages := slices.DeleteFunc(slices.Clone(e.Request.Messages), func(m provider.Message) bool { return m.Role != provider.Model })
		if len(modelMessages) == 0 || len(open) == 0 {
			open, runs = append(open, len(runs)), append(runs, run{e})
		} else {
			// Choose the open run with the fewest mismatches, and on a tie the one with the
			// oldest reply.
			best := slices.MinFunc(open, func(a, b int) int {
				return cmp.Or(runs[a].countMismatches(modelMessages)-runs[b].countMismatches(modelMessages), runs[a].getLastExchange().Done.Compare(runs[b].getLastExchange().Done))
			})
			runs[best] = append(runs[best], e)
		}
		open = slices.DeleteFunc(open, func(i int) bool { return runs[i].hasFinalAnswer() })
	}
	return runs
}

// countMismatches counts the differences between r and the modelMessages of a request: the
// turn count, the call names and the call IDs. None is conclusive, because an agent may
// rewrite its history.
func (r run) countMismatches(modelMessages []provider.Message) (mismatchCount int) {
	replied, repeated := r.getLastExchange().Reply.Message.Calls, modelMessages[len(modelMessages)-1].Calls
	for _, matches := range []bool{
		len(r) == len(modelMessages),
		slices.EqualFunc(replied, repeated, func(a, b provider.Call) bool { return a.Name == b.Name }),
		slices.EqualFunc(replied, repeated, func(a, b provider.Call) bool { return a.ID == b.ID }),
	} {
		if !matches {
			mismatchCount++
		}
	}
	return mismatchCount
}

// A gap is the interval from a reply to the agent's next request.
type gap struct {
	duration time.Duration
	// tools is the declared latency of the reply's slowest tool call.
	tools time.Duration
}

// computeGaps returns the gaps between consecutive turns of r.
func (r run) computeGaps(w workload.Workload) (gaps []gap) {
	for i, next := range r[1:] {
		gaps = append(gaps, gap{next.Received.Sub(r[i].Done), agentloop.GetMaxToolLatency(w, agentloop.ListCallNames(r[i].Reply.Message.Calls))})
	}
	return gaps
}
