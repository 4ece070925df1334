package formats

import (
	"strings"

	"github.com/tidwall/gjson"
)

// ADK is the JSON of adk-bench.
const ADK Format = "adk-bench"

const adkSchema = 1

func isADK(value gjson.Result) bool {
	return hasPaths(value, "eval_set_id", "metrics") || hasPaths(value, "workloadName") || hasPaths(value, "adkResult")
}

// parseADK parses a baseline, the result of one workload, or a comparison with other frameworks.
func parseADK(c *collector, value gjson.Result) {
	switch adkResult := value.Get("adkResult"); {
	case adkResult.Exists():
		c.addADKResult(adkResult)
		workload := adkResult.Get("workloadName").Str
		for _, r := range iterateChildren(value.Get("externalResults")) {
			c.addEBP(workload, r)
		}
	case hasPaths(value, "workloadName"):
		c.addADKResult(value)
	default:
		for key, timing := range iterateChildren(value.Get("metrics.timing")) {
			workload, metric, _ := strings.Cut(key.Str, "::")
			name, ok := strings.CutSuffix(metric, "_us")
			if !ok {
				c.recordParseError(timing.Index, `%.200q is not a timing of the form "WORKLOAD::METRIC_us"`, key.Str)
			}
			c.addJSONSample(benchmarkID{suite: workload, name: name}, timing, c.getUnit("us"))
		}
	}
}

func (c *collector) addADKResult(r gjson.Result) {
	c.checkVersion(r.Get("schemaVersion"), adkSchema, "adk-bench result")
	c.file.Host.OS, c.file.Host.Arch = r.Get("metadata.os").Str, r.Get("metadata.arch").Str
	workload := r.Get("workloadName").Str
	c.addJSONSample(benchmarkID{suite: workload, name: "cold_start"}, r.Get("coldStart.medianUs"), c.getUnit("us"))
	c.addJSONSample(benchmarkID{suite: workload, name: "loop_overhead"}, r.Get("agentLoopOverhead.medianUs"), c.getUnit("us"))
	for _, level := range iterateChildren(r.Get("throughput.levels")) {
		c.addJSONSample(benchmarkID{suite: workload, name: "throughput/concurrency=" + level.Get("concurrency").Raw}, level.Get("agentsPerSecond"), c.getUnit("agents/s"))
	}
}
