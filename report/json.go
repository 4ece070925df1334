package report

import (
	"encoding/json"
	"io"

	"github.com/org/fathom-bench/bench"
)

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// normalizeComparison returns c with empty slices in place of nil ones, so that JSON has [] and not null.
func normalizeComparison(c bench.Comparison) bench.Comparison {
	c.Rows = replaceNilWithEmpty(c.Rows)
	if c.Runner != nil {
		runner := *c.Runner
		runner.Results = normalizeResults(runner.Results)
		c.Runner = &runner
	}
	return c
}

// normalizeResults returns a copy of results with empty slices in place of nil ones.
func normalizeResults(results []bench.Result) []bench.Result {
	results = append([]bench.Result{}, results...)
	for i := range results {
		results[i].Samples = replaceNilWithEmpty(results[i].Samples)
	}
	return results
}

// normalizeHistory returns a copy of h with empty slices in place of nil ones.
func normalizeHistory(h bench.History) bench.History {
	h.Series = append([]bench.HistorySeries{}, h.Series...)
	for i := range h.Series {
		h.Series[i].Points = replaceNilWithEmpty(h.Series[i].Points)
	}
	return h
}

func replaceNilWithEmpty[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}
