package formats

import "github.com/tidwall/gjson"

// Pytest is the JSON of pytest-benchmark.
const Pytest Format = "pytest-benchmark"

func isPytest(value gjson.Result) bool { return hasPaths(value, "machine_info") }

func parsePytest(c *collector, file gjson.Result) {
	machine := file.Get("machine_info")
	c.file.Host.CPU = getFirstPresent(machine, "cpu.brand_raw", "cpu.brand").Str
	c.file.Host.Cores = machine.Get("cpu.count").Num
	for _, b := range iterateChildren(file.Get("benchmarks")) {
		stats := b.Get("stats")
		c.addJSONSamples(benchmarkID{name: getFirstPresent(b, "fullname", "name").Str}, stats.Get("data"), stats.Get("rounds"), getFirstPresent(stats, "median", "mean"), c.getUnit("s"))
	}
}
