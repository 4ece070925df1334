package render

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	doc "github.com/org/fathom-bench/report/internal/document"
)

const (
	indent    = "  "
	columnGap = "  "
	// MaxCollapsedRows is the number of rows of a collapsed section that a terminal shows.
	MaxCollapsedRows = 12
	// maxVisibleBlocks is the number of outputs or panels that a section shows by default.
	maxVisibleBlocks    = 3
	terminalOutputLines = 20
	// screenHeight is the line count above which the title is repeated at the end, because it has
	// probably scrolled out of view.
	screenHeight = 40
)

// terminalWriter collects the lines of a report for a terminal.
type terminalWriter struct {
	lines []string
	width int
	color bool
}

// FormatTerminal returns d as text wrapped to width columns, or unwrapped if width is 0. It uses
// ANSI colours if color is true.
func FormatTerminal(d doc.Document, width int, color bool) string {
	s := terminalWriter{width: width, color: color}
	if s.width <= 0 {
		s.width = math.MaxInt32
	}
	title := doc.Join(" ", doc.NewLiteral(getToneSymbol(d.Tone)), d.Title).WithTone(d.Tone)
	if d.Tone == doc.Normal {
		title = title.WithTone(doc.Strong)
	}
	s.writeWrapped(title, "", indent)
	s.writeWrapped(d.Summary, "", "")
	for _, section := range d.Sections {
		if !section.Supplementary {
			s.writeSection(section)
		}
	}
	if len(d.Footer) > 0 {
		s.writeBlankLine()
		s.writeWrapped(d.Footer, "", "")
	}
	for _, line := range listCommandLines(d) {
		s.lines = append(s.lines, indent+line)
	}
	if d.Tone != doc.Normal && len(s.lines) > screenHeight {
		s.writeBlankLine()
		s.writeWrapped(title, "", indent)
	}
	return strings.Join(s.lines, "\n") + "\n"
}

func getToneSymbol(t doc.Tone) string {
	switch t {
	case doc.Success:
		return "✓"
	case doc.Failure:
		return "✗"
	case doc.Warning:
		return "!"
	}
	return ""
}

func (s *terminalWriter) writeBlankLine() {
	if len(s.lines) > 0 {
		s.lines = append(s.lines, "")
	}
}

func (s *terminalWriter) writeSection(sec doc.Section) {
	total := sec.CountEntries()
	if sec.Collapsed {
		sec.Table.Rows = sec.Table.Rows[:min(len(sec.Table.Rows), MaxCollapsedRows)]
	}
	sec.Outputs = sec.Outputs[:min(len(sec.Outputs), maxVisibleBlocks)]
	sec.Panels = sec.Panels[:min(len(sec.Panels), maxVisibleBlocks)]
	sec.Table.OmittedRows = 0

	s.writeBlankLine()
	s.writeWrapped(sec.Title.WithTone(doc.Strong), "", indent)
	if len(sec.Title) > 0 {
		s.writeWrapped(sec.Intro, indent, indent)
	} else {
		s.writeWrapped(sec.Intro, "", indent)
	}
	if len(sec.Table.Rows) > 0 {
		s.writeTable(sec.Table, indent)
	}
	for _, bullet := range sec.Bullets {
		s.writeWrapped(bullet, indent+"- ", indent+indent)
	}
	for _, o := range sec.Outputs {
		s.writeWrapped(o.Title, indent, indent)
		for _, line := range doc.ExcerptOutput(o.Body, terminalOutputLines) {
			s.lines = append(s.lines, strings.TrimRight(indent+s.colorizeText(doc.NewLiteral("│").WithTone(doc.Muted))+" "+line, " "))
		}
	}
	for _, panel := range sec.Panels {
		s.writeWrapped(doc.Join(": ", panel.Title, panel.Intro), indent, indent+indent)
		if len(panel.Table.Rows) > 0 {
			s.writeTable(panel.Table, indent+indent)
		}
		for _, bullet := range panel.Bullets {
			s.writeWrapped(bullet, indent+indent+"- ", indent+indent+indent)
		}
	}
	if omittedCount := total - sec.CountEntries(); omittedCount > 0 {
		s.writeWrapped(doc.NewLiteralf("… and %s more; --output markdown lists them", doc.FormatInteger(omittedCount)).WithTone(doc.Muted), indent, indent)
	}
}

