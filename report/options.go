package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/org/fathom-bench/report/internal/render"
	"github.com/org/fathom-bench/report/internal/sections"
)

// Format is an output format. The zero value means Table.
type Format string

// The output formats.
const (
	Table    Format = "table"
	JSON     Format = "json"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	// HTML is one self-contained page that makes no network requests.
	HTML Format = "html"
	// Benchfmt is the Go benchmark format, which benchstat reads.
	// Only [Results] and [Comparison] support it.
	Benchfmt Format = "benchfmt"
)

// ParseFormat returns the format named s, ignoring letter case.
func ParseFormat(s string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimSpace(s))); f {
	case Table, JSON, CSV, Markdown, HTML, Benchfmt:
		return f, nil
	}
	return "", newUnknownFormatError(s)
}

func newUnknownFormatError(name string) error {
	return fmt.Errorf("unknown output format %q; use table, json, csv, markdown, html or benchfmt", name)
}

// Options configures rendering.
type Options struct {
	Format Format
	// Color enables ANSI colours in a Table.
	Color bool
	// Width is the maximum width of a Table in terminal columns, or 0 for no limit.
	Width int
	// MaxBytes is the maximum size of Markdown, or 0 for no limit. The least
	// important rows are omitted and counted. Rendering returns an error if the
	// headline and the reproduction commands alone exceed it.
	MaxBytes int
	// Rest is the location of the rows that MaxBytes omits, such as "the job summary".
	Rest string
}

// selectLayout returns the content and the row limits that o.Format can show.
func (o Options) selectLayout() sections.Layout {
	const minMarkdownRowBytes = 8
	layout := sections.Layout{MaxRows: math.MaxInt, MaxCollapsedRows: math.MaxInt}
	switch {
	case o.Format == HTML:
		layout.Interactive, layout.MaxRows = true, render.MaxHTMLRows
	case o.Format == Markdown && o.MaxBytes > 0:
		layout.MaxRows = o.MaxBytes/minMarkdownRowBytes + 1
		layout.MaxCollapsedRows = layout.MaxRows
	case o.Format == Table || o.Format == "":
		layout.MaxCollapsedRows = render.MaxCollapsedRows
	}
	return layout
}
