package render

import (
	"slices"

	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	// InitialHTMLRows is the number of rows that a long table shows until the reader expands it.
	InitialHTMLRows = 24
	// MaxHTMLRows limits a table to a size that a browser opens quickly.
	MaxHTMLRows = 10000
	// maxUnfilteredRows is the largest table that has no filter controls.
	maxUnfilteredRows = 8
)

// A tableView is the data of the "table" template.
type tableView struct {
	doc.Table
	// InlineColumns and stackedColumns hold indexes into Columns. If rows have
	// figures, remarks are stacked below the row's name to leave space for them.
	InlineColumns, stackedColumns []int
	HasFigures, HasDetails        bool
	HasFilters                    bool
	// Groups has one element for each filter button.
	Groups []rowGroup
	// VisibleRows is the number of rows shown on load, and PageSize the number
	// shown after filtering or sorting, until the reader expands the table.
	VisibleRows, PageSize int
}

type rowGroup struct {
	Name     doc.Text
	RowCount int
}

func newTableView(table doc.Table) *tableView {
	t := &tableView{Table: table}
	t.Rows = t.Rows[:min(len(t.Rows), MaxHTMLRows)]
	t.OmittedRows += len(table.Rows) - len(t.Rows)
	t.HasFigures = slices.ContainsFunc(t.Rows, func(r doc.Row) bool { return r.Figure != nil })
	t.HasDetails = slices.ContainsFunc(t.Rows, func(r doc.Row) bool { return len(r.Details) > 0 })
	t.HasFilters = len(t.Rows) > maxUnfilteredRows
	if groups := countRowGroups(t.Rows); len(groups) > 1 {
		t.Groups = groups
	}
	for _, i := range t.FindUsedColumns() {
		switch kind := t.Columns[i].Kind; {
		case kind == doc.RemarkColumn && t.HasFigures:
			t.stackedColumns = append(t.stackedColumns, i)
		case kind != doc.SparklineColumn:
			t.InlineColumns = append(t.InlineColumns, i)
		}
	}
	t.PageSize = len(t.Rows)
	if t.PageSize > InitialHTMLRows+maxUnfilteredRows {
		t.PageSize = InitialHTMLRows
	}
	t.VisibleRows = t.PageSize
	if majorRows := len(t.Rows) - t.MinorRows; majorRows > 0 && t.HasFilters {
		t.VisibleRows = min(t.PageSize, majorRows)
	}
	return t
}

// countRowGroups returns the distinct groups of rows, in order of first appearance.
func countRowGroups(rows []doc.Row) (groups []rowGroup) {
	for _, r := range rows {
		i := slices.IndexFunc(groups, func(g rowGroup) bool { return g.Name.String() == r.Group.String() })
		if i < 0 {
			i, groups = len(groups), append(groups, rowGroup{Name: r.Group})
		}
		groups[i].RowCount++
	}
	return groups
}

func getColumnClass(c doc.Column) string {
	switch {
	case c.IsNumeric():
		return "number"
	case c.IsRemark():
		return "remark"
	}
	return "word"
}

// writeRow writes r as one tbody element, so that its lines and details are sorted and hidden together.
func (w *markupWriter) writeRow(t *tableView, r doc.Row, isHidden bool) {
	w.writeMarkup(`<tbody data-group="%s"%s>`, r.Group.String(), formatHiddenAttribute(isHidden))
	for lineIndex, cells := range r.Lines() {
		if lineIndex == 0 && len(r.Details) > 0 {
			w.writeMarkup(`<tr><th scope="row"><button type="button" aria-expanded="%t">%s</button>`, r.Expanded, cells[0])
		} else {
			w.writeMarkup(`<tr><th scope="row">%s`, cells[0])
		}
		for _, i := range t.stackedColumns {
			if len(cells[i]) > 0 {
				w.writeMarkup(`<small>%s</small>`, cells[i])
			}
		}
		for _, i := range t.InlineColumns[1:] {
			w.writeCell(t.Columns[i], cells[i])
		}
		if t.HasFigures {
			w.writeMarkup(`<td class="picture">`)
		}
		if lineIndex == 0 {
			w.writeFigure(r.Figure)
		}
	}
	if len(r.Details) > 0 {
		columnCount := len(t.InlineColumns)
		if t.HasFigures {
			columnCount++
		}
		// With scripting enabled, a browser does not parse noscript content, so a collapsed row loads quickly.
		w.writeMarkup(`<tr class="details"%s><td colspan="%d"><noscript><div class="sides">`, formatHiddenAttribute(!r.Expanded), columnCount)
		for _, f := range r.Details {
			w.writeFigure(f)
		}
		w.writeMarkup(`</div></noscript>`)
	}
	w.writeMarkup("</tbody>\n")
}

// writeCell writes t with the heading of c in data-label, which a narrow screen shows in place of columns.
func (w *markupWriter) writeCell(c doc.Column, t doc.Text) {
	switch {
	case len(t) == 0:
		w.writeMarkup(`<td>`)
	case t[0].SortKey != 0:
		w.writeMarkup(`<td class="%s" data-label="%s" data-order="%.10g">%s`, getColumnClass(c), c.Heading().String(), t[0].SortKey, t)
	default:
		w.writeMarkup(`<td class="%s" data-label="%s">%s`, getColumnClass(c), c.Heading().String(), t)
	}
}
