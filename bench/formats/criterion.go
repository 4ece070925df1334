package formats

import (
	"cmp"
	"strconv"
	"strings"
)

// Criterion is the console output of Criterion.rs.
const Criterion Format = "Criterion"

func isCriterion(text string) bool {
	return strings.Contains(text, "time:   [") || strings.Contains(text, "time: [") || strings.Contains(text, ": Warming up for ")
}

func parseCriterion(c *collector, text string) {
	var log cargoLog
	var lastID benchmarkID
	var previousLine, pendingName string
	for offset, line := range iterateLines(text) {
		if abortReason, code := log.parseLine(line); abortReason != "" && len(c.file.Failures) == 0 {
			c.recordFailureWithCode(benchmarkID{name: pendingName}, code, abortReason)
		}
		if started, ok := strings.CutPrefix(line, "Benchmarking "); ok {
			if name, _, ok := strings.Cut(started, ": Warming up for "); ok {
				pendingName = name
			}
		} else if name, estimate, ok := cutEstimate(line, "time:"); ok {
			// Criterion prints a long name on the previous line.
			lastID, pendingName = benchmarkID{name: cmp.Or(name, previousLine), scope: log.target}, ""
			c.addEstimate(offset, lastID, estimate)
		} else if name, estimate, ok := cutEstimate(line, "thrpt:"); ok && name == "" {
			c.addEstimate(offset, lastID, estimate)
		}
		if line != "" {
			previousLine = line
		}
	}
	switch {
	case len(c.file.Failures) > 0:
	case log.panicLine != "" && pendingName != "":
		c.recordFailure(benchmarkID{name: pendingName}, "panicked\n"+log.panicLine)
	case pendingName != "":
		c.recordTruncation("the result of " + strconv.Quote(pendingName))
	}
}

// cutEstimate splits a line such as "NAME time: [1 ns 2 ns 3 ns]" at label. ok is false for percentages, which are
// changes from Criterion's previous run.
func cutEstimate(line, label string) (name, estimate string, ok bool) {
	i := strings.LastIndex(line, label)
	if i < 0 {
		return "", "", false
	}
	estimate, ok = strings.CutPrefix(strings.TrimSpace(line[i+len(label):]), "[")
	interval, _, isClosed := strings.Cut(estimate, "]")
	return strings.TrimSpace(line[:i]), estimate, ok && !strings.Contains(interval, "%") && (!isClosed || len(strings.Fields(interval)) == 6)
}

// addEstimate records the point estimate, which is the second of the three value-unit pairs in estimate.
func (c *collector) addEstimate(offset int, id benchmarkID, estimate string) {
	interval, _, isClosed := strings.Cut(estimate, "]")
	if !isClosed {
		c.recordParseError(offset, "the result of %.200q is truncated", id.name)
		return
	}
	fields := strings.Fields(interval)
	value, unit := fields[2], fields[3]
	if baseUnit := strings.TrimLeft(unit, "KMG"); baseUnit == "elem/s" && c.units[unit] == nil {
		u := c.getUnit(unit)
		u.name, u.factor = baseUnit, map[byte]float64{'e': 1, 'K': 1e3, 'M': 1e6, 'G': 1e9}[unit[0]]
	}
	c.addTextSample(offset, id, value, unit)
}
