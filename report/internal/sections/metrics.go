package sections

import (
	"cmp"
	"math"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// buildMetricsSection lists every metric of c in display order, with its charts.
func (b rowTableBuilder) buildMetricsSection(c *bench.Comparison) doc.Section {
	var rows []*bench.Row
	for i := range c.Rows {
		if !isSpeedupLimit(&c.Rows[i]) {
			rows = append(rows, &c.Rows[i])
		}
	}
	rows = sortDescending(rows, func(r *bench.Row) float64 {
		if r.Verdict == verdict.Improved {
			return -getCostChange(r)
		}
		return getCostChange(r)
	})
	rows = sortDescending(rows, func(r *bench.Row) float64 {
		if isIdenticalCount(r) {
			return math.Inf(-1)
		}
		return -float64(getDisplayIndex(getDisplayVerdict(r)))
	})
	shown := rows[:min(len(rows), b.maxRows)]
	axis := newChangeAxis(shown, c.Tolerance)

	columns := slices.Concat([]doc.Column{{Title: "Benchmark"}, {Title: "Verdict"}}, b.buildChangeColumns(), []doc.Column{{Title: "Reason", Kind: doc.RemarkColumn}})
	t := doc.Table{Columns: columns, OmittedRows: len(rows) - len(shown), Axis: axis}
	for _, r := range shown {
		v := getDisplayVerdict(r)
		group := doc.NewLiteral(string(v)).WithTone(cmp.Or(getVerdictTone(v), doc.Muted))
		t.AddRow(slices.Insert(buildChangeCells(b.labels.formatMetric(r.Key()), r, formatReason(r)), 1, group)...)
		if isIdenticalCount(r) {
			t.MinorRows++
		}
		row := t.LastRow()
		row.Group, row.Figure = group, newIntervalPlot(axis, r)
		if len(r.BaseSamples)+len(r.HeadSamples) > 0 {
			row.Details = append(row.Details, doc.SampleChart{Row: r, HeadTone: getVerdictTone(r.Verdict)})
		}
		if r.Trend != nil && len(r.Trend.Points) > 1 {
			row.Details = append(row.Details, doc.TrendChart{Trend: r.Trend, Metric: r.Metric})
		}
	}
	return doc.Section{Title: doc.NewLiteral("Metrics"), Table: t}
}

// isIdenticalCount reports whether r is a count that is equal on both sides.
func isIdenticalCount(r *bench.Row) bool {
	return r.Verdict == verdict.Unchanged && r.Kind == bench.Count && getCostChange(r) == 0
}

// newChangeAxis returns an axis that includes the change and the tolerance of
// each judged row, limited to the range from -100% to +1,000%.
func newChangeAxis(rows []*bench.Row, defaultTolerance float64) doc.ChangeAxis {
	var changes doc.Range
	for _, r := range rows {
		if r.Change == nil || r.Kind == bench.Info {
			continue
		}
		for _, v := range []float64{*r.Change, getTolerance(r, defaultTolerance)} {
			if !math.IsNaN(v) {
				changes = doc.Range{Low: min(changes.Low, max(v, -1)), High: max(changes.High, min(v, 10))}
			}
		}
	}
	return doc.ChangeAxis{Tolerance: defaultTolerance, Changes: changes}
}

func newIntervalPlot(axis doc.ChangeAxis, r *bench.Row) doc.IntervalPlot {
	plot := doc.IntervalPlot{Axis: axis, Low: r.Low, High: r.High, Tone: getVerdictTone(r.Verdict)}
	if r.Kind != bench.Info {
		plot.Tolerance = new(getTolerance(r, axis.Tolerance))
	}
	if r.Change != nil || isChangeFromZero(r) {
		plot.Change = new(getCostChange(r))
	}
	return plot
}
