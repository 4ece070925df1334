// Package report renders results, comparisons, histories, trace summaries and cost
// estimates in each output [Format].
//
// Rendering is deterministic and does not modify its input. Every name, reason, note
// and process output is treated as untrusted text and is escaped for the format.
package report

import (
	"errors"
	"io"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
	doc "github.com/org/fathom-bench/report/internal/document"
	"github.com/org/fathom-bench/report/internal/render"
	"github.com/org/fathom-bench/report/internal/sections"
)

// Comparison writes the verdicts in c to w. As Markdown it is the pull request comment.
func Comparison(w io.Writer, c *bench.Comparison, o Options) error {
	switch o.Format {
	case JSON:
		return writeJSON(w, normalizeComparison(*c))
	case CSV:
		return render.WriteCSV(w, sections.BuildComparisonCSV(c))
	case Benchfmt:
		return writeComparisonBenchfmt(w, c)
	}
	return writeDocument(w, sections.BuildComparison(c, o.selectLayout()), o)
}

// Headline returns the outcome of c as one line of plain text. It can contain
// benchmark names, so the caller must escape it before putting it in markup.
func Headline(c *bench.Comparison) string { return sections.FormatHeadline(c) }

// Results writes r, the measurements of one version of the code, to w.
func Results(w io.Writer, r *bench.Results, o Options) error {
	switch o.Format {
	case JSON:
		normalized := *r
		normalized.Results = normalizeResults(r.Results)
		return writeJSON(w, normalized)
	case CSV:
		return render.WriteCSV(w, sections.BuildResultsCSV(r))
	case Benchfmt:
		return writeResultsBenchfmt(w, r)
	}
	return writeDocument(w, sections.BuildResults(r), o)
}

// History writes the trends and change points in h to w. As CSV it writes one record for each point.
func History(w io.Writer, h *bench.History, o Options) error {
	switch o.Format {
	case JSON:
		return writeJSON(w, normalizeHistory(*h))
	case CSV:
		return render.WriteCSV(w, sections.BuildHistoryCSV(h))
	}
	return writeDocument(w, sections.BuildHistory(h), o)
}

// Stats writes the trace summary s to w. As CSV it writes one record for each tool.
func Stats(w io.Writer, s *trace.Summary, o Options) error {
	switch o.Format {
	case JSON:
		return writeJSON(w, s)
	case CSV:
		return render.WriteCSV(w, sections.BuildStatsCSV(s))
	}
	return writeDocument(w, sections.BuildStats(s, o.selectLayout()), o)
}

// Estimate writes e, the estimated cost of running workloads, to w.
func Estimate(w io.Writer, e *bench.Estimate, o Options) error {
	switch o.Format {
	case JSON:
		normalized := *e
		normalized.Items = replaceNilWithEmpty(e.Items)
		return writeJSON(w, normalized)
	case CSV:
		return render.WriteCSV(w, sections.BuildEstimateCSV(e))
	}
	return writeDocument(w, sections.BuildEstimate(e), o)
}

// writeDocument writes d to w in o.Format, which must be Table, Markdown or HTML.
func writeDocument(w io.Writer, d doc.Document, o Options) (err error) {
	var text string
	switch o.Format {
	case Table, "":
		text = render.FormatTerminal(d, o.Width, o.Color)
	case Markdown:
		text, err = render.FormatMarkdown(d, o.MaxBytes, o.Rest)
	case HTML:
		return render.WriteHTML(w, d)
	case Benchfmt:
		err = errors.New("the benchfmt format holds samples, which only results and comparisons have; use table, json, csv, markdown or html")
	default:
		err = newUnknownFormatError(string(o.Format))
	}
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}
