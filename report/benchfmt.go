package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
	"github.com/org/fathom-bench/report/internal/sections"
)

func writeResultsBenchfmt(w io.Writer, r *bench.Results) error {
	out := newSampleWriter(w, r.Host)
	out.setConfig("commit", r.Commit)
	out.writeResults(r.Results)
	for _, f := range r.Failures {
		out.writeFailure(f.Suite, f.Name)
	}
	return out.Flush()
}

// writeComparisonBenchfmt distinguishes base from head by the "side" key alone, because benchstat
// splits its tables by every key that is not a column.
func writeComparisonBenchfmt(w io.Writer, c *bench.Comparison) error {
	var base, head []bench.Result
	for _, r := range c.Rows {
		if r.Base != nil {
			base = append(base, bench.Result{Suite: r.Suite, Metric: r.Metric, Value: *r.Base, Samples: r.BaseSamples})
		}
		if r.Head != nil {
			head = append(head, bench.Result{Suite: r.Suite, Metric: r.Metric, Value: *r.Head, Samples: r.HeadSamples})
		}
	}
	out := newSampleWriter(w, c.Host)
	out.setConfig("side", "base")
	out.writeResults(base)
	out.setConfig("side", "head")
	out.writeResults(head)
	for _, r := range c.Rows {
		if r.Verdict == verdict.Failed || r.Verdict == verdict.Unmeasured {
			out.writeFailure(r.Suite, r.Name)
		}
	}
	return out.Flush()
}

// A sampleWriter writes the Go benchmark format. Flush returns its first error.
type sampleWriter struct {
	*bufio.Writer
	records       *benchfmt.Writer
	line          benchfmt.Result
	declaredUnits map[string]bool
	// procsSuffix is the GOMAXPROCS suffix of each name, as in the output of go test.
	procsSuffix string
}

func newSampleWriter(w io.Writer, h host.Record) *sampleWriter {
	buffer := bufio.NewWriter(w)
	out := &sampleWriter{Writer: buffer, records: benchfmt.NewWriter(buffer), line: benchfmt.Result{Iters: 1}, declaredUnits: map[string]bool{}}
	if h.Cores > 1 {
		out.procsSuffix = fmt.Sprintf("-%.0f", math.Ceil(h.Cores))
	}
	out.setConfig("goos", h.OS)
	out.setConfig("goarch", h.Arch)
	out.setConfig("cpu", h.CPU)
	return out
}

// setConfig sets the configuration key for subsequent lines. An empty value removes the key.
func (out *sampleWriter) setConfig(key, value string) {
	out.line.SetConfig(key, strings.TrimSpace(doc.EscapeControls(value)))
	if i, ok := out.line.ConfigIndex(key); ok {
		out.line.Config[i].File = true
	}
}

// writeResults writes one line for each sample of a benchmark, with all of its metrics. It omits
// informational metrics, because the format cannot exclude a metric from comparison. Each suite
// ends with "PASS", without which a reader treats the file as truncated.
func (out *sampleWriter) writeResults(results []bench.Result) {
	results = slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool { return r.Kind == bench.Info })
	benchmarks := sections.GroupByBenchmark(results)
	for i, metrics := range benchmarks {
		if i > 0 && metrics[0].Suite != benchmarks[i-1][0].Suite {
			fmt.Fprintln(out, "PASS")
		}
		out.setConfig("pkg", metrics[0].Suite)
		out.line.Name = benchfmt.Name(formatBenchmarkName(metrics[0].Suite, metrics[0].Name) + out.procsSuffix)
		var lines [][]benchfmt.Value
		for _, r := range metrics {
			unit, samples := out.declareUnit(r.Metric), r.Samples
			if len(samples) == 0 {
				samples = []float64{r.Value}
			}
			for i, v := range samples {
				if i == len(lines) {
					lines = append(lines, nil)
				}
				lines[i] = append(lines[i], benchfmt.Value{Value: v, Unit: unit})
			}
		}
		for _, out.line.Values = range lines {
			_ = out.records.Write(&out.line) // Flush returns the error.
		}
	}
	if len(benchmarks) > 0 {
		fmt.Fprintln(out, "PASS")
	}
}

// declareUnit returns the unit of m as the format spells it. At the first use of a non-standard
// unit, it writes a Unit line with the metric's direction.
func (out *sampleWriter) declareUnit(m bench.Metric) string {
	if m.Unit == bench.Nanoseconds {
		return "ns/op"
	}
	unit := cmp.Or(replaceSpaces(m.Unit), "value")
	if !slices.Contains([]string{"B/op", "allocs/op"}, unit) && !out.declaredUnits[unit] {
		out.declaredUnits[unit] = true
		metadata := "better=lower"
		if m.Better == bench.Higher {
			metadata = "better=higher"
		}
		if m.Kind == bench.Count {
			metadata += " assume=exact"
		}
		fmt.Fprintf(out, "Unit %s %s\n", unit, metadata)
	}
	return unit
}

// writeFailure writes the "--- FAIL" line that go test prints for a failed benchmark.
func (out *sampleWriter) writeFailure(suite, name string) {
	fmt.Fprintf(out, "--- FAIL: Benchmark%s\n", formatBenchmarkName(suite, name))
}

// formatBenchmarkName returns name without the "Benchmark" prefix, which the writer adds to each
// line.
func formatBenchmarkName(suite, name string) string {
	return replaceSpaces(cmp.Or(strings.TrimPrefix(name, "Benchmark"), name, suite, "Unnamed"))
}

func replaceSpaces(s string) string { return strings.ReplaceAll(doc.EscapeControls(s), " ", "_") }
