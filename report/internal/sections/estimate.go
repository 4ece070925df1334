package sections

import (
	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// BuildEstimate returns the report of the estimated cost e.
func BuildEstimate(e *bench.Estimate) doc.Document {
	d := doc.Document{Title: doc.NewLiteralf("Estimated cost: %s, with a ceiling of %s", bench.FormatDollars(e.USD), bench.FormatDollars(e.CeilingUSD))}
	switch {
	case len(e.Items) == 0:
		d.Summary = doc.NewLiteral("No workload is selected.")
	case e.Prices == "":
		d.Summary = doc.NewLiteral("The scripted provider is free.")
	default:
		d.Summary = doc.Concat(doc.NewCode(e.Provider+"/"+e.Model), doc.NewLiteralf(" costs %s in and %s out a million tokens, by ",
			bench.FormatDollars(e.InputPrice), bench.FormatDollars(e.OutputPrice)), doc.NewCode(e.Prices), doc.NewLiteral(". Runs include warm-ups."))
	}
	t := doc.Table{Columns: []doc.Column{
		{Title: "Workload"},
		{Title: "Framework"},
		{Title: "Runs", Kind: doc.NumberColumn},
		{Title: "Tokens in", Kind: doc.NumberColumn},
		{Title: "Tokens out", Kind: doc.NumberColumn},
		{Title: "Tokens from"},
		{Title: "Cost", Kind: doc.NumberColumn},
	}}
	for _, item := range e.Items {
		source := "the workload"
		if item.Measured {
			source = "an earlier run"
		}
		t.AddRow(doc.NewCode(item.Workload), doc.NewCode(item.Framework), doc.NewLiteral(doc.FormatInteger(item.Runs)), doc.NewLiteral(doc.FormatInteger(int(item.InputTokens))),
			doc.NewLiteral(doc.FormatInteger(int(item.OutputTokens))), doc.NewLiteral(source), doc.NewLiteral(bench.FormatDollars(item.USD)))
	}
	d.AddSection(doc.Section{Table: t, Expanded: true})
	return d
}
