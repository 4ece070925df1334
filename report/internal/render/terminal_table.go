package render

import (
	"slices"
	"strings"

	doc "github.com/org/fathom-bench/report/internal/document"
)

// writeTable writes t without truncating any name. If t is too wide, it first moves remarks below
// their rows, then puts each long name on its own line, and finally stacks the cells of each row.
func (s *terminalWriter) writeTable(t doc.Table, margin string) {
	header := make([]doc.Text, len(t.Columns))
	for i, c := range t.Columns {
		header[i] = c.Heading().WithTone(doc.Muted)
	}
	lines := [][]doc.Text{header}
	for _, r := range t.Rows {
		lines = append(append(lines, r.Cells), r.Continuations...)
	}
	inlineColumns, widths := t.FindUsedColumns(), make([]int, len(t.Columns))
	for _, cells := range lines {
		for _, i := range inlineColumns {
			widths[i] = max(widths[i], measureWidth(cells[i]))
		}
	}
	measureOverflow := func() int {
		total := len(margin) - len(columnGap)
		for _, i := range inlineColumns {
			total += len(columnGap) + widths[i]
		}
		return total - s.width
	}
	var stackedColumns []int
	for last := len(inlineColumns) - 1; measureOverflow() > 0 && last > 0 && t.Columns[inlineColumns[last]].IsRemark(); last-- {
		inlineColumns, stackedColumns = inlineColumns[:last], slices.Insert(stackedColumns, 0, inlineColumns[last])
	}
	writeRow := func(cells []doc.Text) { s.writeAlignedRow(t.Columns, inlineColumns, widths, cells, margin) }
	if nameWidth := widths[0] - measureOverflow(); nameWidth < measureWidth(header[0]) {
		writeRow = func(cells []doc.Text) { s.writeStackedRow(header, inlineColumns, cells, margin) }
	} else {
		widths[0] = 0
		for _, cells := range lines {
			if w := measureWidth(cells[0]); w <= nameWidth {
				widths[0] = max(widths[0], w)
			}
		}
		writeRow(header)
	}
	for _, cells := range lines[1:] {
		writeRow(cells)
		for _, i := range stackedColumns {
			s.writeWrapped(cells[i].WithTone(doc.Muted), margin+indent, margin+indent)
		}
	}
}

func (s *terminalWriter) writeAlignedRow(columns []doc.Column, columnIndexes, widths []int, cells []doc.Text, margin string) {
	line := []byte(margin)
	for _, i := range columnIndexes {
		cell := cells[i]
		if i == 0 && measureWidth(cell) > widths[0] {
			s.writeWrapped(cell, margin, margin+indent)
			cell = nil
		}
		before, after := s.colorizeText(cell), strings.Repeat(" ", widths[i]-measureWidth(cell))
		if columns[i].IsNumeric() {
			before, after = after, before
		}
		line = append(append(append(line, before...), after...), columnGap...)
	}
	if trimmed := strings.TrimRight(string(line), " "); trimmed != "" {
		s.lines = append(s.lines, trimmed)
	}
}

// writeStackedRow writes the cells of a row below its name, each after its column heading.
func (s *terminalWriter) writeStackedRow(header []doc.Text, columnIndexes []int, cells []doc.Text, margin string) {
	s.writeWrapped(cells[0], margin, margin+indent)
	var items []doc.Text
	for _, i := range columnIndexes[1:] {
		if len(cells[i]) > 0 {
			items = append(items, doc.Join(" ", header[i], cells[i]))
		}
	}
	if len(items) > 0 {
		s.writeItems(items, columnGap, margin+indent, margin+indent)
	}
}
