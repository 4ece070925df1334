package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench"
)

// Google is the JSON of Google Benchmark.
const Google Format = "Google Benchmark"

func isGoogle(value gjson.Result) bool {
	return hasPaths(value, "context") && (hasPaths(value, "benchmarks") || hasPaths(value, "context.num_cpus"))
}

func parseGoogle(c *collector, file gjson.Result) {
	c.allowsExtraMetrics = true
	c.file.Host.CPU, c.file.Host.Cores = describeGoogleCPU(file.Get("context.caches")), file.Get("context.num_cpus").Num
	// If a benchmark has only aggregate rows, its median is the sample, or else its mean.
	var order []benchmarkID
	hasSample, aggregates := map[benchmarkID]bool{}, map[benchmarkID]gjson.Result{}
	for _, row := range iterateChildren(file.Get("benchmarks")) {
		id := benchmarkID{name: getFirstPresent(row, "run_name", "name").Str, scope: row.Get("family_index").Raw + "/" + row.Get("per_family_instance_index").Raw}
		switch aggregate := row.Get("aggregate_name").Str; {
		case row.Get("error_occurred").Bool():
			c.recordFailure(id, row.Get("error_message").Str)
		case row.Get("skipped").Bool():
		case row.Get("run_type").Str != "aggregate":
			hasSample[id] = true
			c.addGoogleRow(id, row)
		case aggregate == "median", aggregate == "mean" && !aggregates[id].Exists():
			order, aggregates[id] = append(order, id), row
		}
	}
	for _, id := range order {
		if !hasSample[id] {
			hasSample[id] = true
			c.addGoogleRow(id, aggregates[id])
		}
	}
}

func (c *collector) addGoogleRow(id benchmarkID, row gjson.Result) {
	unit := cmp.Or(row.Get("time_unit").Str, "ns")
	if getNanosecondsPerUnit(unit) == 0 {
		c.recordParseError(row.Index, "%.200q has the time_unit %.40q, which is not a unit of time", id.name, unit)
	}
	c.addJSONSample(id, row.Get("real_time"), c.getUnit(unit))
	nonCounterKeys := []string{"real_time", "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"}
	for key, value := range iterateChildren(row) {
		switch {
		case key.Str == "cpu_time":
			// CPU time either duplicates the real time or is too small to be stable.
			cpu := c.getUnit("cpu-" + unit)
			cpu.kind = bench.Info
			c.addJSONSample(id, value, cpu)
		case key.Str == "bytes_per_second":
			c.addJSONSample(id, value, c.getUnit("B/s"))
		case key.Str == "items_per_second":
			c.addJSONSample(id, value, c.getUnit("items/s"))
		case value.Type == gjson.Number && !slices.Contains(nonCounterKeys, key.Str):
			c.addJSONSample(id, value, c.getUnit(key.Str))
		}
	}
}

// describeGoogleCPU identifies a CPU by its cache sizes. The file has no model name, and the clock rate varies
// between runs.
func describeGoogleCPU(caches gjson.Result) string {
	var sizes []string
	for _, cache := range iterateChildren(caches) {
		sizes = append(sizes, fmt.Sprint(cache.Get("size").Int()>>10))
	}
	if sizes == nil {
		return ""
	}
	return "CPU with caches of " + strings.Join(sizes, ", ") + " KiB"
}
