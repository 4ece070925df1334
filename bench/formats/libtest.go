package formats

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/org/fathom-bench/bench/internal/textfield"
)

// Libtest is the output of Rust's built-in benchmark harness.
const Libtest Format = "libtest"

func isLibtest(text string) bool {
	if !strings.Contains(text, " ... ") && !strings.Contains(text, "test result: ") {
		return false
	}
	for _, line := range iterateLines(text) {
		if strings.HasPrefix(line, "test result: ") || strings.HasPrefix(line, "test ") && strings.Contains(line, " ...") {
			return true
		}
	}
	return false
}

// A libtestParser parses the output of Rust's built-in harness, and Criterion's bencher output format.
type libtestParser struct {
	*collector
	log cargoLog
	// isRunning is set between "running N tests" and "test result:". results holds the results in between.
	isRunning bool
	results   []libtestResult
	// pendingName is the benchmark whose name has been printed without an outcome.
	pendingName string
}

type libtestResult struct {
	offset            int
	name, value, unit string
}

func parseLibtest(c *collector, text string) {
	p := libtestParser{collector: c}
	for offset, line := range iterateLines(text) {
		p.parseLine(offset, line)
	}
	p.flushUnterminatedResults(c.getEndOffset())
	if (p.isRunning || p.pendingName != "") && len(c.file.Failures) == 0 {
		c.recordTruncation(`libtest's "test result:" line`)
	}
}

func (p *libtestParser) parseLine(offset int, line string) {
	if strings.HasPrefix(line, "Running ") {
		p.flushUnterminatedResults(offset)
	}
	if abortReason, code := p.log.parseLine(line); abortReason != "" && (p.pendingName != "" || len(p.file.Failures) == 0) {
		p.recordFailureWithCode(benchmarkID{name: p.pendingName}, code, abortReason)
	}
	switch first, rest := textfield.Cut(line); {
	case first == "running" && (strings.HasSuffix(rest, " tests") || rest == "1 test"):
		if p.isRunning && len(p.file.Failures) == 0 {
			p.recordParseError(offset, `the output is truncated: the previous binary has no "test result:" line`)
		}
		p.flushUnterminatedResults(offset)
		p.isRunning = true
	case first == "test" && strings.HasPrefix(rest, "result: "):
		if !strings.HasPrefix(rest, "result: FAILED") {
			p.endSection(offset, true)
		} else if len(p.file.Failures) == 0 {
			p.recordFailure(benchmarkID{}, rest)
		}
		p.flushResults()
		p.isRunning, p.pendingName = false, ""
	case first == "test" && strings.Contains(rest, " ..."):
		i := strings.LastIndex(rest, " ... ")
		if i < 0 {
			i = strings.LastIndex(rest, " ...")
		}
		p.pendingName = strings.TrimSpace(rest[:i])
		p.parseOutcome(offset, strings.TrimSpace(rest[i+len(" ..."):]))
	case p.pendingName != "":
		p.parseOutcome(offset, line)
	}
}

func (p *libtestParser) parseOutcome(offset int, outcome string) {
	if _, result, ok := strings.Cut(outcome, "bench:"); ok {
		// The syntax is "V ns/iter (+/- D)", optionally followed by "= V MB/s".
		fields := strings.Fields(result)
		if len(fields) < 4 || fields[2] != "(+/-" || !strings.HasSuffix(fields[3], ")") {
			p.recordParseError(offset, `the result of %.200q is truncated, or is not like "1,234 ns/iter (+/- 56)"`, p.pendingName)
			return
		}
		p.results = append(p.results, libtestResult{offset, p.pendingName, fields[0], fields[1]})
	} else if outcome == "FAILED" {
		p.recordFailure(benchmarkID{name: p.pendingName}, "failed")
	} else if outcome != "ok" && !strings.HasPrefix(outcome, "ignored") {
		return
	}
	p.pendingName = ""
}

// flushUnterminatedResults records any results whose section ends at offset without a "test result:" line.
func (p *libtestParser) flushUnterminatedResults(offset int) {
	if len(p.results) > 0 {
		p.endSection(offset, false)
	}
	p.flushResults()
}

// flushResults records the results of one binary. Without cargo's messages, the list of benchmark names identifies
// the binary.
func (p *libtestParser) flushResults() {
	nameHash := fnv.New64a()
	for _, result := range p.results {
		fmt.Fprintln(nameHash, result.name)
	}
	scope := cmp.Or(p.log.target, string(nameHash.Sum(nil)))
	for _, result := range p.results {
		p.addTextSample(result.offset, benchmarkID{name: result.name, scope: scope}, result.value, result.unit)
	}
	p.results = nil
}
