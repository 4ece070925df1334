package formats

import (
	"github.com/tidwall/gjson"
)

// Vitest is the JSON of vitest bench.
const Vitest Format = "Vitest"

// isVitest detects the output of --outputJson, up to Vitest 4.
func isVitest(value gjson.Result) bool { return hasPaths(value, "files.0.groups") }

func parseVitest(c *collector, report gjson.Result) {
	nameCounts := nameCounter{}
	for _, file := range iterateChildren(report.Get("files")) {
		for _, group := range iterateChildren(file.Get("groups")) {
			suite := group.Get("fullName").Str
			for _, b := range iterateChildren(group.Get("benchmarks")) {
				id := nameCounts.assignID(suite, b.Get("name").Str)
				if summary := getFirstPresent(b, "median", "mean"); summary.Exists() {
					c.addJSONSamples(id, b.Get("samples"), b.Get("sampleCount"), summary, c.getUnit("ms"))
				} else {
					c.recordFailure(id, "has no time, so it failed")
				}
			}
		}
	}
}

// isVitestReport detects the output of --reporter=json, from Vitest 5.
func isVitestReport(value gjson.Result) bool { return hasPaths(value, "numTotalTestSuites") }

func parseVitestReport(c *collector, report gjson.Result) {
	nameCounts := nameCounter{}
	for _, file := range iterateChildren(report.Get("testResults")) {
		failureCount := len(c.file.Failures)
		for _, test := range iterateChildren(file.Get("assertionResults")) {
			suite := test.Get("fullName").Str
			if test.Get("status").Str == "failed" {
				c.recordFailure(benchmarkID{suite: suite}, test.Get("failureMessages.0").Str)
			}
			for _, group := range iterateChildren(test.Get("benchmarks")) {
				for _, task := range iterateChildren(group.Get("tasks")) {
					c.addJSONSample(nameCounts.assignID(suite, task.Get("name").Str), task.Get("latency.p50"), c.getUnit("ms"))
				}
			}
		}
		if file.Get("status").Str == "failed" && len(c.file.Failures) == failureCount {
			c.recordFailure(benchmarkID{}, file.Get("message").Str)
		}
	}
}
