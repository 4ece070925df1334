package sections

import (
	"math"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// BuildResults returns the report of the measurements in r.
func BuildResults(r *bench.Results) doc.Document {
	var unmeasured []bench.Row
	var failedCount benchmarkCount
	for _, f := range r.Failures {
		unmeasured, failedCount = append(unmeasured, f.Row(verdict.Failed, "")), failedCount.addBenchmark(f.Name)
	}
	for _, f := range r.Skipped {
		unmeasured = append(unmeasured, f.Row(verdict.Skipped, ""))
	}
	failures, skipped := GroupByBenchmark(unmeasured[:len(r.Failures)]), GroupByBenchmark(unmeasured[len(r.Failures):])
	labels := labelSuites(slices.Concat(listSuites(r.Results), listSuites(unmeasured)))
	shown := slices.DeleteFunc(slices.Clone(r.Results), isZeroCost)
	measured := buildMeasurementTable(labels, shown)

	d := doc.Document{Title: doc.NewLiteral("Measured " + formatMeasuredCount(shown, len(measured.Rows))), Summary: doc.Join(" · ", labels.formatSingleSuite(), formatShard(r.Shard))}
	switch {
	case failedCount.sumCounts() > 0 && len(measured.Rows) == 0:
		d.Title, d.Tone = doc.NewLiteralf("Could not measure %s", failedCount), doc.Failure
	case failedCount.sumCounts() > 0:
		d.Title, d.Tone = doc.Concat(d.Title, doc.NewLiteralf("; %s failed", failedCount)), doc.Failure
	case len(measured.Rows) == 0:
		d.Title, d.Tone = doc.NewLiteral("Nothing was measured"), doc.Warning
	}
	if r.Commit != "" {
		d.Summary = doc.Join(" · ", d.Summary, doc.Concat(doc.NewLiteral("Commit "), doc.NewCode(r.Commit)))
	}

	d.AddSection(buildFrameworkSection(labels, r.Results))
	var title doc.Text
	if len(d.Sections) > 0 {
		title = doc.NewLiteral("All measurements")
	}
	d.AddSection(doc.Section{Title: title, Table: measured, Expanded: true, TruncationRank: rankUnchanged})
	d.AddSection(doc.Section{Title: doc.NewLiteral("Speed-ups"), Table: buildSpeedupTable(labels, r.Results), TruncationRank: rankSpeedups})
	d.AddSection(doc.Section{Title: doc.NewLiteral("Could not measure"), Table: rowTableBuilder{labels: labels}.buildFailureTable(failures), TruncationRank: rankFailures})
	d.AddSection(doc.Section{Outputs: collectOutputs(labels, failures), TruncationRank: rankOutputs})
	d.AddSection(buildNotesSection(r.Notes))
	d.AddSection(rowTableBuilder{labels: labels}.buildSkippedSection(skipped))
	d.AddSection(buildRunDetailsSection(r.Host, r.Timing))
	d.AddParagraph(describeSpread(r.Results))
	d.AddParagraph(describeProvider(r.Live))
	d.AddParagraph(describeHost(r.Host))
	return d
}

// formatMeasuredCount returns the number of benchmarks and workloads in results, given the
// rowCount of their table. A workload counts once although it has a row for each measurement.
func formatMeasuredCount(results []bench.Result, rowCount int) string {
	workloads := map[string]bool{}
	for _, metrics := range GroupByBenchmark(results) {
		if r := metrics[0]; r.Framework != "" {
			workloads[r.Suite], rowCount = true, rowCount-1
		}
	}
	switch {
	case len(workloads) == 0:
		return doc.FormatCount(rowCount, "benchmark")
	case rowCount <= 0:
		return doc.FormatCount(len(workloads), "workload")
	}
	return doc.FormatCount(rowCount, "benchmark") + " and " + doc.FormatCount(len(workloads), "workload")
}

// buildMeasurementTable returns one line for most benchmarks: the first metric, then counts and
// annotations. [buildSpeedupTable] shows the other modes.
func buildMeasurementTable(labels suiteLabels, results []bench.Result) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Benchmark"},
		{Title: "Median", Kind: doc.NumberColumn},
		{Title: "p95", Kind: doc.NumberColumn},
		{Title: "Spread", Kind: doc.NumberColumn},
		{Title: "Samples", Kind: doc.NumberColumn},
		{Title: "Also", Kind: doc.RemarkColumn},
	}}
	buildCells := func(name doc.Text, r *bench.Result, remark doc.Text) []doc.Text {
		var samples doc.Text
		if len(r.Samples) > 0 {
			samples = doc.NewLiteral(doc.FormatInteger(len(r.Samples))).WithTone(doc.Muted)
		}
		unit := getDisplayUnit(r.Metric)
		return []doc.Text{name, doc.FormatQuantity(r.Value, unit), formatOptionalQuantity(r.P95, unit), formatSpread(r), samples, remark}
	}
	isCount := func(r *bench.Result) bool { return r.Kind == bench.Count && r.P95 == nil }
	benchmarks, annotations := extractAnnotations(GroupByBenchmark(removeRedundantModes(results)))
	for _, metrics := range benchmarks {
		first, otherMetrics := metrics[0], metrics[1:]
		var counts []doc.Text
		for _, r := range filterSlice(otherMetrics, isCount) {
			counts = append(counts, doc.FormatQuantity(r.Value, r.Unit))
		}
		counts = append(counts, annotations[getIDWithoutMode(first)]...)
		delete(annotations, getIDWithoutMode(first))
		t.AddRow(buildCells(labels.formatName(first.Suite, first.Name), first, doc.Join(", ", counts...))...)
		if len(first.Samples) > 1 && first.Value != 0 {
			t.LastRow().Figure = doc.SampleStrip{Result: first}
		}
		for _, r := range otherMetrics {
			if !isCount(r) {
				t.AddContinuation(buildCells(formatContinuationLabel(r.Unit), r, nil)...)
			}
		}
	}
	t.Axis = doc.SampleStripAxis{}
	return t
}

// describeSpread returns the legend for σ, or nil if no result reports a standard deviation.
func describeSpread(results []bench.Result) doc.Text {
	if !slices.ContainsFunc(results, func(r bench.Result) bool { return r.Spread != nil }) {
		return nil
	}
	return doc.NewLiteral("A spread marked σ is the samples’ standard deviation, as a share of their mean.")
}

// formatSpread returns r.Spread if it is set, and otherwise half the range of the samples as a
// fraction of their median.
func formatSpread(r *bench.Result) doc.Text {
	switch {
	case len(r.Samples) < 2 || r.Value == 0:
		return nil
	case r.Spread != nil:
		return doc.NewLiteralf("σ %.1f%%", 100**r.Spread).WithTone(doc.Muted)
	}
	return doc.NewLiteralf("±%.1f%%", 100*(slices.Max(r.Samples)-slices.Min(r.Samples))/2/math.Abs(r.Value)).WithTone(doc.Muted)
}
