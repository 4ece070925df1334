package sections

import (
	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	maxCauseFunctions = 5
	maxCauseLines     = 10
	// maxFlameGraphs limits the size of an HTML report in which hundreds of rows were profiled.
	maxFlameGraphs = 30
)

// buildCauseSection returns one panel for each profiled row of benchmarks, in order.
func buildCauseSection(labels suiteLabels, benchmarks []benchmark) doc.Section {
	s := doc.Section{Title: doc.NewLiteral("Why"), TruncationRank: rankCauses}
	for _, metrics := range benchmarks {
		var previous *bench.Cause
		for _, r := range metrics {
			c := r.Cause
			// A benchmark's metrics may share one profile.
			if c == nil || previous != nil && c.Summary == previous.Summary && c.Unit == previous.Unit {
				continue
			}
			previous = c
			panel := doc.Panel{Title: labels.formatMetric(r.Key()), Intro: doc.NewProse(c.Summary), Table: buildFunctionTable(c)}
			for _, line := range c.Lines[:min(len(c.Lines), maxCauseLines)] {
				panel.Bullets = append(panel.Bullets, doc.Join(" ", doc.Concat(doc.NewCode(line.File), doc.NewLiteralf(":%d", line.Line).WithTone(doc.Muted)), doc.NewProse(line.Message)))
			}
			if len(s.Panels) < maxFlameGraphs && c.Flame != nil && c.Flame.Head > 0 {
				panel.Figure = doc.FlameGraph{Root: c.Flame, Unit: c.Unit}
			}
			s.Panels = append(s.Panels, panel)
		}
	}
	return s
}

func buildFunctionTable(c *bench.Cause) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Function"},
		{Title: "Before", Kind: doc.NumberColumn},
		{Title: "After", Kind: doc.NumberColumn},
		{Title: "Change per op", Kind: doc.NumberColumn},
	}}
	for _, f := range c.Functions[:min(len(c.Functions), maxCauseFunctions)] {
		t.AddRow(doc.NewCode(doc.TrimImportPath(f.Name)), doc.FormatQuantity(f.Base, c.Unit), doc.FormatQuantity(f.Head, c.Unit), doc.FormatDifference(f.Head-f.Base, c.Unit).WithTone(doc.Strong))
	}
	return t
}
