package sections

import (
	"cmp"
	"math"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// rowTableBuilder builds the tables of one comparison.
type rowTableBuilder struct {
	labels     suiteLabels
	confidence float64
	// maxRows is the maximum number of benchmarks in a table of changes.
	maxRows int
	// sharedReason is printed above the table, so rows do not repeat it.
	sharedReason string
}

// buildChangeTable returns one line for each metric of benchmarks, with its trend.
func (b rowTableBuilder) buildChangeTable(benchmarks []benchmark) doc.Table {
	t, benchmarks := b.newChangeTable(benchmarks)
	for _, metrics := range benchmarks {
		b.addBenchmark(&t, metrics, nil)
	}
	return t
}

// buildInconclusiveSection lists benchmarks. If all rows have the same reason, it is printed once
// above the table.
func (b rowTableBuilder) buildInconclusiveSection(benchmarks []benchmark) doc.Section {
	s := doc.Section{Title: doc.NewLiteral("Inconclusive"), TruncationRank: rankInconclusive}
	if len(benchmarks) > 0 {
		reason := benchmarks[0][0].Reason
		if reason != "" && len(filterRows(benchmarks, func(r *bench.Row) bool { return r.Reason != reason })) == 0 {
			s.Intro, b.sharedReason = doc.Concat(doc.NewLiteral("Reason: "), doc.NewProse(reason)), reason
		}
	}
	s.Table = b.buildChangeTable(benchmarks)
	return s
}

// buildUnchangedSection lists the unchanged benchmarks in all, then the unchanged metrics of the
// other benchmarks.
func (b rowTableBuilder) buildUnchangedSection(all []benchmark) doc.Section {
	var fullyUnchanged, others []benchmark
	for _, metrics := range all {
		if findMostSevereVerdict(metrics) == verdict.Unchanged {
			fullyUnchanged = append(fullyUnchanged, metrics)
		} else {
			others = append(others, metrics)
		}
	}
	partlyUnchanged := filterRows(filterByVerdict(others, verdict.Unchanged), func(r *bench.Row) bool { return !isZeroOnBothSides(r) })
	title := "Unchanged: " + doc.FormatCount(len(fullyUnchanged), "benchmark")
	if len(fullyUnchanged) == 0 {
		title = "Unchanged: other metrics of the above"
	} else if len(partlyUnchanged) > 0 {
		title += ", and other metrics of the above"
	}
	return doc.Section{Title: doc.NewLiteral(title), Table: b.buildCompactTable(append(filterByVerdict(fullyUnchanged, verdict.Unchanged), partlyUnchanged...)), Collapsed: true, TruncationRank: rankUnchanged}
}

// buildCompactTable returns one line for most benchmarks: counts that are equal on both sides
// follow the first metric, and counts that are zero on both sides are omitted.
func (b rowTableBuilder) buildCompactTable(benchmarks []benchmark) doc.Table {
	t, benchmarks := b.newChangeTable(benchmarks)
	for _, metrics := range benchmarks {
		lines := benchmark{metrics[0]}
		var equalCounts []doc.Text
		for _, r := range metrics[1:] {
			switch after := formatOptionalQuantity(r.Head, r.Unit); {
			case isZeroOnBothSides(r):
			case r.Kind == bench.Count && len(formatReason(r)) == 0 && r.Method == metrics[0].Method && formatOptionalQuantity(r.Base, r.Unit).String() == after.String():
				equalCounts = append(equalCounts, after)
			default:
				lines = append(lines, r)
			}
		}
		b.addBenchmark(&t, lines, doc.Join(", ", equalCounts...))
	}
	return t
}

// newChangeTable returns an empty table and the first maxRows of benchmarks.
func (b rowTableBuilder) newChangeTable(benchmarks []benchmark) (doc.Table, []benchmark) {
	shown := min(len(benchmarks), b.maxRows)
	columns := slices.Concat([]doc.Column{{Title: "Benchmark"}}, b.buildChangeColumns(), []doc.Column{{Title: "Trend", Kind: doc.RemarkColumn}, {Title: "Same on both", Kind: doc.RemarkColumn}, {Title: "Reason", Kind: doc.RemarkColumn}})
	return doc.Table{Columns: columns, OmittedRows: len(benchmarks) - shown}, benchmarks[:shown]
}

func (b rowTableBuilder) buildChangeColumns() []doc.Column {
	interval := "Interval"
	if b.confidence > 0 {
		interval = doc.FormatPercent(b.confidence) + " interval"
	}
	return []doc.Column{{Title: "Before", Kind: doc.NumberColumn}, {Title: "After", Kind: doc.NumberColumn}, {Title: "Change", Kind: doc.NumberColumn}, {Title: interval, Kind: doc.NumberColumn}, {Title: "Tolerance", Kind: doc.NumberColumn}, {Title: "Method"}}
}

// buildChangeCells returns first, the cells of r for [rowTableBuilder.buildChangeColumns], and
// then last.
func buildChangeCells(first doc.Text, r *bench.Row, last ...doc.Text) []doc.Text {
	var tolerance doc.Text
	if r.Tolerance != nil {
		tolerance = doc.NewLiteral(doc.FormatPercent(*r.Tolerance))
	}
	return slices.Concat([]doc.Text{first, formatOptionalQuantity(r.Base, getDisplayUnit(r.Metric)), formatOptionalQuantity(r.Head, getDisplayUnit(r.Metric)), formatChange(r), formatInterval(r), tolerance, formatMethod(r)}, last)
}

func (b rowTableBuilder) addBenchmark(t *doc.Table, metrics benchmark, equalCounts doc.Text) {
	for i, r := range metrics {
		var trend, reason doc.Text
		if getDisplayVerdict(r) != verdict.Unchanged && r.Kind != bench.Info {
			trend = formatRecentTrend(r.Trend)
		}
		isRepeated := i > 0 && formatReason(r).String() == formatReason(metrics[i-1]).String()
		if !isRepeated && (r.Reason != b.sharedReason || r.Acceptance != nil) {
			reason = formatReason(r)
		}
		if i == 0 {
			t.AddRow(buildChangeCells(b.labels.formatName(r.Suite, r.Name), r, trend, equalCounts, reason)...)
		} else {
			t.AddContinuation(buildChangeCells(formatContinuationLabel(r.Unit), r, trend, nil, reason)...)
		}
	}
}

// formatReason returns r.Reason followed by r.Acceptance, either of which may be empty.
func formatReason(r *bench.Row) doc.Text {
	if r.Acceptance == nil {
		return doc.NewProse(r.Reason)
	}
	acceptedBy := doc.Join(" by ", doc.NewLiteral("accepted"), doc.NewProse(r.Acceptance.By))
	return doc.Join("; ", doc.NewProse(r.Reason), doc.Join(": ", acceptedBy, doc.NewProse(r.Acceptance.Reason)))
}

func formatOptionalQuantity(v *float64, unit string) doc.Text {
	if v == nil {
		return nil
	}
	return doc.FormatQuantity(*v, unit)
}

func formatChange(r *bench.Row) doc.Text {
	var t doc.Text
	switch {
	case isChangeFromZero(r):
		t = doc.NewLiteral("from zero")
	case r.Verdict == verdict.Accepted && r.Head == nil:
		t = doc.NewLiteral("removed")
	case r.Change == nil || isConstantInfo(r):
		return nil
	case isHigherBetterCount(r) && *r.Change > 0:
		t = doc.NewLiteral(doc.FormatPercent(-doc.InvertChange(*r.Change)) + " fewer")
	case isHigherBetterCount(r) && *r.Change == 0:
		t = doc.NewLiteral(doc.FormatSignedPercent(0))
	case isHigherBetterCount(r) && *r.Change > -1:
		t = doc.NewLiteral(doc.FormatPercent(doc.InvertChange(*r.Change)) + " more")
	default:
		t = doc.FormatCostChange(*r.Change, r.Better)
	}
	t = t.SetSortKey(min(getCostChange(r), math.MaxFloat32))
	if r.Verdict == verdict.Inconclusive {
		return t
	}
	return t.WithTone(getVerdictTone(r.Verdict))
}

func formatInterval(r *bench.Row) doc.Text {
	switch {
	case r.Low == nil || r.High == nil || isConstantInfo(r) || r.Method == bench.Threshold:
		return nil
	case *r.Low == *r.High && r.Kind == bench.Count:
		return doc.NewLiteral("exact").WithTone(doc.Muted)
	case isHigherBetterCount(r) && *r.Low > -1:
		return doc.NewLiteral(doc.FormatSignedPercent(doc.InvertChange(*r.High)) + " to " + doc.FormatSignedPercent(doc.InvertChange(*r.Low))).WithTone(doc.Muted)
	}
	return doc.NewLiteral(doc.FormatSignedPercent(*r.Low) + " to " + doc.FormatSignedPercent(*r.High)).WithTone(doc.Muted)
}

// formatMethod returns the method of r, or nil for the default, Paired.
func formatMethod(r *bench.Row) doc.Text {
	if r.Method == bench.Paired {
		return nil
	}
	return doc.NewProse(string(r.Method))
}

func (b rowTableBuilder) buildFailureTable(benchmarks []benchmark) doc.Table {
	t := doc.Table{Columns: []doc.Column{{Title: "Benchmark"}, {Title: "Status"}, {Title: "Reason", Kind: doc.RemarkColumn}}}
	for _, metrics := range benchmarks {
		r, status := metrics[0], doc.NewLiteral("broken on base too")
		switch r.Verdict {
		case verdict.Failed:
			status = doc.NewLiteral("failed").WithTone(doc.Failure)
		case verdict.Unmeasured:
			status = doc.NewLiteral("unmeasured").WithTone(doc.Failure)
		case verdict.Skipped:
			status = doc.NewLiteral("skipped")
		}
		t.AddRow(b.labels.formatName(r.Suite, r.Name), status, doc.NewProse(r.Reason))
	}
	return t
}

func (b rowTableBuilder) buildSkippedSection(benchmarks []benchmark) doc.Section {
	return doc.Section{Title: doc.NewLiteral("Skipped: " + doc.FormatCount(len(benchmarks), "benchmark")), Table: b.buildFailureTable(benchmarks), Collapsed: true, TruncationRank: rankBackground}
}

// buildOneSidedTable returns one line for each of benchmarks, which exist on one side only.
func (b rowTableBuilder) buildOneSidedTable(benchmarks []benchmark) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Benchmark"},
		{Title: "Value", Kind: doc.NumberColumn},
		{Title: "Method"},
		{Title: "Also", Kind: doc.RemarkColumn},
		{Title: "Reason", Kind: doc.RemarkColumn},
	}}
	for _, metrics := range benchmarks {
		values := make([]doc.Text, len(metrics))
		for i, r := range metrics {
			values[i] = formatOptionalQuantity(cmp.Or(r.Head, r.Base), getDisplayUnit(r.Metric))
		}
		r := metrics[0]
		t.AddRow(b.labels.formatName(r.Suite, r.Name), values[0], formatMethod(r), doc.Join(", ", values[1:]...), doc.NewProse(r.Reason))
	}
	return t
}

func (b rowTableBuilder) buildNameTable(benchmarks []benchmark) doc.Table {
	t := doc.Table{Columns: []doc.Column{{Title: "Benchmark"}, {Title: "Reason", Kind: doc.RemarkColumn}}}
	for _, metrics := range benchmarks {
		t.AddRow(b.labels.formatName(metrics[0].Suite, metrics[0].Name), doc.NewProse(metrics[0].Reason))
	}
	return t
}
