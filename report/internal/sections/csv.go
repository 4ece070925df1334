package sections

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// newCSVField returns the untrusted string s without truncation, because programs read it.
func newCSVField(s string) doc.Text {
	return doc.Text{{Content: doc.EscapeControls(s), Kind: doc.CodeSpan}}
}

// formatExact returns v unscaled and at full precision.
func formatExact(v float64) doc.Text { return doc.NewLiteral(strconv.FormatFloat(v, 'f', -1, 64)) }

func formatOptionalExact(v *float64) doc.Text {
	if v == nil {
		return nil
	}
	return formatExact(*v)
}

func newCSVColumns(titles ...string) []doc.Column {
	columns := make([]doc.Column, len(titles))
	for i, title := range titles {
		columns[i].Title = title
	}
	return columns
}

// BuildComparisonCSV returns one record for each row of c.
func BuildComparisonCSV(c *bench.Comparison) doc.Table {
	t := doc.Table{Columns: newCSVColumns("suite", "name", "unit", "better", "base", "head", "change", "low", "high", "verdict", "method", "reason", "tolerance", "cause", "creep", "accepted_by", "acceptance_reason")}
	for _, r := range c.Rows {
		var cause, creep doc.Text
		if r.Cause != nil {
			cause = newCSVField(r.Cause.Summary)
		}
		if r.Trend != nil && r.Trend.Creep != nil {
			creep = formatExact(r.Trend.Creep.Change)
		}
		acceptance := cmp.Or(r.Acceptance, &bench.Acceptance{})
		t.AddRow(newCSVField(r.Suite), newCSVField(r.Name), newCSVField(r.Unit), newCSVField(string(cmp.Or(r.Better, bench.Lower))),
			formatOptionalExact(r.Base), formatOptionalExact(r.Head), formatOptionalExact(r.Change), formatOptionalExact(r.Low), formatOptionalExact(r.High),
			newCSVField(string(r.Verdict)), newCSVField(string(r.Method)), newCSVField(r.Reason), formatExact(getTolerance(&r, c.Tolerance)), cause, creep,
			newCSVField(acceptance.By), newCSVField(acceptance.Reason))
	}
	return t
}

// BuildResultsCSV returns one record for each result and for each failure of r.
func BuildResultsCSV(r *bench.Results) doc.Table {
	t := doc.Table{Columns: newCSVColumns("suite", "name", "unit", "better", "value", "min", "max", "samples", "failure", "p95", "spread", "framework")}
	for _, m := range r.Results {
		var minimum, maximum doc.Text
		if len(m.Samples) > 0 {
			minimum, maximum = formatExact(slices.Min(m.Samples)), formatExact(slices.Max(m.Samples))
		}
		t.AddRow(newCSVField(m.Suite), newCSVField(m.Name), newCSVField(m.Unit), newCSVField(string(cmp.Or(m.Better, bench.Lower))),
			formatExact(m.Value), minimum, maximum, formatExact(float64(len(m.Samples))), nil, formatOptionalExact(m.P95), formatOptionalExact(m.Spread), newCSVField(m.Framework))
	}
	for _, f := range r.Failures {
		t.AddRow(newCSVField(f.Suite), newCSVField(f.Name), nil, nil, nil, nil, nil, formatExact(0), newCSVField(cmp.Or(f.Reason, "failed")), nil, nil, nil)
	}
	return t
}

// BuildHistoryCSV returns one record for each point of h.
func BuildHistoryCSV(h *bench.History) doc.Table {
	t := doc.Table{Columns: newCSVColumns("suite", "name", "unit", "cpu", "commit", "saved", "value", "step", "creep")}
	for _, s := range h.Series {
		steps := doc.ListValidSteps(&s.Trend)
		suite, name, unit, cpu := newCSVField(s.Suite), newCSVField(s.Name), newCSVField(s.Unit), newCSVField(s.CPU)
		for i, point := range s.Points {
			var step, creep doc.Text
			if len(steps) > 0 && steps[0].At == i {
				step, steps = formatExact(steps[0].Change), steps[1:]
			}
			if s.Creep != nil && s.Creep.At == i {
				creep = formatExact(s.Creep.Change)
			}
			t.AddRow(suite, name, unit, cpu, newCSVField(point.Commit), doc.NewLiteral(point.Saved.UTC().Format(time.RFC3339)), formatExact(point.Value), step, creep)
		}
	}
	return t
}

// BuildStatsCSV returns one record for each tool in s.
func BuildStatsCSV(s *trace.Summary) doc.Table {
	t := doc.Table{Columns: newCSVColumns("name", "calls", "succeeded", "failed", "mean_ms", "p50_ms", "p95_ms", "total_ms", "batched", "overlapped", "exclusive")}
	formatInt := func(n int) doc.Text { return formatExact(float64(n)) }
	for _, tool := range s.Tools {
		t.AddRow(newCSVField(tool.Name), formatInt(tool.Calls), formatInt(tool.Succeeded), formatInt(tool.Failed),
			formatExact(tool.MeanMS), formatExact(tool.P50MS), formatExact(tool.P95MS), formatExact(tool.TotalMS),
			formatInt(tool.Batched), formatInt(tool.Overlapped), formatInt(tool.Exclusive))
	}
	return t
}

// BuildEstimateCSV returns one record for each item of e.
func BuildEstimateCSV(e *bench.Estimate) doc.Table {
	t := doc.Table{Columns: newCSVColumns("workload", "framework", "runs", "input_tokens", "output_tokens", "measured", "estimated_usd")}
	for _, item := range e.Items {
		t.AddRow(newCSVField(item.Workload), newCSVField(item.Framework), formatExact(float64(item.Runs)), formatExact(float64(item.InputTokens)),
			formatExact(float64(item.OutputTokens)), doc.NewLiteral(strconv.FormatBool(item.Measured)), formatExact(item.USD))
	}
	return t
}
