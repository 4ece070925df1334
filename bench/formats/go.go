package formats

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/internal/gobench"
)

// Go is the output of go test -bench, also with -v or -json.
const Go Format = "go test"

func isGo(text string) bool {
	var lineParser gobench.Parser
	hasTimeUnit := strings.Contains(text, " ns/op")
	for _, line := range iterateLines(text) {
		if strings.HasPrefix(line, "goos: ") || strings.HasPrefix(line, "FAIL\t") && strings.HasSuffix(line, " failed]") || strings.Contains(line, "--- FAIL: "+gobench.Prefix) {
			return true
		}
		if strings.HasPrefix(line, gobench.Prefix) && (hasTimeUnit && gobench.IsName(line) || lineParser.ParseLine(line, "").Kind == gobench.Result) {
			return true
		}
	}
	return false
}

func parseGo(c *collector, text string) {
	stream, offset := c.getGoStream(""), 0
	for line := range strings.Lines(text) {
		stream.parseLine(offset, line)
		offset += len(line)
	}
}

// A goParser holds the state that all streams of one file share.
type goParser struct {
	*collector
	lineParser      gobench.Parser
	streams         []*goStream
	streamByPackage map[string]*goStream
	cpuNames        map[string]bool
}

// A goStream is sequential go test output: a whole text file, or the -json events of one package.
type goStream struct {
	*goParser
	// eventPackage is the package that the events name, and pkg is the one that the output names.
	eventPackage, pkg string
	// pendingName is the benchmark whose name has been printed without measurements, at pendingOffset.
	pendingName   string
	pendingOffset int
	// startedName is the last benchmark that -v announced. It may be a parent, which has no measurements.
	startedName string
	// isInHeader is set until a package's first benchmark, whose output may imitate header lines.
	isInHeader bool
	// hasOpenResults is set from a result until the closing line of its package.
	hasOpenResults bool
	// headerKeys holds the keys, such as "pkg:", that have been read since the last closing line.
	headerKeys []string
	// failures are buffered until the package ends, because its name may follow them.
	failures []bench.Failure
	// crashLine is the first panic or fatal error line since the last result.
	crashLine string
	// partialLine buffers a line that spans several events.
	partialLine strings.Builder
	// awaitsFinalEvent is set until the package's "pass", "fail" or "skip" event.
	awaitsFinalEvent bool
}

// getGoStream returns the stream of eventPackage, and creates it if necessary.
func (c *collector) getGoStream(eventPackage string) *goStream {
	if c.goParser == nil {
		c.goParser = &goParser{collector: c, streamByPackage: map[string]*goStream{}, cpuNames: map[string]bool{}}
		c.allowsExtraMetrics = true
	}
	p := c.goParser
	stream := p.streamByPackage[eventPackage]
	if stream == nil {
		stream = &goStream{goParser: p, eventPackage: eventPackage, pkg: eventPackage, isInHeader: true}
		p.streamByPackage[eventPackage], p.streams = stream, append(p.streams, stream)
	}
	return stream
}

// parseLine parses text, which is one line at offset, including its "\n" if it has one.
func (s *goStream) parseLine(offset int, text string) {
	if s.err != nil {
		return
	}
	line := s.lineParser.ParseLine(text, s.pendingName)
	if !strings.HasSuffix(text, "\n") && s.isTruncatedLine(line, text) {
		s.recordTruncation("the end of its last result")
	}
	switch line.Kind {
	case gobench.Other:
		s.parsePackageLine(offset, strings.TrimSpace(text))
	case gobench.Start:
		s.startedName = line.Name
	case gobench.Pending:
		s.checkNoPendingResult()
		s.pendingName, s.pendingOffset, s.isInHeader = line.Name, offset, false
		if outcome := s.lineParser.ParseOutput(line.Rest, line.Name); outcome.Kind != gobench.Other {
			s.recordOutcome(offset, outcome)
		} else if strings.HasPrefix(line.Rest, "panic: ") {
			s.crashLine = line.Rest
		}
	case gobench.Result:
		s.checkNoPendingResult()
		s.file.isGoTestOutput = s.file.isGoTestOutput || (s.file.Host.OS != "" && strings.Contains(text, "\t"))
		s.recordOutcome(offset, line)
	default:
		s.recordOutcome(offset, line)
	}
}

