package render

import (
	"encoding/csv"
	"io"
	"strings"

	doc "github.com/org/fathom-bench/report/internal/document"
)

// WriteCSV writes t to w. It includes unused columns, so that the header is constant.
func WriteCSV(w io.Writer, t doc.Table) error {
	records := [][]string{make([]string, len(t.Columns))}
	for i, c := range t.Columns {
		records[0][i] = c.Title
	}
	for _, r := range t.Rows {
		for _, cells := range r.Lines() {
			record := make([]string, len(cells))
			for i, cell := range cells {
				record[i] = cell.String()
				if len(cell) > 0 && cell[0].Kind != doc.LiteralSpan {
					record[i] = escapeFormula(record[i])
				}
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// escapeFormula inserts an apostrophe wherever a spreadsheet would start a formula in field: at
// the start, and after a semicolon, which is the cell separator in many locales.
func escapeFormula(field string) string {
	parts := strings.Split(field, ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
