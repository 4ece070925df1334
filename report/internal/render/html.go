// Package render writes a document as terminal text, Markdown or HTML, and a
// table as CSV. Each format escapes untrusted spans by its own rules.
//
// HTML comes from the templates in page.tmpl and figures.tmpl. The exception is
// markup that is repeated for each table row; see markupWriter.
package render

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	doc "github.com/org/fathom-bench/report/internal/document"
)

var (
	//go:embed page.tmpl
	pageTemplate string
	//go:embed figures.tmpl
	figureTemplates string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// pageView is the data of page.tmpl.
type pageView struct {
	doc.Document
	Style  template.CSS
	Script template.JS
}

// WriteHTML writes d to w as a self-contained page. All charts are static SVG,
// so the page is readable without its script, which only filters, sorts and zooms.
func WriteHTML(w io.Writer, d doc.Document) error {
	markup := &markupWriter{templates: template.New("page")}
	markup.templates.Funcs(template.FuncMap{
		"formatText":          formatHTML,
		"formatCount":         doc.FormatCount,
		"formatInteger":       doc.FormatInteger,
		"formatCommands":      func() string { return strings.Join(listCommandLines(d), "\n") },
		"formatOutput":        func(o doc.Output) string { return strings.Join(doc.ExcerptOutput(o.Body, maxOutputLines), "\n") },
		"getToneClass":        getToneClass,
		"getToneSymbol":       getToneSymbol,
		"getColumnClass":      getColumnClass,
		"hashStyle":           func() string { return hashSource(pageStyle) },
		"hashScript":          func() string { return hashSource(pageScript) },
		"hasPanelBody":        hasPanelBody,
		"findFirstExpandable": func(panels []doc.Panel) int { return slices.IndexFunc(panels, hasPanelBody) },
		"newTableView":        newTableView,
		"renderRow":           markup.renderRow,
		"renderFigure":        markup.renderFigure,
	})
	if _, err := markup.templates.Parse(pageTemplate + figureTemplates); err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	if err := markup.templates.Execute(buffered, pageView{d, template.CSS(pageStyle), template.JS(pageScript)}); err != nil {
		return err
	}
	return buffered.Flush()
}

// hashSource returns the Content Security Policy hash of source. Browsers convert
// CRLF to LF before hashing, and a Windows checkout embeds the files with CRLF.
func hashSource(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func hasPanelBody(p doc.Panel) bool { return len(p.Table.Rows)+len(p.Bullets) > 0 || p.Figure != nil }

// getToneClass returns the class that page.css defines for tone.
func getToneClass(tone doc.Tone) string {
	return [...]string{doc.Normal: "normal", doc.Success: "good", doc.Failure: "bad", doc.Warning: "doubtful", doc.Muted: "faint", doc.Strong: "strong"}[tone]
}
