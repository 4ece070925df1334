package formats

import (
	"regexp"
	"strings"
)

// BenchmarkJS is the console output of benchmark.js.
const BenchmarkJS Format = "benchmark.js"

func isBenchmarkJS(text string) bool {
	return strings.Contains(text, " ops/sec ") && strings.Contains(text, " x ") && strings.Contains(text, " sampled)")
}

func parseBenchmarkJS(c *collector, text string) {
	// The name group is greedy because a name may contain " x ".
	resultPattern := regexp.MustCompile(`^(.+) x (\S+) ops/sec \S+ \(\d+ runs? sampled\)`)
	truncatedPattern := regexp.MustCompile(` x [\d,.]+( o?p?s?/?s?e?c?| ops/sec .*)?$`)
	// A benchmark that threw is printed as "NAME: ". A heading may look the same.
	failurePattern := regexp.MustCompile(`^(.+):( \w*Error\b.*)?$`)
	c.file.possibleFailures = map[string]bool{}
	var heading string
	hasResult := false
	for offset, line := range iterateLines(text) {
		raw := text[offset:findNextLine(text, offset)]
		if match := resultPattern.FindStringSubmatch(line); match != nil {
			// Suites often reuse benchmark names under different headings.
			c.addTextSample(offset, benchmarkID{name: match[1], scope: heading}, match[2], "ops/sec")
			hasResult = true
		} else if truncatedPattern.MatchString(line) && (strings.Contains(line, " ops/sec") || !strings.HasSuffix(raw, "\n")) {
			c.recordParseError(offset, "the result is truncated")
		} else if match := failurePattern.FindStringSubmatch(line); match != nil && hasResult && (match[2] != "" || strings.Contains(raw, line+" ")) {
			c.recordFailure(benchmarkID{name: match[1]}, match[2])
		} else if line != "" && !strings.HasPrefix(line, "Fastest") {
			if heading = line; match != nil {
				c.file.possibleFailures[match[1]] = true
			}
		}
	}
}
