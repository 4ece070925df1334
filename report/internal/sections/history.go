package sections

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// BuildHistory returns the report of the change points and trends in h.
func BuildHistory(h *bench.History) doc.Document {
	var suites []string
	byCPU, metrics := map[string][]*bench.HistorySeries{}, map[bench.Key]bool{}
	for i := range h.Series {
		s := &h.Series[i]
		suites, metrics[getSeriesKey(s)] = append(suites, s.Suite), true
		if len(s.Points) > 0 {
			byCPU[s.CPU] = append(byCPU[s.CPU], s)
		}
	}
	cpus := filterSlice(slices.Sorted(maps.Keys(byCPU)), func(cpu string) bool { return cpu != bench.AnyCPU })
	if len(cpus) == 1 {
		byCPU = map[string][]*bench.HistorySeries{cpus[0]: slices.Concat(byCPU[cpus[0]], byCPU[bench.AnyCPU])}
	}
	t := historyTableBuilder{labels: labelSuites(suites), hasMultipleCPUs: len(cpus) > 1}
	steps, creep := t.buildChangePointTable(h.Series), buildCreepSection(t.labels, h.Series)

	changePointCount, cpuSummary := "No change point", doc.NewLiteralf("%d kinds of CPU, kept apart", len(cpus))
	if len(steps.Rows) > 0 {
		changePointCount = doc.FormatCount(len(steps.Rows), "change point")
	}
	if !t.hasMultipleCPUs {
		cpuSummary = doc.FormatCPU(strings.Join(cpus, ""))
	}
	d := doc.Document{Title: doc.Join(" in ", doc.NewLiteral(changePointCount), doc.NewCode(h.Name)), Summary: doc.NewLiteral("It holds no runs.")}
	if runs := countRuns(h.Series); runs > 0 {
		d.Summary = doc.Join(" · ", doc.NewLiteral(doc.FormatCount(runs, "run")), doc.NewLiteral(doc.FormatCount(len(metrics), "metric")), formatCreepCount(creep), cpuSummary, t.labels.formatSingleSuite())
	}
	d.AddSection(doc.Section{Title: doc.NewLiteral("Change points"), Table: steps, Expanded: true, TruncationRank: rankRegressions})
	d.AddSection(creep)
	d.AddSection(buildNotesSection(h.Notes))
	for _, cpu := range slices.Sorted(maps.Keys(byCPU)) {
		d.AddSection(doc.Section{Title: doc.Join(" on ", doc.NewLiteral("Trends"), t.formatCPU(cpu)), Table: t.buildTrendTable(byCPU[cpu]), Collapsed: true, TruncationRank: rankUnchanged})
	}
	return d
}

// countRuns returns the number of distinct runs in series. Runs with the same commit and timestamp
// are distinguished by their index in a series.
func countRuns(series []bench.HistorySeries) int {
	type run struct {
		commit     string
		saved      int64
		occurrence int
	}
	runs := map[run]bool{}
	for _, s := range series {
		var last run
		for _, point := range s.Points {
			next := run{commit: point.Commit, saved: point.Saved.UnixNano()}
			if next.commit == last.commit && next.saved == last.saved {
				next.occurrence = last.occurrence + 1
			}
			runs[next], last = true, next
		}
	}
	return len(runs)
}

type historyTableBuilder struct {
	labels          suiteLabels
	hasMultipleCPUs bool
}

func (b historyTableBuilder) formatCPU(model string) doc.Text {
	if !b.hasMultipleCPUs {
		return nil
	}
	return doc.FormatCPU(model)
}

// buildChangePointTable lists the change points of series, newest first, and those of one run by
// descending change.
func (b historyTableBuilder) buildChangePointTable(series []bench.HistorySeries) doc.Table {
	type changePoint struct {
		row    doc.Row
		saved  time.Time
		change float64
	}
	var all []changePoint
	for i := range series {
		s := &series[i]
		steps := doc.ListValidSteps(&s.Trend)
		for n, step := range steps {
			point := s.Points[step.At]
			r := doc.Row{Cells: []doc.Text{
				b.labels.formatMetric(getSeriesKey(s)), doc.FormatQuantity(step.From, s.Unit), doc.FormatQuantity(step.To, s.Unit),
				doc.FormatStep(step, s.Better), doc.FormatCommit(point), doc.FormatDate(point), b.formatCPU(s.CPU),
			}}
			if n == len(steps)-1 {
				r.Details = []doc.Figure{doc.TrendChart{Trend: &s.Trend, Metric: s.Metric}}
			}
			all = append(all, changePoint{r, point.Saved, cmp.Or(step.Change, math.Inf(1))})
		}
	}
	all = sortDescending(all, func(c changePoint) float64 { return c.change })
	t := doc.Table{Columns: []doc.Column{
		{Title: "Benchmark"},
		{Title: "Before", Kind: doc.NumberColumn},
		{Title: "After", Kind: doc.NumberColumn},
		{Title: "Change", Kind: doc.NumberColumn},
		{Title: "Commit"},
		{Title: "Date"},
		{Title: "CPU", Kind: doc.RemarkColumn},
	}}
	for i, c := range sortDescending(all, func(c changePoint) float64 { return float64(c.saved.Unix()) }) {
		c.row.Expanded = i == 0
		t.Rows = append(t.Rows, c.row)
	}
	return t
}

// buildTrendTable returns one row for each series, by descending magnitude of total change.
func (b historyTableBuilder) buildTrendTable(series []*bench.HistorySeries) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Benchmark"},
		{Title: "Runs", Kind: doc.NumberColumn},
		{Title: "Latest", Kind: doc.NumberColumn},
		{Title: "Steps in all", Kind: doc.NumberColumn},
		{Title: "Trend", Kind: doc.SparklineColumn},
	}}
	computeTotalChange := func(s *bench.HistorySeries) float64 {
		ratio := 1.0
		for _, step := range doc.ListValidSteps(&s.Trend) {
			// A step from zero is stored with a Change of 0, but is an infinite relative change.
			ratio *= 1 + cmp.Or(step.Change, math.Inf(1))
		}
		return ratio - 1
	}
	for _, s := range sortDescending(series, func(s *bench.HistorySeries) float64 { return math.Abs(computeTotalChange(s)) }) {
		var totalChange doc.Text
		if change := computeTotalChange(s); change != 0 && !math.IsInf(change, 0) && !math.IsNaN(change) {
			totalChange = doc.FormatCostChange(change, s.Better)
		}
		t.AddRow(b.labels.formatMetric(getSeriesKey(s)), doc.NewLiteral(doc.FormatInteger(len(s.Points))), doc.FormatQuantity(s.Points[len(s.Points)-1].Value, s.Unit), totalChange, doc.FormatSparkline(s.Points))
		addTrendFigures(t.LastRow(), &s.Trend, s.Metric)
	}
	return t
}
