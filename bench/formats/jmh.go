package formats

import (
	"strings"

	"github.com/tidwall/gjson"
)

// JMH is the JSON of the Java Microbenchmark Harness.
const JMH Format = "JMH"

func isJMH(value gjson.Result) bool {
	return value.IsArray() && (hasPaths(value, "0.jmhVersion") || hasPaths(value, "0.benchmark", "0.primaryMetric"))
}

func parseJMH(c *collector, file gjson.Result) {
	for _, b := range iterateChildren(file) {
		id := benchmarkID{name: b.Get("benchmark").Str + formatParameters(b.Get("params"))}
		// The unit distinguishes throughput from average time, but the other time modes share a unit.
		if mode := b.Get("mode").Str; mode == "sample" || mode == "ss" {
			id.name += "/mode=" + mode
		}
		if threads := b.Get("threads"); threads.Num > 1 {
			id.name += "/threads=" + threads.Raw
		}
		c.addJMHMetric(id, b.Get("primaryMetric"))
		for name, metric := range iterateChildren(b.Get("secondaryMetrics")) {
			if strings.HasSuffix(name.Str, "gc.alloc.rate.norm") {
				c.addJMHMetric(id, metric)
			}
		}
	}
}

func (c *collector) addJMHMetric(id benchmarkID, metric gjson.Result) {
	u, forks := c.getUnit(metric.Get("scoreUnit").Str), metric.Get("rawData")
	if !hasPaths(forks, "0.0") {
		c.addJSONSample(id, metric.Get("score"), u)
	}
	score := metric.Get("score")
	for _, fork := range iterateChildren(forks) {
		c.addJSONSamples(id, fork, gjson.Result{}, score, u)
	}
}
