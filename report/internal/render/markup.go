package render

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"strings"

	doc "github.com/org/fathom-bench/report/internal/document"
)

// A markupWriter writes the rows of a table and the charts that each row of a
// comparison or a history has. A large report has hundreds of thousands of values
// there, and html/template's cost for each value makes the whole report up to 2.5 times slower.
// All other markup belongs in a template.
type markupWriter struct {
	buffer    bytes.Buffer
	templates *template.Template
	// err is the first error from executing a template.
	err error
}

// writeMarkup writes the trusted markup in format, and escapes each string and Text in
// args. A string is safe in element content and in a quoted attribute value, but
// not in a URL, a style or a script.
func (w *markupWriter) writeMarkup(format string, args ...any) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case doc.Text:
			args[i] = formatHTML(arg)
		case string:
			if escaped := html.EscapeString(arg); escaped != arg {
				args[i] = escaped
			}
		}
	}
	fmt.Fprintf(&w.buffer, format, args...)
}

func (w *markupWriter) executeTemplate(name string, view any) {
	if w.err == nil {
		w.err = w.templates.ExecuteTemplate(&w.buffer, name, view)
	}
}

// takeMarkup returns the buffered markup and empties the buffer.
func (w *markupWriter) takeMarkup() (template.HTML, error) {
	defer w.buffer.Reset()
	return template.HTML(w.buffer.String()), w.err
}

func (w *markupWriter) renderRow(t *tableView, index int) (template.HTML, error) {
	w.writeRow(t, t.Rows[index], index >= t.VisibleRows)
	return w.takeMarkup()
}

func (w *markupWriter) renderFigure(f doc.Figure) (template.HTML, error) {
	w.writeFigure(f)
	return w.takeMarkup()
}

// writeFigure writes figure as SVG, or nothing if figure is nil.
func (w *markupWriter) writeFigure(figure doc.Figure) {
	switch f := figure.(type) {
	case doc.ChangeAxis:
		w.executeTemplate("axis", newChangeAxisView(f))
	case doc.SampleStripAxis:
		w.executeTemplate("axis", newSampleStripAxisView())
	case doc.SampleStrip:
		w.executeTemplate("sampleStrip", newSampleStripView(f.Result))
	case doc.SpeedupBars:
		w.executeTemplate("speedupBars", newSpeedupBarViews(f))
	case doc.FlameGraph:
		w.executeTemplate("flameGraph", newFlameGraphView(f))
	case doc.Timeline:
		w.executeTemplate("timeline", newTimelineView(f))
	case doc.IntervalPlot:
		w.writeIntervalPlot(f)
	case doc.SampleChart:
		w.writeSampleChart(f)
	case doc.TrendLine:
		w.writeTrendLine(f.Trend)
	case doc.TrendChart:
		w.writeTrendChart(f.Trend, f.Metric)
	}
}

// formatHTML returns t as escaped HTML. Code may wrap after each slash.
func formatHTML(t doc.Text) template.HTML {
	var b strings.Builder
	for _, span := range t {
		content := html.EscapeString(span.Content)
		if span.Kind == doc.CodeSpan {
			content = "<code>" + strings.ReplaceAll(content, "/", "/<wbr>") + "</code>"
		}
		if span.Tone != doc.Normal {
			content = `<span class="` + getToneClass(span.Tone) + `">` + content + "</span>"
		}
		b.WriteString(content)
	}
	return template.HTML(b.String())
}

// formatHiddenAttribute returns the hidden attribute with a leading space, or "" if isHidden is false.
func formatHiddenAttribute(isHidden bool) template.HTMLAttr {
	if isHidden {
		return " hidden"
	}
	return ""
}
