package render

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	doc "github.com/org/fathom-bench/report/internal/document"
)

// newDocument returns a document with name in its title, a table cell, a bullet and an output.
func newDocument(name string) doc.Document {
	table := doc.Table{Columns: []doc.Column{{Title: "Name"}, {Title: "Unused"}, {Title: "Value", Kind: doc.NumberColumn}}}
	table.AddRow(doc.NewCode(name), nil, doc.NewLiteral("12"))
	return doc.Document{Title: doc.NewCode(name), Sections: []doc.Section{
		{Title: doc.NewLiteral("Table"), Table: table},
		{Title: doc.NewLiteral("List"), Bullets: []doc.Text{doc.NewProse(name)}, Supplementary: true},
		{Outputs: []doc.Output{{Title: doc.NewLiteral("Output"), Body: name}}},
	}}
}

func renderHTML(t *testing.T, d doc.Document) string {
	t.Helper()
	var page strings.Builder
	if err := WriteHTML(&page, d); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestFormatTerminalAlignsColumnsAndOmitsSupplementarySections(t *testing.T) {
	const expected = "parse\n\nTable\n  Name   Value\n  parse     12\n\n  Output\n  │ parse\n"
	if diff := cmp.Diff(expected, FormatTerminal(newDocument("parse"), 80, false)); diff != "" {
		t.Error(diff)
	}
}

func TestFormatMarkdownPutsUntrustedTextInCodeSpans(t *testing.T) {
	actual, err := FormatMarkdown(newDocument("@a|b"), 0, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"## `@a|b`\n", "| Name | Value |\n|:--|--:|\n| `@a\\|b` | 12 |\n", "- `@a|b`\n"} {
		if !strings.Contains(actual, expected) {
			t.Errorf("%q is missing from:\n%s", expected, actual)
		}
	}
}

func TestWriteCSVEscapesFormulasAndKeepsUnusedColumns(t *testing.T) {
	var actual strings.Builder
	if err := WriteCSV(&actual, newDocument("=1;+2").Sections[0].Table); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff("Name,Unused,Value\n'=1;'+2,,12\n", actual.String()); diff != "" {
		t.Error(diff)
	}
}

func TestWriteHTMLEscapesUntrustedText(t *testing.T) {
	page := renderHTML(t, newDocument(`"><img>`))
	// The name is in the title element, the heading, the cell, the bullet and the output.
	if count := strings.Count(page, "&#34;&gt;&lt;img&gt;"); count != 5 || strings.Contains(page, "<img>") {
		t.Errorf("got %d escaped names, expected 5 and no img element:\n%s", count, page)
	}
}

func TestContentSecurityPolicyHashesMatchEmbeddedSources(t *testing.T) {
	page := strings.ReplaceAll(renderHTML(t, doc.Document{}), "\r\n", "\n")
	policy := html.UnescapeString(regexp.MustCompile(`Content-Security-Policy" content="([^"]*)"`).FindStringSubmatch(page)[1])
	for _, element := range []string{"style", "script"} {
		source := regexp.MustCompile(`(?s)<` + element + `>(.+?)</` + element + `>`).FindStringSubmatch(page)[1]
		sum := sha256.Sum256([]byte(source))
		if expected := element + "-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"; !strings.Contains(policy, expected) {
			t.Errorf("policy %q lacks %q", policy, expected)
		}
	}
}

func TestWriteHTMLReturnsWriteError(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := WriteHTML(writer, newDocument("parse")); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, expected %v", err, io.ErrClosedPipe)
	}
}
