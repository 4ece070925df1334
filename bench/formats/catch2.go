package formats

import (
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench/internal/textfield"
)

// Catch2 is the output of Catch2's console reporter.
const Catch2 Format = "Catch2"

func isCatch2(text string) bool {
	return strings.Contains(text, "benchmark name  ") && strings.Contains(text, "  samples  ")
}

// A catch2Parser parses the tables of the console reporter. Each benchmark has three rows: name and counts, mean,
// and standard deviation.
type catch2Parser struct {
	*collector
	state catch2State
	// heading holds the lines between the last two dashed separators, and textLines the lines after them.
	heading, textLines []string
	// suite is the test case with its sections.
	suite string
	// name holds the lines of a wrapped benchmark name.
	name []string
	// hasMeanRow is set if the mean is on a separate row.
	hasMeanRow bool
	// nameCounts covers one run of the binary. hasSummary is set when that run has printed its summary.
	nameCounts nameCounter
	hasSummary bool
}

type catch2State int

const (
	outsideTable catch2State = iota
	inTableHeader
	beforeName
	beforeMean
	beforeDeviation
)

func parseCatch2(c *collector, text string) {
	p := catch2Parser{collector: c, nameCounts: nameCounter{}}
	for offset, line := range iterateLines(text) {
		p.parseLine(offset, line)
	}
	if !p.hasSummary {
		c.recordTruncation("Catch2's summary")
	}
}

func (p *catch2Parser) parseLine(offset int, line string) {
	isSeparator := func(character string) bool { return len(line) >= 40 && strings.Trim(line, character) == "" }
	switch {
	case line == "":
	case p.suite != "" && !p.hasSummary && (strings.HasPrefix(line, "Randomness seeded to: ") || strings.HasSuffix(line, " host application.")):
		p.recordParseError(offset, "the output is truncated: the previous binary has no summary")
	case isSeparator("="):
		p.state, p.hasSummary, p.nameCounts = outsideTable, true, nameCounter{}
	case isSeparator("-") && p.state == inTableHeader:
		p.state = beforeName
	case isSeparator("-"):
		p.state, p.heading, p.textLines, p.name = outsideTable, p.textLines, nil, nil
	case isSeparator("."):
		p.suite, p.heading, p.hasSummary = strings.Join(p.heading, " "), nil, false
	case strings.HasPrefix(line, "benchmark name  "):
		p.state, p.hasMeanRow, p.hasSummary = inTableHeader, !strings.HasSuffix(line, "mean"), false
	case strings.Contains(line, "Benchmark failed ("):
		name, reason, _ := strings.Cut(line, "Benchmark failed (")
		p.name = append(p.name, strings.TrimSpace(name))
		p.recordFailure(benchmarkID{suite: p.suite, name: p.consumeName()}, strings.TrimSuffix(reason, ")"))
		p.state = outsideTable
	case strings.HasSuffix(line, ": FAILED:"):
		if n := len(p.file.Failures); n == 0 || p.file.Failures[n-1].Suite != p.suite {
			p.recordFailure(benchmarkID{suite: p.suite}, "failed at "+strings.TrimSuffix(line, ": FAILED:"))
		}
		p.state, p.name = outsideTable, nil
	case p.state == outsideTable:
		p.textLines = append(p.textLines, line)
	case p.state == beforeName:
		p.parseNameLine(offset, line)
	case p.state == beforeMean:
		if fields := strings.Fields(line); len(fields) == 6 && normalizeCatch2Unit(fields[1]) != "" {
			p.addMean(offset, fields[0], fields[1])
			p.state = beforeDeviation
		}
	case p.state == beforeDeviation:
		p.state = beforeName
	}
}

// parseNameLine parses one line of a name. The last line ends with the sample count, iteration count and a time.
func (p *catch2Parser) parseNameLine(offset int, line string) {
	fields := strings.Fields(line)
	n := len(fields)
	if n < 5 || !textfield.IsCount(fields[n-4]) || !textfield.IsCount(fields[n-3]) || normalizeCatch2Unit(fields[n-1]) == "" || !strings.Contains(line, "  ") {
		p.name = append(p.name, line)
		return
	}
	for _, field := range slices.Backward(fields[n-4:]) {
		line = strings.TrimSpace(strings.TrimSuffix(line, field))
	}
	if p.name = append(p.name, line); p.hasMeanRow {
		p.state = beforeMean // the time on this row is that of the whole run
	} else {
		p.addMean(offset, fields[n-2], fields[n-1])
	}
}

// consumeName joins and clears p.name. Catch2 wraps at a space, at punctuation, or inside a word with a hyphen.
func (p *catch2Parser) consumeName() string {
	const columnWidth = 35
	var name strings.Builder
	for i, line := range p.name {
		switch {
		case i == len(p.name)-1:
		case len(line) >= columnWidth && strings.HasSuffix(line, "-") && !strings.Contains(line, " "):
			line = line[:len(line)-1]
		case strings.TrimRight(line, `])}>.:*+-=&/\`) == line && strings.TrimLeft(p.name[i+1], "[({<|") == p.name[i+1]:
			line += " "
		}
		name.WriteString(line)
	}
	p.name = nil
	return strings.TrimSpace(name.String())
}

func (p *catch2Parser) addMean(offset int, value, unit string) {
	p.addTextSample(offset, p.nameCounts.assignID(p.suite, p.consumeName()), value, normalizeCatch2Unit(unit))
}

// normalizeCatch2Unit returns word as a time unit that [parseUnit] accepts, or "" if word is not one.
func normalizeCatch2Unit(word string) string {
	switch {
	case word == "m":
		return "min"
	case getNanosecondsPerUnit(word) > 0:
		return word
	}
	return ""
}
