package formats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/org/fathom-bench/bench"
)

const (
	// maxMetrics is the maximum number of metrics of one benchmark.
	maxMetrics = 1000
	// maxResults is the maximum number of metrics in a file. Each takes about 1 KB to evaluate.
	maxResults = 500_000
	// maxValue keeps the squares and sums of values finite.
	maxValue = 1e100
)

// A benchmarkID identifies a benchmark. scope distinguishes benchmarks that have the same suite and name, for
// example by the binary that ran them.
type benchmarkID struct{ suite, name, scope string }

// A nameCounter distinguishes benchmarks with equal names, in a format that has no repeated runs.
type nameCounter map[benchmarkID]int

// assignID returns an ID whose scope is the number of times that suite and name have occurred.
func (counts nameCounter) assignID(suite, name string) benchmarkID {
	id := benchmarkID{suite: suite, name: name}
	counts[id]++
	return benchmarkID{suite, name, strconv.Itoa(counts[id])}
}

type benchmark struct {
	benchmarkID
	framework, fingerprint string
	// These are set only from fathom's JSON, which records them for each result.
	termination    bench.Termination
	isIntermittent bool
	voidCount      int
	series         []series
}

// A series holds the samples of one metric. offset is the position of the first sample.
type series struct {
	unit    *unit
	samples []float64
	offset  int
}

// A collector accumulates the samples and failures that parsers report. It retains the first error, so parsers
// need no error handling.
type collector struct {
	source
	opts Options
	file *File
	err  error

	benchmarks []*benchmark
	// seriesCount is the total number of series in benchmarks.
	seriesCount int
	byID        map[benchmarkID]*benchmark
	units       map[string]*unit
	hasFailed   map[benchmarkID]bool
	// allowsExtraMetrics is set if the harness can report user-defined numbers next to a time.
	allowsExtraMetrics bool
	goParser           *goParser
}

func newCollector(text, name string, opts Options) *collector {
	return &collector{
		source: source{name, text}, opts: opts, file: &File{source: source{name, text}, Schema: bench.Schema, defaultSuite: opts.Suite},
		byID: map[benchmarkID]*benchmark{}, units: map[string]*unit{}, hasFailed: map[benchmarkID]bool{},
	}
}

func (c *collector) recordFormat(format Format) { c.file.Format = cmp.Or(c.file.Format, format) }

// recordParseError makes [Read] fail with a message that names the line of offset.
func (c *collector) recordParseError(offset int, format string, args ...any) {
	if c.err == nil {
		c.err = c.formatError(offset, format, args...)
	}
}

// recordTruncation records the error that the file ends before missing, which its harness always writes.
func (c *collector) recordTruncation(missing string) {
	c.recordParseError(c.getEndOffset(), "the file is truncated: it ends before %s", missing)
}

// endSection records whether the output section that ends at offset had its closing line.
func (c *collector) endSection(offset int, isTerminated bool) {
	switch f := c.file; {
	case !isTerminated:
		f.Termination, f.unterminatedOffset = bench.Unterminated, cmp.Or(f.unterminatedOffset, offset)
	case f.Termination == "":
		f.Termination = bench.AllTerminated
	case f.Termination == bench.Unterminated:
		f.Termination = bench.LastTerminated
	}
}

// getUnit returns the unit that the file spells as written. Equal spellings share one value.
func (c *collector) getUnit(written string) *unit {
	u := c.units[written]
	if u == nil {
		u = parseUnit(written)
		c.units[written] = u
	}
	return u
}

// getBenchmark returns the benchmark with the given id, and creates it if necessary.
func (c *collector) getBenchmark(id benchmarkID) *benchmark {
	if n := len(c.benchmarks); n > 0 && c.benchmarks[n-1].benchmarkID == id {
		return c.benchmarks[n-1]
	}
	b := c.byID[id]
	if b == nil {
		b = &benchmark{benchmarkID: id}
		if c.err == nil { // stop allocating after a parse error
			c.byID[id], c.benchmarks = b, append(c.benchmarks, b)
		}
	}
	return b
}

// addSample records one sample of id. offset is its byte position in the text, and unit is spelled as in the file.
func (c *collector) addSample(offset int, id benchmarkID, value float64, unit string) {
	c.appendSample(offset, c.getBenchmark(id), value, c.getUnit(unit))
}

// appendSample validates value, converts it from unit u, and appends it to b.
func (c *collector) appendSample(offset int, b *benchmark, value float64, u *unit) {
	switch {
	case c.err != nil:
		return
	case b.name == "":
		c.recordParseError(offset, "a result has no name")
	case !(math.Abs(value*u.factor) <= maxValue):
		c.recordParseError(offset, "%.200q has the value %v, which is not a measurement", b.name, value)
	case value < 0 && !u.isSigned:
		c.recordParseError(offset, "%.200q has the negative value %v %s", b.name, value, u.written)
	}
	i := slices.IndexFunc(b.series, func(s series) bool { return s.unit.name == u.name })
	if i < 0 {
		if i = len(b.series); i == maxMetrics {
			c.recordParseError(offset, "%.200q has more than the %d metrics that a benchmark may have", b.name, maxMetrics)
		}
		if c.seriesCount++; c.seriesCount > maxResults {
			c.recordParseError(offset, "more than the %d different metrics that a file may have; split it", maxResults)
		}
		b.series = append(b.series, series{unit: u, offset: offset})
	}
	b.series[i].samples = append(b.series[i].samples, value*u.factor)
}

