// Package gobench parses the lines that go test -bench prints: results, failures, skips, and results that are
// interleaved with a benchmark's own output.
package gobench

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/fathom-bench/bench/internal/textfield"
)

// Prefix starts the name of every benchmark.
const Prefix = "Benchmark"

// A Kind is the type of a [Line].
type Kind int

const (
	// Other is any other line, such as configuration, log output or a package summary.
	Other Kind = iota
	// Start is a name alone, which go test -v prints before it runs the benchmark.
	Start
	// Pending is a name and a tab without measurements. The benchmark's own
	// output follows the tab, and its measurements come later.
	Pending
	// Result is a name, an iteration count and measurements.
	Result
	// DetachedResult is the iteration count and measurements of a Pending benchmark.
	DetachedResult
	// Incomplete starts like a Result, but lacks a field.
	Incomplete
	// Invalid has the fields of a Result, but one value is not a number.
	Invalid
	// Fail is "--- FAIL: NAME".
	Fail
	// Skip is "--- SKIP: NAME".
	Skip
)

// A Line is one parsed line of output.
type Line struct {
	Kind Kind
	// Name is the benchmark's name as printed, including any GOMAXPROCS suffix.
	Name string
	// Rest is the text after Name in a Pending or Incomplete line, and the offending value in an Invalid line.
	Rest       string
	Iterations int64
	// Values is overwritten by the next call to the Parser.
	Values []Value
}

// A Value is one measurement, in the unit as printed.
type Value struct {
	Number float64
	Unit   string
}

// A Parser parses one line at a time. The zero value is ready to use.
type Parser struct {
	fields []string
	values []Value
}

// ParseLine parses one line of output. pendingName is the name of the last
// Pending line if its outcome has not been printed yet, and otherwise "".
func (p *Parser) ParseLine(text, pendingName string) Line {
	trimmed := strings.TrimSpace(text)
	if !strings.HasPrefix(trimmed, Prefix) {
		return p.ParseOutput(trimmed, pendingName)
	}
	name, rest := textfield.Cut(trimmed)
	if line := p.parseMeasurements(Result, name, rest); line.Kind != Other {
		return line
	}
	_, afterName, _ := strings.Cut(text, name)
	switch firstField, _ := textfield.Cut(rest); {
	case !IsName(name):
	case strings.HasPrefix(strings.TrimLeft(afterName, " "), "\t"):
		return Line{Kind: Pending, Name: name, Rest: rest}
	case rest == "":
		return Line{Kind: Start, Name: name}
	case textfield.IsCount(firstField) && name != Prefix, strings.HasSuffix(rest, " ns/op"):
		return Line{Kind: Incomplete, Name: name, Rest: rest}
	default:
		pendingName = "" // the text is not a continuation of another benchmark's line
	}
	return p.ParseOutput(trimmed, pendingName)
}

// ParseOutput parses text that may start with a benchmark's own output, such as
// [Line.Rest]. pendingName is as for [Parser.ParseLine].
func (p *Parser) ParseOutput(text, pendingName string) Line {
	if _, after, found := strings.Cut(text, "--- FAIL: "); found {
		name, _ := textfield.Cut(after)
		return Line{Kind: Fail, Name: name}
	}
	if _, after, found := strings.Cut(text, "--- SKIP: "); found {
		name, _ := textfield.Cut(after)
		return Line{Kind: Skip, Name: name}
	}
	if pendingName != "" {
		return p.parseMeasurements(DetachedResult, pendingName, findDetachedMeasurements(text))
	}
	// With -v, output that lacks a newline precedes the name on the result line.
	beforeTime, _, hasTime := strings.Cut(text, " ns/op")
	index := strings.LastIndex(beforeTime, Prefix)
	if index < 0 || !hasTime && !strings.HasSuffix(text, "/op") {
		return Line{}
	}
	fromField := text[strings.LastIndexAny(text[:index], " \t")+1:]
	name, rest := textfield.Cut(fromField[strings.Index(fromField, Prefix):]) //nolint:gocritic // fromField contains the prefix at index
	return p.parseMeasurements(Result, name, rest)
}

// findDetachedMeasurements returns text from its iteration count onward, or "" if it has none.
func findDetachedMeasurements(text string) string {
	fields := strings.Fields(text)
	if i := slices.Index(fields, "ns/op"); i >= 2 {
		// Output that lacks a newline is joined to the iteration count.
		fields = fields[i-2:]
		fields[0] = fields[0][len(strings.TrimRight(fields[0], "0123456789")):]
		return strings.Join(fields, " ")
	}
	if count, _, _ := strings.Cut(text, "\t"); textfield.IsCount(count) {
		return text
	}
	return ""
}

// parseMeasurements returns a Line of the given kind if text is an iteration
// count followed by value-unit pairs. Otherwise the Line is Invalid or Other.
//
// It does not use golang.org/x/perf/benchfmt, whose Reader makes reading and
// comparing two large files about 20% slower; see BenchmarkCompareFiles.
func (p *Parser) parseMeasurements(kind Kind, name, text string) Line {
	fields := p.splitFields(text)
	if len(fields) < 3 || len(fields)%2 == 0 || !textfield.IsCount(fields[0]) {
		return Line{}
	}
	p.values = p.values[:0]
	for i := 1; i < len(fields); i += 2 {
		number, isNumber := textfield.ParseNumber(fields[i])
		switch {
		case isNumber:
			p.values = append(p.values, Value{number, fields[i+1]})
		case i == 1 && fields[2] != "ns/op": // log output that starts with an integer
			return Line{}
		default:
			return Line{Kind: Invalid, Name: name, Rest: fields[i]}
		}
	}
	iterations, _ := strconv.ParseInt(fields[0], 10, 64) // saturates on overflow
	return Line{Kind: kind, Name: name, Iterations: iterations, Values: p.values}
}

// splitFields is [strings.Fields] without allocation. The next call overwrites its result.
func (p *Parser) splitFields(text string) []string {
	fields := p.fields[:0]
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && text[i] > ' ' {
			i++
		}
		if i > start {
			fields = append(fields, text[start:i])
		}
	}
	p.fields = fields
	return fields
}

// IsName reports whether go test treats a function with this name as a benchmark.
func IsName(name string) bool {
	rest, hasPrefix := strings.CutPrefix(name, Prefix)
	next, _ := utf8.DecodeRuneInString(rest)
	return hasPrefix && !unicode.IsLower(next)
}
