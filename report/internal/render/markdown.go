package render

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	// maxVisibleEntries is the number of entries that a section shows before the rest are collapsed.
	maxVisibleEntries = 20
	// guaranteedEntries is the number of entries that every open section receives before any section
	// receives more.
	guaranteedEntries = 5
	// maxOutputLines limits each process output in Markdown and HTML.
	maxOutputLines = 80
)

// FormatMarkdown returns d as Markdown of at most maxBytes, or of any size if maxBytes is 0. If
// entries are omitted, the text refers the reader to fullReportLocation. It returns an error if
// the title, summary and footer alone exceed maxBytes.
func FormatMarkdown(d doc.Document, maxBytes int, fullReportLocation string) (string, error) {
	fullReport := doc.NewProse(fullReportLocation)
	header := formatParagraph(doc.Join(" ", doc.NewLiteral(getToneEmoji(d.Tone)), d.Title), "## ") + formatParagraph(d.Summary, "")
	footer := formatParagraph(d.Footer, "")
	if len(d.Commands) > 0 {
		footer += formatCodeBlock("sh", listCommandLines(d)) + "\n"
	}
	parts := make([]markdownSection, len(d.Sections))
	for i, s := range d.Sections {
		parts[i] = newMarkdownSection(s, fullReport)
	}

	var body string
	if availableBytes := maxBytes - len(header) - len(footer); maxBytes <= 0 {
		body = joinSections(parts)
	} else if body = renderWithinLimit(parts, availableBytes, fullReport); len(body) > availableBytes {
		return "", fmt.Errorf("a limit of %d bytes is too small for the report, which needs at least %d", maxBytes, len(header)+len(body)+len(footer))
	}
	return strings.TrimSuffix(header+body+footer, "\n"), nil
}

func listCommandLines(d doc.Document) []string {
	var lines []string
	for _, command := range d.Commands {
		for line := range strings.Lines(command) {
			lines = append(lines, doc.EscapeControls(strings.TrimRight(line, "\r\n")))
		}
	}
	return lines
}

func getToneEmoji(t doc.Tone) string {
	switch t {
	case doc.Success:
		return "✅"
	case doc.Failure:
		return "❌"
	case doc.Warning:
		return "⚠️"
	}
	return ""
}

// renderWithinLimit renders as many entries of parts as fit in availableBytes, in order of
// TruncationRank.
func renderWithinLimit(parts []markdownSection, availableBytes int, fullReport doc.Text) string {
	if all := joinSections(parts); len(all) <= availableBytes {
		return all
	}
	byRank, entryCount := make([]*markdownSection, len(parts)), 0
	for i := range parts {
		byRank[i], parts[i].shownCount = &parts[i], 0
		entryCount += parts[i].CountEntries()
	}
	if availableBytes -= len(joinSections(parts)); availableBytes < 0 {
		return formatOmissionNotice(entryCount, "row", fullReport)
	}
	slices.SortStableFunc(byRank, func(a, b *markdownSection) int { return cmp.Compare(a.TruncationRank, b.TruncationRank) })

	// Reserve entries for every open section first, so that thousands of regressions do not displace a
	// failure.
	for _, p := range byRank {
		if !p.Collapsed {
			availableBytes = p.showEntries(min(guaranteedEntries, len(p.items)), availableBytes)
		}
	}
	for _, p := range byRank {
		// Once a section is truncated, do not spend the remaining bytes on less important rows.
		if availableBytes = p.showEntries(len(p.items), availableBytes); p.shownCount < len(p.items) && !p.hasBlockEntries() {
			break
		}
	}
	return joinSections(parts)
}

// markdownSection is a section with every entry rendered. Only the first shownCount entries are
// output.
type markdownSection struct {
	doc.Section
	header     string
	items      []string
	shownCount int
	fullReport doc.Text
}

func newMarkdownSection(s doc.Section, fullReport doc.Text) markdownSection {
	p := markdownSection{Section: s, fullReport: fullReport}
	if len(s.Table.Rows) > 0 {
		p.header, p.items = formatMarkdownTable(s.Table)
	}
	for _, bullet := range s.Bullets {
		p.items = append(p.items, "- "+formatSpans(bullet, false)+"\n")
	}
	for _, o := range s.Outputs {
		p.items = append(p.items, formatDetails(o.Title, formatCodeBlock("text", doc.ExcerptOutput(o.Body, maxOutputLines))+"\n"))
	}
	for _, panel := range s.Panels {
		var item strings.Builder
		item.WriteString(formatParagraph(doc.Join(": ", panel.Title, panel.Intro), ""))
		if len(panel.Table.Rows) > 0 {
			header, rows := formatMarkdownTable(panel.Table)
			item.WriteString(header + strings.Join(rows, "") + "\n")
		}
		for _, bullet := range panel.Bullets {
			item.WriteString("- " + formatSpans(bullet, false) + "\n")
		}
		if len(panel.Bullets) > 0 {
			item.WriteString("\n")
		}
		p.items = append(p.items, item.String())
	}
	p.shownCount = len(p.items)
	return p
}

