// Package document is the format-independent model of a report: text that records
// which parts are untrusted, tables, sections and chart data. It also formats the
// values, such as quantities and percentages, that both tables and charts show.
package document

import "slices"

// Document is a human-readable report, independent of its output format. A size limit never
// removes Title, Summary, Footer or Commands.
type Document struct {
	Title    Text
	Tone     Tone
	Summary  Text
	Sections []Section
	// Footer is the sentence that introduces Commands, which end the document.
	Footer   Text
	Commands []string
}

// Section holds an introduction and one of Table, Bullets, Outputs and Panels, with the most
// important entry first. Any field may be empty.
type Section struct {
	Title   Text
	Intro   Text
	Table   Table
	Bullets []Text
	Outputs []Output
	Panels  []Panel
	Figure  Figure
	// Collapsed sections are closed in Markdown and truncated in a terminal.
	Collapsed bool
	// Expanded sections show every entry in Markdown, without collapsing the later ones.
	Expanded bool
	// Supplementary sections are omitted in a terminal and closed in HTML.
	Supplementary bool
	// TruncationRank orders sections under a size limit: the highest rank is truncated first.
	TruncationRank int
}

// CountEntries returns the number of rows, bullets, outputs and panels, including omitted rows.
func (s Section) CountEntries() int {
	return len(s.Table.Rows) + s.Table.OmittedRows + len(s.Bullets) + len(s.Outputs) + len(s.Panels)
}

// AddSection appends s if it has an entry or a figure.
func (d *Document) AddSection(s Section) {
	if s.CountEntries() > 0 || s.Figure != nil {
		d.Sections = append(d.Sections, s)
	}
}

// AddParagraph appends t as a section without a title, unless t is empty.
func (d *Document) AddParagraph(t Text) {
	if len(t) > 0 {
		d.Sections = append(d.Sections, Section{Intro: t})
	}
}

// Output is the text that a failing process printed.
type Output struct {
	Title Text
	Body  string
}

// Panel is a sentence with an optional table, list and figure. A size limit keeps or removes it as
// a unit.
type Panel struct {
	Title, Intro Text
	Table        Table
	Bullets      []Text
	Figure       Figure
}

// Table has one cell for each column in every row. The first column names the row.
type Table struct {
	Columns []Column
	Rows    []Row
	// OmittedRows counts further rows that were not built because the format would not show them.
	OmittedRows int
	// MinorRows counts the trailing rows that HTML hides until the reader expands the table.
	MinorRows int
	// Axis is the heading of the column that holds each Row.Figure.
	Axis Figure
}

// Column describes one column of a Table.
type Column struct {
	Title string
	Kind  ColumnKind
}

// Heading returns Title as Text, marked as untrusted if Kind is NamedNumberColumn.
func (c Column) Heading() Text {
	if c.Kind == NamedNumberColumn {
		return NewCode(c.Title)
	}
	return NewLiteral(c.Title)
}

// IsNumeric reports whether the column is right-aligned and never wrapped.
func (c Column) IsNumeric() bool { return c.Kind == NumberColumn || c.Kind == NamedNumberColumn }

// IsRemark reports whether a narrow terminal may move the column's cells below their rows.
func (c Column) IsRemark() bool { return c.Kind == RemarkColumn || c.Kind == SparklineColumn }

// ColumnKind determines how a column is aligned and wrapped.
type ColumnKind int

// The column kinds.
const (
	TextColumn        ColumnKind = iota // left-aligned
	NumberColumn                        // right-aligned and never wrapped
	NamedNumberColumn                   // a NumberColumn whose title is untrusted
	RemarkColumn                        // moved below its row when a terminal is too narrow
	SparklineColumn                     // a RemarkColumn that HTML replaces with Row.Figure
)

// Row is one entry of a Table.
type Row struct {
	Cells []Text
	// Continuations holds further lines of the same entry. A size limit keeps or removes them with
	// Cells.
	Continuations [][]Text

	// Group is the category by which HTML filters rows. Only HTML uses this field and those below it.
	Group Text
	// Figure is drawn after the last cell.
	Figure Figure
	// Details are drawn below the row while it is expanded. Expanded is the initial state.
	Details  []Figure
	Expanded bool
}

// AddRow appends a row with cells.
func (t *Table) AddRow(cells ...Text) { t.Rows = append(t.Rows, Row{Cells: cells}) }

// AddContinuation appends a line with cells to the last row.
func (t *Table) AddContinuation(cells ...Text) {
	t.LastRow().Continuations = append(t.LastRow().Continuations, cells)
}

// LastRow returns the row that was added last. The table must not be empty.
func (t *Table) LastRow() *Row { return &t.Rows[len(t.Rows)-1] }

// Lines returns Cells followed by Continuations.
func (r Row) Lines() [][]Text { return append([][]Text{r.Cells}, r.Continuations...) }

// FindUsedColumns returns the indexes of the first column and of every column that has a non-empty
// cell.
func (t Table) FindUsedColumns() []int {
	var used []int
	for i := range t.Columns {
		hasText := func(cells []Text) bool { return len(cells[i]) > 0 }
		if i == 0 || slices.ContainsFunc(t.Rows, func(r Row) bool { return hasText(r.Cells) || slices.ContainsFunc(r.Continuations, hasText) }) {
			used = append(used, i)
		}
	}
	return used
}
