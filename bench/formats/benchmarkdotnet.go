package formats

import (
	"strings"

	"github.com/tidwall/gjson"
)

// BenchmarkDotNet is the output of BenchmarkDotNet's JSON exporter.
const BenchmarkDotNet Format = "BenchmarkDotNet"

func isBenchmarkDotNet(value gjson.Result) bool { return hasPaths(value, "HostEnvironmentInfo") }

func parseBenchmarkDotNet(c *collector, file gjson.Result) {
	machine := file.Get("HostEnvironmentInfo")
	c.file.Host.CPU = getFirstPresent(machine, "ProcessorName.Value", "ProcessorName").Str
	c.file.Host.Cores = getFirstPresent(machine, "LogicalCoreCount", "ProcessorCount").Num
	for _, b := range iterateChildren(file.Get("Benchmarks")) {
		// One method may run under several jobs, which only DisplayInfo names.
		id := benchmarkID{name: formatDotNetName(b), scope: b.Get("DisplayInfo").Str}
		stats := b.Get("Statistics")
		if !stats.IsObject() {
			c.recordFailure(id, "has no statistics, so it failed")
			continue
		}
		c.addJSONSamples(id, stats.Get("OriginalValues"), stats.Get("N"), getFirstPresent(stats, "Median", "Mean"), c.getUnit("ns"))
		if allocated := b.Get("Memory.BytesAllocatedPerOperation"); allocated.Type == gjson.Number {
			c.addJSONSample(id, allocated, c.getUnit("B/op"))
		}
	}
}

func formatDotNetName(b gjson.Result) string {
	if name := b.Get("FullName").Str; name != "" {
		return name
	}
	name := strings.Trim(b.Get("Namespace").Str+"."+b.Get("Type").Str+"."+b.Get("Method").Str, ".")
	if arguments := b.Get("Parameters").Str; arguments != "" {
		name += "(" + arguments + ")"
	}
	return name
}
