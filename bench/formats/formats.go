// Package formats reads and compares the result files of benchmark harnesses.
//
// [Read] detects a file's format from its content. It converts times to
// nanoseconds, merges repeated runs of a benchmark into one list of samples, and
// records failed benchmarks. Ambiguous input is an error that names the line.
//
// docs/formats.md explains how to add a format.
package formats

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench"
)

// MaxBytes is the maximum size of a result file.
const MaxBytes = 256 << 20

// A Format names the harness that wrote a file.
type Format string

// A parser handles one format. Input is the whole text of a file, or one top-level JSON value in it.
type parser[Input any] struct {
	format Format
	// detect reports whether the input is in this format, even if it is truncated.
	detect func(Input) bool
	// parse reports the input's samples, failures and errors to the collector.
	parse func(*collector, Input)
}

// listJSONParsers is the registry of JSON formats. The first parser that detects a value parses it.
func listJSONParsers() []parser[gjson.Result] {
	return []parser[gjson.Result]{
		{Go, isGoEvent, parseGoEvent},
		{Fathom, isFathom, parseFathom},
		{Pytest, isPytest, parsePytest},
		{Google, isGoogle, parseGoogle},
		{JMH, isJMH, parseJMH},
		{BenchmarkDotNet, isBenchmarkDotNet, parseBenchmarkDotNet},
		{Vitest, isVitest, parseVitest},
		{Vitest, isVitestReport, parseVitestReport},
		{Hyperfine, isHyperfine, parseHyperfine},
		{Custom, isCustom, parseCustom},
		{EBP, isEBP, parseEBP},
		{ADK, isADK, parseADK},
		// Bencher has no identifying key, so it must be last.
		{Bencher, isBencher, parseBencher},
	}
}

// listTextParsers is the registry of text formats, which apply if the file has no
// JSON of a known format. Every parser that detects the text parses it, because
// one command, such as cargo bench, can run several harnesses.
func listTextParsers() []parser[string] {
	return []parser[string]{
		{Go, isGo, parseGo},
		{Criterion, isCriterion, parseCriterion},
		{Libtest, isLibtest, parseLibtest},
		{Catch2, isCatch2, parseCatch2},
		{BenchmarkJS, isBenchmarkJS, parseBenchmarkJS},
	}
}

// Options configure [Read]. The zero value is valid.
type Options struct {
	// Suite is the suite name of results for which the file gives none.
	Suite string
	// Rules give the direction of metrics whose unit implies none.
	Rules bench.Rules
	// Filter, if set, selects the benchmarks to keep.
	Filter func(suite, name string) bool
}

// A File is a parsed result file.
//
// The results of one benchmark share a Suite and a Name, and differ in Unit. Name
// is the name by which the harness selects the benchmark. Different benchmarks
// with the same name get the suffixes " #1", " #2" and so on.
type File struct {
	bench.Results
	Format Format
	// Termination records whether the file has the closing lines of its format.
	Termination bench.Termination

	source
	// defaultSuite is [Options.Suite]. isQualified is set by [File.Qualify].
	defaultSuite string
	isQualified  bool
	// history is nil except in a file from [NewStoredFile].
	history func(bench.Key) []float64
	// undirectedOffsets holds the offset of each metric that is informational only because its direction is unknown.
	undirectedOffsets map[bench.Key]int
	// possibleFailures holds names that are either headings or failed benchmarks.
	possibleFailures map[string]bool
	// procsSuffix is the GOMAXPROCS suffix, such as "-8", that was removed from every Go benchmark name.
	procsSuffix string
	// isGoTestOutput is set if go test wrote the file, as opposed to another tool that uses its format.
	isGoTestOutput bool
	// unterminatedOffset is the end offset of the first section that has no closing line.
	unterminatedOffset int
}

// Read parses a file of any known format from r. Its errors start with name.
// The file has at least one result or failure, unless opts.Filter rejects them all.
func Read(r io.Reader, name string, opts Options) (*File, error) {
	text, err := readNormalizedText(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	c := newCollector(text, name, opts)
	syntaxErr := parseJSONValues(c)
	if c.file.Format == "" && c.err == nil {
		parseText(c)
	}
	switch {
	case c.err != nil:
		return nil, c.err
	case c.file.Format != "":
		return c.buildFile()
	case syntaxErr != nil:
		return nil, syntaxErr
	case strings.TrimSpace(text) == "":
		return nil, c.formatError(0, "the file is empty")
	}
	return nil, c.formatError(0, "no benchmark results in a known format, which are: the output of %s; the JSON of %s",
		joinFormatNames(listTextParsers()), joinFormatNames(listJSONParsers()))
}

func parseText(c *collector) {
	for _, p := range listTextParsers() {
		if p.detect(c.text) {
			c.recordFormat(p.format)
			p.parse(c, c.text)
		}
	}
}

func joinFormatNames[Input any](parsers []parser[Input]) string {
	var names []string
	for _, p := range parsers {
		names = append(names, string(p.format))
	}
	return strings.Join(slices.Compact(names), ", ")
}