// recordFailure records that benchmark id failed, or its whole suite if id.name is empty. The first line of reason
// is the summary, and the remainder is the output.
func (c *collector) recordFailure(id benchmarkID, reason string) {
	c.recordFailureWithCode(id, bench.ReasonRunFailed, reason)
}

// recordFailureWithCode is [collector.recordFailure] for a failure with a specific cause.
func (c *collector) recordFailureWithCode(id benchmarkID, code bench.ReasonCode, reason string) {
	if id.scope = ""; !c.hasFailed[id] {
		c.hasFailed[id] = true
		reason, output, _ := strings.Cut(strings.TrimSpace(reason), "\n")
		c.file.Failures = append(c.file.Failures, bench.Failure{Suite: id.suite, Name: id.name, Reason: cmp.Or(reason, "failed"), ReasonCode: code, Output: output})
	}
}

// buildFile assigns the final names and directions, applies the filter, and returns the file.
func (c *collector) buildFile() (*File, error) {
	if c.goParser != nil {
		c.goParser.finishParsing()
	}
	f := c.file
	if len(c.benchmarks)+len(f.Failures) == 0 {
		c.recordParseError(c.getEndOffset(), "this %s file holds no benchmark results", f.Format)
	}
	c.numberDuplicateNames()
	f.Results.Results = make([]bench.Result, 0, c.seriesCount)
	f.undirectedOffsets = map[bench.Key]int{}
	for _, b := range c.benchmarks {
		if b.suite = cmp.Or(b.suite, c.opts.Suite); c.isSelected(b.suite, b.name) {
			c.appendResults(b)
		}
	}
	for i := range f.Failures {
		f.Failures[i].Suite = cmp.Or(f.Failures[i].Suite, c.opts.Suite)
	}
	f.Failures = slices.DeleteFunc(f.Failures, func(x bench.Failure) bool { return x.Name != "" && !c.isSelected(x.Suite, x.Name) })
	if c.err != nil {
		return nil, c.err
	}
	return f, nil
}

func (c *collector) isSelected(suite, name string) bool {
	return c.opts.Filter == nil || c.opts.Filter(suite, name)
}

// appendResults appends one result for each series of b to the file.
func (c *collector) appendResults(b *benchmark) {
	for _, s := range b.series {
		r := bench.Result{Suite: b.suite, Metric: s.unit.createMetric(b.name), Samples: s.samples, Value: s.samples[0]}
		if slices.ContainsFunc(s.samples, func(v float64) bool { return v != r.Value }) {
			r.Value, _ = stats.Median(s.samples) // fails only if samples is empty
		}
		r.Framework, r.Source = b.framework, b.fingerprint
		r.Termination, r.Intermittent, r.VoidCount = cmp.Or(b.termination, c.file.Termination), b.isIntermittent, b.voidCount
		if r.Better == "" {
			rule := c.opts.Rules.For(r.Key())
			switch r.Better = cmp.Or(rule.Better, bench.Lower); {
			case rule.Better != "":
			case rule.Ignore != nil && *rule.Ignore:
				r.Kind = bench.Info
			case c.allowsExtraMetrics && slices.ContainsFunc(b.series, func(s series) bool { return s.unit.better != "" }):
				r.Kind, c.file.undirectedOffsets[r.Key()] = bench.Info, s.offset
			default:
				c.recordParseError(s.offset, "%s", formatDirectionHint(r.Key()))
			}
		}
		c.file.Results.Results = append(c.file.Results.Results, r)
	}
}

func formatDirectionHint(k bench.Key) string {
	return fmt.Sprintf("cannot tell whether more or less %q is better for %q. Say which in fathom.toml, where * in match stands for any text:\n\n"+
		"    [[rule]]\n    match = %q\n    metric = %q\n    better = \"lower\"  # or \"higher\"", k.Unit, k.Name, k.Name, k.Unit)
}

// numberDuplicateNames appends " #N" to all benchmarks that share a name. The first is numbered too, so that it
// cannot match an unrelated benchmark that has the plain name in another file.
func (c *collector) numberDuplicateNames() {
	if !slices.ContainsFunc(c.benchmarks, func(b *benchmark) bool { return b.scope != "" }) {
		return
	}
	countByName, lastNumber := map[benchmarkID]int{}, map[benchmarkID]int{}
	for _, b := range c.benchmarks {
		countByName[benchmarkID{suite: b.suite, name: b.name}]++
	}
	for _, b := range c.benchmarks {
		if original := (benchmarkID{suite: b.suite, name: b.name}); countByName[original] > 1 {
			for countByName[benchmarkID{suite: b.suite, name: b.name}] > 0 {
				lastNumber[original]++
				b.name = fmt.Sprintf("%s #%d", original.name, lastNumber[original])
			}
		}
	}
}
