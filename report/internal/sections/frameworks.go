package sections

import (
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// maxFrameworkColumns limits the framework table. Further frameworks appear only in the other
// tables.
const maxFrameworkColumns = 8

// buildFrameworkSection returns a table with one column for each agent framework in results. It is
// empty if there are fewer than two.
func buildFrameworkSection(labels suiteLabels, results []bench.Result) doc.Section {
	var names []string
	var order []bench.Key
	resultsByKey := map[bench.Key]*[maxFrameworkColumns]*bench.Result{}
	for i := range results {
		r := &results[i]
		columnIndex := slices.Index(names, r.Framework)
		if r.Framework == "" || isZeroCost(*r) || columnIndex < 0 && len(names) == maxFrameworkColumns {
			continue
		} else if columnIndex < 0 {
			columnIndex, names = len(names), append(names, r.Framework)
		}
		key := bench.Key{Suite: r.Suite, Name: strings.TrimPrefix(r.Name, r.Framework+"/"), Unit: r.Unit}
		if resultsByKey[key] == nil {
			order, resultsByKey[key] = append(order, key), new([maxFrameworkColumns]*bench.Result)
		}
		resultsByKey[key][columnIndex] = r
	}
	if len(names) < 2 {
		return doc.Section{}
	}

	t := doc.Table{Columns: []doc.Column{{Title: "Measurement"}}}
	for _, name := range names {
		t.Columns = append(t.Columns, doc.Column{Title: name, Kind: doc.NamedNumberColumn})
	}
	intro := "Medians."
	for _, key := range order {
		cells, hasRatio := buildFrameworkCells(resultsByKey[key][:len(names)])
		if t.AddRow(append([]doc.Text{labels.formatName(key.Suite, key.Name)}, cells...)...); hasRatio {
			intro = "Medians, with each one’s cost as a multiple of the best."
		}
	}
	return doc.Section{Title: doc.NewLiteral("Frameworks"), Intro: doc.NewLiteral(intro), Table: t, Expanded: true, TruncationRank: rankSpeedups}
}

// buildFrameworkCells returns a cell for each element of results, which may be nil, and reports
// whether any cell shows a multiple of the lowest cost. Multiples need positive values and at
// least one result that is not informational.
func buildFrameworkCells(results []*bench.Result) (cells []doc.Text, hasRatio bool) {
	getCost := func(r *bench.Result) float64 {
		if r.Better == bench.Higher {
			return 1 / r.Value
		}
		return r.Value
	}
	var costs []float64
	hasJudgedResult, allPositive := false, true
	for _, r := range results {
		if r != nil {
			costs, hasJudgedResult, allPositive = append(costs, getCost(r)), hasJudgedResult || r.Kind != bench.Info, allPositive && r.Value > 0
		}
	}
	cells = make([]doc.Text, len(results))
	for i, r := range results {
		if r == nil {
			continue
		}
		cells[i] = doc.FormatQuantity(r.Value, getDisplayUnit(r.Metric))
		if !hasJudgedResult || !allPositive {
			continue
		}
		if ratio := getCost(r) / slices.Min(costs); ratio >= 1.05 {
			cells[i], hasRatio = doc.Concat(cells[i], doc.NewLiteral(" ("+doc.FormatRatio(ratio)+")").WithTone(doc.Muted)), true
		}
	}
	return cells, hasRatio
}

// isZeroCost reports whether r is the cost of a workload on a free provider, which tables omit.
func isZeroCost(r bench.Result) bool { return r.Framework != "" && r.Unit == "USD" && r.Value == 0 }

// getDisplayUnit returns the unit of m, or "" for a workload metric whose name ends with its unit,
// such as input_tokens.
func getDisplayUnit(m bench.Metric) string {
	if m.Framework != "" && strings.HasSuffix(m.Name, m.Unit) {
		return ""
	}
	return m.Unit
}
