package formats

import (
	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench"
)

// EBP is the JSON of an external agent harness; see package ebp.
const EBP Format = "EBP"

func isEBP(value gjson.Result) bool {
	if value.IsArray() {
		value = value.Get("0")
	}
	return hasPaths(value, "framework") && getFirstPresent(value, "cold_start_us", "loop_overhead").Exists()
}

func parseEBP(c *collector, value gjson.Result) {
	results := []gjson.Result{value}
	if value.IsArray() {
		results = value.Array()
	}
	for _, r := range results {
		c.addEBP(r.Get("workload").Str, r)
	}
}

// addEBP records the metrics of result r under the names that package ebp gives them.
func (c *collector) addEBP(workload string, r gjson.Result) {
	framework := r.Get("framework").Str
	prefix := framework + "/"
	if framework == string(Fathom) {
		prefix = ""
	}
	for _, m := range []struct {
		name, path string
		unit       *unit
		optional   bool
	}{
		{"cold_start", "cold_start_us", c.getUnit("us"), false},
		{"loop_overhead", "loop_overhead.median_us", c.getUnit("us"), false},
		{"peak_memory", "peak_rss_bytes", parseCostUnit("B", bench.Noisy), true},
		{"throughput", "throughput_agents_per_sec", c.getUnit("agents/s"), true},
		{"tokens", "token_overhead.total_tokens", parseCostUnit("tokens", bench.Count), true},
		{"token_overhead", "token_overhead.overhead_tokens", parseCostUnit("tokens", bench.Count), true},
	} {
		if value := r.Get(m.path); value.Type != gjson.Null || !m.optional {
			id := benchmarkID{suite: workload, name: prefix + m.name}
			c.addJSONSample(id, value, m.unit)
			c.getBenchmark(id).framework = framework
		}
	}
}