// recordOutcome records the result, failure or parse error that line represents.
func (s *goStream) recordOutcome(offset int, line gobench.Line) {
	switch line.Kind {
	case gobench.Result, gobench.DetachedResult:
		s.addResult(offset, line)
	case gobench.Fail:
		s.bufferFailure(line.Name, bench.ReasonRunFailed, "failed")
	case gobench.Invalid:
		s.recordParseError(offset, "%.200q has the value %.40q, which is not a number", line.Name, line.Rest)
	case gobench.Incomplete:
		s.recordParseError(offset, "the result of %.200q is not a count of iterations followed by values and units", line.Name)
	}
	s.pendingName = ""
}

// checkNoPendingResult records a parse error if a benchmark's measurements are missing.
func (s *goStream) checkNoPendingResult() {
	if s.pendingName != "" {
		s.recordParseError(s.pendingOffset, "%.200q has no result: a count of iterations followed by values and units", s.pendingName)
	}
}

func (s *goStream) addResult(offset int, line gobench.Line) {
	b := s.getBenchmark(benchmarkID{suite: s.pkg, name: line.Name})
	if b.series == nil {
		b.series = make([]series, 0, min(len(line.Values), maxMetrics))
	}
	for i, value := range line.Values {
		// A repeated run has the same units in the same order, which avoids a map lookup.
		if i < len(b.series) && b.series[i].unit.written == value.Unit {
			s.appendSample(offset, b, value.Number, b.series[i].unit)
		} else {
			s.appendSample(offset, b, value.Number, s.getUnit(value.Unit))
		}
	}
	s.hasOpenResults, s.isInHeader, s.crashLine, s.startedName = true, false, "", ""
}

// isTruncatedLine reports whether text, which ends the file without a newline and was parsed as line, is a partial result.
func (s *goStream) isTruncatedLine(line gobench.Line, text string) bool {
	switch line.Kind {
	case gobench.Start, gobench.Incomplete:
		return true
	case gobench.Result:
		return s.isTruncatedUnit(line.Values[len(line.Values)-1].Unit)
	}
	return s.hasOpenResults && strings.HasPrefix(gobench.Prefix, text) //nolint:gocritic // text may be a truncated prefix
}

// isTruncatedUnit reports whether unit is new and a proper prefix of a known unit.
func (s *goStream) isTruncatedUnit(unit string) bool {
	knownUnits := slices.AppendSeq([]string{"ns/op", "B/op", "allocs/op", "MB/s"}, maps.Keys(s.units))
	return s.units[unit] == nil && slices.ContainsFunc(knownUnits, func(known string) bool { return known != unit && strings.HasPrefix(known, unit) })
}

// finishParsing checks that every stream is complete, and fills in the host record.
func (p *goParser) finishParsing() {
	for _, s := range p.streams {
		if s.crashLine != "" && (s.hasOpenResults || s.pendingName != "") {
			s.bufferFailure(s.pendingName, bench.ReasonRunFailed, s.crashLine)
		}
		switch {
		case s.pendingName != "":
			p.recordTruncation("the result of " + strconv.Quote(s.pendingName))
		case s.awaitsFinalEvent:
			p.recordTruncation("the end of package " + strconv.Quote(s.pkg))
		}
		if s.isInSection() {
			p.endSection(p.getEndOffset(), false)
		}
		s.closePackage(s.pkg)
	}
	p.file.Host.CPU = strings.Join(slices.Sorted(maps.Keys(p.cpuNames)), " and ")
	p.trimProcsSuffix()
}