// hasBlockEntries reports whether the entries are multi-line blocks. If such a block does not fit,
// rows of other sections still may.
func (p *markdownSection) hasBlockEntries() bool { return len(p.Outputs)+len(p.Panels) > 0 }

// showEntries raises shownCount towards limit as far as availableBytes allows, and returns the
// bytes that remain.
func (p *markdownSection) showEntries(limit, availableBytes int) int {
	availableBytes += len(p.renderEntries(p.shownCount))
	isTooLarge := func(n int) bool { return len(p.renderEntries(n)) > availableBytes }
	if isTooLarge(limit) {
		limit = p.shownCount + sort.Search(limit-p.shownCount, func(i int) bool { return isTooLarge(p.shownCount + i + 1) })
	}
	p.shownCount = limit
	return availableBytes - len(p.renderEntries(p.shownCount))
}

// renderEntries returns the section with its first n entries.
func (p *markdownSection) renderEntries(n int) string {
	joinItems := func(items []string) string {
		if len(items) == 0 || p.hasBlockEntries() {
			return strings.Join(items, "")
		}
		return p.header + strings.Join(items, "") + "\n"
	}
	openCount := n
	if len(p.Panels) > 0 {
		openCount = min(n, maxVisibleBlocks)
	} else if !p.Collapsed && !p.Expanded && n > maxVisibleEntries+guaranteedEntries {
		openCount = maxVisibleEntries
	}
	body := formatParagraph(p.Intro, "") + joinItems(p.items[:openCount])
	if openCount < n {
		body += formatDetails(doc.NewLiteral(doc.FormatInteger(n-openCount)+" more"), joinItems(p.items[openCount:n]))
	}
	if n < p.CountEntries() {
		body += formatOmissionNotice(p.CountEntries()-n, p.getEntryNoun(), p.fullReport)
	}
	if p.Collapsed {
		return formatDetails(p.Title, body)
	}
	return formatParagraph(p.Title, "### ") + body
}

func (p *markdownSection) getEntryNoun() string {
	switch {
	case len(p.Outputs) > 0:
		return "output"
	case len(p.Panels) > 0:
		return "explanation"
	case len(p.Bullets) > 0:
		return "line"
	}
	return "row"
}

func joinSections(parts []markdownSection) string {
	var b strings.Builder
	for i := range parts {
		b.WriteString(parts[i].renderEntries(parts[i].shownCount))
	}
	return b.String()
}

func formatOmissionNotice(n int, noun string, fullReport doc.Text) string {
	return "_" + formatSpans(doc.Join("; see ", doc.NewLiteral(doc.FormatCount(n, noun)+" left out to fit the size limit"), fullReport), false) + "._\n\n"
}

func formatParagraph(t doc.Text, prefix string) string {
	if len(t) == 0 {
		return ""
	}
	return prefix + formatSpans(t, false) + "\n\n"
}

func formatDetails(summary doc.Text, body string) string {
	return "<details>\n<summary>" + formatSummary(summary) + "</summary>\n\n" + body + "</details>\n\n"
}

// formatMarkdownCell escapes the pipes in t, which end a cell even inside a code span.
func formatMarkdownCell(t doc.Text) string {
	return strings.ReplaceAll(formatSpans(t, true), "|", `\|`)
}

// formatMarkdownTable returns the header of t and the lines of each row.
func formatMarkdownTable(t doc.Table) (header string, rows []string) {
	used := t.FindUsedColumns()
	titles, delimiterRow := "|", "|"
	for _, i := range used {
		titles += " " + formatMarkdownCell(t.Columns[i].Heading()) + " |"
		if t.Columns[i].IsNumeric() {
			delimiterRow += "--:|"
		} else {
			delimiterRow += ":--|"
		}
	}
	for _, r := range t.Rows {
		var b strings.Builder
		for _, cells := range r.Lines() {
			b.WriteString("|")
			for _, i := range used {
				cell := formatMarkdownCell(cells[i])
				if t.Columns[i].IsNumeric() {
					cell = strings.ReplaceAll(cell, " ", "\u00a0")
				}
				b.WriteString(" " + cell + " |")
			}
			b.WriteString("\n")
		}
		rows = append(rows, b.String())
	}
	return titles + "\n" + delimiterRow + "\n", rows
}
