package sections

import (
	"slices"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// recentPointCount is the number of runs in the sparkline beside a row.
const recentPointCount = 12

func formatRecentTrend(t *bench.Trend) doc.Text {
	if t == nil {
		return nil
	}
	return doc.FormatSparkline(t.Points[max(0, len(t.Points)-recentPointCount):])
}

// listCreepingSeries returns the history of each row whose trend has creep.
func listCreepingSeries(rows []bench.Row) (series []bench.HistorySeries) {
	for i := range rows {
		if r := &rows[i]; r.Trend != nil && r.Trend.Creep != nil {
			series = append(series, bench.HistorySeries{Suite: r.Suite, Metric: r.Metric, Trend: *r.Trend})
		}
	}
	return series
}

func getSeriesKey(s *bench.HistorySeries) bench.Key {
	return bench.Key{Suite: s.Suite, Name: s.Name, Unit: s.Unit}
}

// buildCreepSection lists each series whose cumulative change exceeds the tolerance, largest
// first.
func buildCreepSection(labels suiteLabels, series []bench.HistorySeries) doc.Section {
	series = filterSlice(series, func(s bench.HistorySeries) bool { return s.Creep != nil })
	hasMultipleCPUs := slices.ContainsFunc(series, func(s bench.HistorySeries) bool { return s.CPU != series[0].CPU })
	t := doc.Table{Columns: []doc.Column{
		{Title: "Benchmark"},
		{Title: "In all", Kind: doc.NumberColumn},
		{Title: "Runs", Kind: doc.NumberColumn},
		{Title: "Since"},
		{Title: "Trend", Kind: doc.SparklineColumn},
		{Title: "CPU", Kind: doc.RemarkColumn},
	}}
	for _, s := range sortDescending(series, func(s bench.HistorySeries) float64 { return s.Creep.Change }) {
		var runs, since, trend, cpu doc.Text
		if startIndex := s.Creep.At; startIndex >= 0 && startIndex < len(s.Points) {
			runs, since, trend = doc.NewLiteral(doc.FormatInteger(len(s.Points)-startIndex)), doc.FormatPoint(s.Points[startIndex]), doc.FormatSparkline(s.Points[startIndex:])
		}
		if hasMultipleCPUs {
			cpu = doc.FormatCPU(s.CPU)
		}
		t.AddRow(labels.formatMetric(getSeriesKey(&s)), doc.FormatCostChange(s.Creep.Change, s.Better).WithTone(doc.Warning), runs, since, trend, cpu)
		addTrendFigures(t.LastRow(), &s.Trend, s.Metric)
	}
	return doc.Section{
		Title: doc.NewLiteral("Creeping up"), Table: t, TruncationRank: rankCreep,
		Intro: doc.NewLiteral("Small changes on the branch have added up to more than the tolerance. This is a warning, and no part of a verdict."),
	}
}

func formatCreepCount(creep doc.Section) doc.Text {
	if creep.CountEntries() == 0 {
		return nil
	}
	return doc.NewLiteral(doc.FormatInteger(creep.CountEntries()) + " creeping up").WithTone(doc.Warning)
}

// addTrendFigures gives row a TrendLine and an expandable TrendChart, if t has at least two points.
func addTrendFigures(row *doc.Row, t *bench.Trend, m bench.Metric) {
	if len(t.Points) > 1 {
		row.Figure, row.Details = doc.TrendLine{Trend: t}, []doc.Figure{doc.TrendChart{Trend: t, Metric: m}}
	}
}
