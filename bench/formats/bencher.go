package formats

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench"
)

// Bencher is the Bencher Metric Format, version 0 or 1.
const Bencher Format = "Bencher Metric Format"

// isBencher reports whether the first member of value has the shape of a Bencher benchmark.
func isBencher(value gjson.Result) bool {
	if !value.IsObject() {
		return false
	}
	for _, b := range iterateChildren(value) {
		if b.IsArray() {
			return hasPaths(b, "0.measures")
		}
		for _, measure := range iterateChildren(b) {
			return hasPaths(measure, "value")
		}
		break
	}
	return false
}

func parseBencher(c *collector, file gjson.Result) {
	for name, b := range iterateChildren(file) {
		if b.IsArray() { // version 1
			for _, variant := range iterateChildren(b) {
				c.addMeasures(name.Str+formatParameters(variant.Get("parameters")), variant.Get("measures"))
			}
		} else {
			c.addMeasures(name.Str, b)
		}
	}
}

func (c *collector) addMeasures(name string, measures gjson.Result) {
	if !measures.IsObject() {
		c.recordParseError(measures.Index, "%.200q has no measures", name)
	}
	for measure, numbers := range iterateChildren(measures) {
		u := c.getBencherUnit(measure.Str)
		if value := numbers.Get("value"); value.Exists() || !numbers.IsObject() {
			c.addJSONSample(benchmarkID{name: name}, value, u)
			continue
		}
		for label, number := range iterateChildren(numbers) {
			if label.Str != "lower_value" && label.Str != "upper_value" {
				c.addJSONSample(benchmarkID{name: name + "/" + label.Str}, number, u)
			}
		}
	}
}

// getBencherUnit returns the unit of a built-in Bencher measure. Any other measure is parsed as a unit.
func (c *collector) getBencherUnit(measure string) *unit {
	switch strings.ReplaceAll(strings.ToLower(measure), " ", "-") {
	case "latency":
		return c.getUnit("ns")
	case "throughput":
		return c.getUnit("ops/s")
	case "build-time":
		return c.getUnit("build-s")
	case "file-size", "instructions", "estimated-cycles", "l1-accesses", "l2-accesses", "ram-accesses", "total-accesses",
		"total-bytes", "total-blocks", "max-bytes", "max-blocks", "final-bytes", "final-blocks":
		return parseCostUnit(measure, bench.Count)
	}
	return c.getUnit(measure)
}