// writeWrapped wraps t between phrases, or at spaces if a phrase is too long. The first line
// starts with firstPrefix and the others with nextPrefix.
func (s *terminalWriter) writeWrapped(t doc.Text, firstPrefix, nextPrefix string) {
	if len(t) == 0 {
		return
	}
	if len(firstPrefix)+measureWidth(t) <= s.width {
		s.lines = append(s.lines, firstPrefix+s.colorizeText(t))
		return
	}
	var items []doc.Text
	for _, phrase := range splitPhrases(t) {
		if len(nextPrefix)+measureWidth(phrase) <= s.width {
			items = append(items, phrase)
		} else {
			items = append(items, splitWords(phrase)...)
		}
	}
	s.writeItems(items, " ", firstPrefix, nextPrefix)
}

// splitPhrases splits t after each " · " separator.
func splitPhrases(t doc.Text) []doc.Text {
	phrases := []doc.Text{nil}
	for _, span := range t {
		last := &phrases[len(phrases)-1]
		if span.Kind == doc.LiteralSpan && span.Content == " · " {
			*last = append(*last, doc.Span{Content: " ·"})
			phrases = append(phrases, nil)
		} else {
			*last = append(*last, span)
		}
	}
	return phrases
}

// writeItems writes as many items on each line as fit, and never splits an item.
func (s *terminalWriter) writeItems(items []doc.Text, separator, firstPrefix, nextPrefix string) {
	line, lineWidth := firstPrefix, len(firstPrefix)
	for i, item := range items {
		switch w := measureWidth(item); {
		case i == 0:
			line, lineWidth = line+s.colorizeText(item), lineWidth+w
		case lineWidth+len(separator)+w > s.width:
			s.lines = append(s.lines, line)
			line, lineWidth = nextPrefix+s.colorizeText(item), len(nextPrefix)+w
		default:
			line, lineWidth = line+separator+s.colorizeText(item), lineWidth+len(separator)+w
		}
	}
	s.lines = append(s.lines, line)
}

func splitWords(t doc.Text) []doc.Text {
	words := []doc.Text{nil}
	for _, span := range t {
		for i, piece := range strings.Split(span.Content, " ") {
			if i > 0 {
				words = append(words, nil)
			}
			if piece != "" {
				words[len(words)-1] = append(words[len(words)-1], doc.Span{Content: piece, Kind: span.Kind, Tone: span.Tone})
			}
		}
	}
	return words
}

// measureWidth returns the width of t in terminal columns.
func measureWidth(t doc.Text) int {
	width := 0
	for _, span := range t {
		// Spans contain only printable characters. Those below U+0300 and the symbols listed here are one
		// column wide, so they skip the slower grapheme segmentation.
		if strings.ContainsFunc(span.Content, func(r rune) bool { return r >= 0x300 && !strings.ContainsRune("›↳"+doc.SparklineLevels, r) }) {
			width += uniseg.StringWidth(span.Content)
		} else {
			width += utf8.RuneCountInString(span.Content)
		}
	}
	return width
}

func (s *terminalWriter) colorizeText(t doc.Text) string {
	if !s.color {
		return t.String()
	}
	sgrCodes := [...]string{doc.Success: "1;32", doc.Failure: "1;31", doc.Warning: "1;33", doc.Muted: "2", doc.Strong: "1"}
	var b strings.Builder
	for _, span := range t {
		if span.Tone == doc.Normal {
			b.WriteString(span.Content)
		} else {
			b.WriteString("\x1b[" + sgrCodes[span.Tone] + "m" + span.Content + "\x1b[0m")
		}
	}
	return b.String()
}
