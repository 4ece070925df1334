// Package sections converts results, comparisons, histories, trace summaries and
// cost estimates to documents and CSV tables. It decides what a report says and in
// which order; package render decides how that looks in each format.
package sections

// A Layout describes what the output format can show, so that nothing else is built.
type Layout struct {
	// Interactive selects the content for HTML: one filterable table of all
	// metrics in place of one table for each verdict, and the timeline of a trace.
	Interactive bool
	// MaxRows and MaxCollapsedRows limit the benchmarks in a comparison's table in
	// an open and in a collapsed section. Further benchmarks are only counted.
	MaxRows, MaxCollapsedRows int
}
