package meter_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
)

// BenchmarkAddedTime sends the same request alternately to the scripted provider and through a
// meter with a ledger, and reports the difference between the median latencies. The small
// request has the size of a built-in workload's, about 1.5 kB.
func BenchmarkAddedTime(b *testing.B) {
	for i, wire := range provider.Wires() {
		for _, variant := range []struct {
			name   string
			stream bool
			words  int
		}{{"plain", false, 50}, {"stream", true, 50}, {"32kB", false, 6200}} {
			b.Run(fmt.Sprintf("%s/%s", wire, variant.name), func(b *testing.B) {
				call := provider.Call{Name: "tool0", Arguments: json.RawMessage(`{"id":"PX-4417"}`)}
				upstreams := startScriptedProvider(b, scripted.Config{Scripts: []scripted.Script{{Turns: [][]provider.Call{{call}, {call}}}}})
				m := startMeter(b, meter.Config{Upstreams: upstreams, Ledger: cost.NewLedger(1e6, cost.Builtin())})
				clients := []*provider.Client{provider.New(provider.Config{Endpoint: upstreams[i]}), provider.New(provider.Config{Endpoint: m.Endpoint(wire)})}
				defer clients[0].Close()
				defer clients[1].Close()

				r := newRequest(variant.stream)
				r.System = strings.Repeat("word ", variant.words)
				for n := range 3 {
					r.Tools = append(r.Tools, provider.Tool{
						Name: fmt.Sprint("tool", n), Description: "Returns where a parcel is now, and when it will arrive.",
						Parameters: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string","description":"The parcel's number"}},"required":["id"]}`),
					})
				}
				mustComplete := func(c *provider.Client) provider.Reply {
					reply, err := c.Complete(b.Context(), r)
					if err != nil || len(reply.Message.Calls) != 1 {
						b.Fatal(reply, err)
					}
					return reply
				}
				first := mustComplete(clients[0]).Message
				result := provider.Result{ID: first.Calls[0].ID, Name: call.Name, Content: `{"location":"Rotterdam depot","arrives":"Thursday"}`}
				r.Messages = append(r.Messages, first, provider.Message{Role: provider.User, Results: []provider.Result{result}})

				var times [2][]time.Duration
				for b.Loop() {
					for side, c := range clients {
						times[side] = append(times[side], mustComplete(c).Latency)
					}
					if x := m.TakeExchanges(); len(x) != 1 || x[0].Reply.USD == 0 {
						b.Fatal(x)
					}
				}
				direct := computeMedian(times[0])
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(direct, "direct-µs")
				b.ReportMetric(computeMedian(times[1])-direct, "added-µs")
			})
		}
	}
}

func computeMedian(times []time.Duration) (microseconds float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1e6
}
