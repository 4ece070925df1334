package sections

import (
	"math"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// isInSpeedupTable reports whether the speed-up table shows r.
func isInSpeedupTable(r bench.Result) bool {
	switch r.Mode {
	case bench.Sequential, bench.Concurrent, bench.Parallel:
		return r.Unit == bench.Nanoseconds
	}
	return r.Mode == bench.Limit
}

// buildSpeedupTable returns one row for each operation in results, with a column for each mode.
func buildSpeedupTable(labels suiteLabels, results []bench.Result) doc.Table {
	var order []benchmarkID
	values := map[benchmarkID]map[bench.Mode]float64{}
	for _, r := range filterSlice(results, isInSpeedupTable) {
		id := getIDWithoutMode(&r)
		if values[id] == nil {
			order, values[id] = append(order, id), map[bench.Mode]float64{}
		}
		values[id][r.Mode] = r.Value
	}

	t := doc.Table{Columns: []doc.Column{
		{Title: "Work"},
		{Title: "Sequential", Kind: doc.NumberColumn},
		{Title: "Concurrent", Kind: doc.NumberColumn},
		{Title: "Parallel", Kind: doc.NumberColumn},
		{Title: "Cores allow", Kind: doc.NumberColumn},
	}}
	for _, id := range order {
		modes := values[id]
		formatCell := func(mode bench.Mode) doc.Text {
			v, measured := modes[mode]
			switch reference := modes[bench.Sequential]; {
			case !measured:
				return nil
			case mode == bench.Limit:
				return doc.NewLiteral(doc.FormatRatio(v))
			case mode == bench.Sequential || v <= 0 || reference <= 0:
				return doc.FormatQuantity(v, bench.Nanoseconds)
			default:
				return doc.Concat(doc.FormatQuantity(v, bench.Nanoseconds), doc.NewLiteral(" ("), doc.NewLiteral(doc.FormatRatio(reference/v)).WithTone(doc.Strong), doc.NewLiteral(")"))
			}
		}
		t.AddRow(labels.formatName(id.suite, id.name), formatCell(bench.Sequential), formatCell(bench.Concurrent), formatCell(bench.Parallel), formatCell(bench.Limit))
		t.LastRow().Figure = doc.SpeedupBars{Times: modes}
	}
	return t
}

// addRunnerSections appends to d the results of the built-in scenarios in r, which describe the
// machine.
func addRunnerSections(d *doc.Document, r *bench.Runner) {
	if r == nil {
		return
	}
	const explanation = "Built-in scenarios describe the machine, not this change. They never affect the verdict."
	labels := labelSuites(listSuites(r.Results))
	primary := doc.Section{Title: doc.NewLiteral("This runner"), Intro: doc.Join(" ", doc.NewLiteral(explanation), describeRelativeSpeed(r)), Table: buildSpeedupTable(labels, r.Results), TruncationRank: rankSpeedups}
	measurements := buildMeasurementTable(labels, r.Results)
	if primary.CountEntries() == 0 {
		primary.Table, measurements = measurements, doc.Table{}
	}
	d.AddSection(primary)
	d.AddSection(doc.Section{Title: doc.NewLiteral("More about this runner"), Table: measurements, Collapsed: true, Supplementary: true, TruncationRank: rankBackground})
}

func describeRelativeSpeed(r *bench.Runner) doc.Text {
	var t doc.Text
	switch {
	case r.Relative <= 0:
		return nil
	case math.Abs(r.Relative-1) < minReportedChange:
		t = doc.NewLiteral("Times here are about the same as on the baseline’s runner")
	case r.Relative > 1:
		t = doc.NewLiteralf("Times here are %s longer than on the baseline’s runner", doc.FormatPercent(r.Relative-1))
	default:
		t = doc.NewLiteralf("Times here are %s shorter than on the baseline’s runner", doc.FormatPercent(1-r.Relative))
	}
	if cpu := doc.FormatCPU(r.BaselineCPU); len(cpu) > 0 {
		t = doc.Concat(t, doc.NewLiteral(" ("), cpu, doc.NewLiteral(")"))
	}
	return doc.Concat(t, doc.NewLiteral("."))
}
