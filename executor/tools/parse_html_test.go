package tools_test

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func TestParseHTMLReturnsItemsForEachMode(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"p": `<title>T</title><script>var a</script>
		<ul><li><a href=" /a?x=1&amp;y ">A <b>b</b>old</a><style>b{}</style><li id=two><a name=n>none</a>
			<ul><li><a href=b>"B"</a></ul></ul>
		<table><tr><th>k<th>v<tr><td>1<td><table><tr><td>in<td>ner</table></table>`})
	for _, c := range []struct {
		arguments args
		items     string
	}{
		{args{}, `["A bold none \"B\" k v 1 in ner"]`},
		{args{"selector": "title, script"}, `["T", "var a"]`},
		{args{"selector": "b", "mode": "html"}, `["<b>b</b>"]`},
		{args{"selector": "li", "mode": "attr", "attribute": "ID"}, `["two"]`},
		{args{"selector": "li", "mode": "links"}, `[{"text": "A bold", "href": "/a?x=1&y"}, {"text": "\"B\"", "href": "b"}]`},
		{args{"selector": "#two a", "mode": "links"}, `[{"text": "\"B\"", "href": "b"}]`},
		{args{"selector": "table", "mode": "tables"}, `[{"rows": [["k", "v"], ["1", "in ner"]]}, {"rows": [["in", "ner"]]}]`},
		{args{"selector": "ul", "mode": "tables"}, `[]`},
	} {
		c.arguments["source"] = "p"
		w.expectJSON("parse_html", c.arguments, `{"truncated": false, "items": `+c.items+`}`)
	}
}

func TestParseHTMLDecodesText(t *testing.T) {
	pages := files{
		"declared":         "<meta charset=iso-8859-15><p>caf\xe9 \xa4",
		"undeclared":       "<p>caf\xe9 \x80",
		"late utf-8":       "<meta charset=utf-8>" + strings.Repeat(" ", 2000) + "<p>café €",
		"undeclared utf-8": "<p>café € ",
		"bom":              "\ufeff<p>café &euro;",
	}
	w := newWorkspace(t, tools.Options{}, pages)
	for name := range pages {
		w.expectJSON("parse_html", args{"source": name}, `{"items": ["café €"]}`)
	}
}

func TestParseHTMLReportsTruncation(t *testing.T) {
	content := files{"p": strings.Repeat("<p>"+strings.Repeat("é", 60), 600)}
	w := newWorkspace(t, tools.Options{}, content)
	w.expectJSON("parse_html", args{"source": "p", "selector": "p"}, `{"count": 100, "total": 600, "truncated": true}`)
	w.expectJSON("parse_html", args{"source": "p"}, `{"count": 1, "total": 1, "truncated": true, "item_shortened": true}`)
	for _, selector := range []string{"p", "body"} {
		result := w.callTool("parse_html", args{"source": "p", "selector": selector, "limit": 600})
		if len(result) > 50_000 || len(result) < 49_000 || !decodeJSON[struct{ Truncated bool }](t, result).Truncated {
			t.Errorf("%s: %d bytes ending in %s", selector, len(result), result[len(result)-60:])
		}
	}
	newWorkspace(t, tools.Options{Limits: tools.Uncut()}, content).
		expectJSON("parse_html", args{"source": "p", "selector": "p", "limit": 600}, `{"count": 600, "truncated": false}`)
}

func TestParseHTMLRejectsInvalidInput(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"p": "<p>", "deep": strings.Repeat("<div>", 100_000)})
	w.expectError("parse_html", args{"source": "p", "selector": "li"}, tools.NoMatch, `"li"`)
	w.expectError("parse_html", args{"source": "p", "selector": "p["}, executor.InvalidArguments, "selector")
	w.expectError("parse_html", args{"source": "p", "mode": "text"}, executor.InvalidArguments, "texts, html")
	w.expectError("parse_html", args{"source": "p", "mode": "attr"}, executor.InvalidArguments, "needs an attribute")
	w.expectError("parse_html", args{"source": "deep"}, tools.Malformed, "512")
}
