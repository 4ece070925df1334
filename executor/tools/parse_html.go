package tools

import (
	"bytes"
	"context"
	"slices"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

type parseHTMLArgs struct {
	Source    string `json:"source" jsonschema:"File or http(s) URL."`
	Selector  string `json:"selector,omitempty" jsonschema:"CSS selector."`
	Mode      string `json:"mode,omitempty" jsonschema:"What to return of the matches: texts, html, attr, links or tables."`
	Attribute string `json:"attribute,omitempty" jsonschema:"The attribute that mode attr returns."`
	Limit     int    `json:"limit,omitempty" jsonschema:"Maximum number of items to return."`
}

func (s *Set) newParseHTMLTool() executor.Tool {
	return executor.NewTool(executor.Spec[parseHTMLArgs]{
		Name:        "parse_html",
		Description: "Select elements of an HTML page by CSS selector and return their text, markup, an attribute, their links or their tables, as JSON.",
		Defaults:    parseHTMLArgs{Selector: "body", Mode: "texts", Limit: 100},
		Access:      func(args parseHTMLArgs) executor.Access { return s.declareSourceRead(args.Source) },
		Run:         s.runParseHTML,
	})
}

func (s *Set) runParseHTML(ctx context.Context, args parseHTMLArgs) (string, error) {
	if err := checkMinimum("limit", args.Limit, 1); err != nil {
		return "", err
	}
	if !slices.Contains([]string{"texts", "html", "attr", "links", "tables"}, args.Mode) {
		return "", newArgumentError("mode %q is not one of texts, html, attr, links and tables", args.Mode)
	}
	if args.Mode == "attr" && args.Attribute == "" {
		return "", newArgumentError("mode attr needs an attribute, such as href")
	}
	selector, err := parseSelector(args.Selector)
	if err != nil {
		return "", err
	}
	buffer := s.acquireBuffer()
	defer s.releaseBuffer(buffer)
	doc, err := s.loadDocument(ctx, args.Source, buffer)
	if err != nil {
		return "", err
	}
	parsed, err := parsePage(doc)
	if err != nil {
		return "", err
	}
	matches, err := parsed.selectElements(ctx, selector)
	if err != nil {
		return "", err
	}
	if len(matches) == 0 {
		return "", executor.Errorf(NoMatch, "selector %q matches nothing in %s", args.Selector, args.Source)
	}
	return s.buildJSONResult(func(result *jsonout.Object) error {
		result.AddString("source", args.Source)
		result.AddString("mode", args.Mode)
		items := result.BeginList("items", min(args.Limit, s.limits.HTMLItems), s.limits.OutputBytes)
		writer := itemWriter{args: args, page: parsed, result: result}
		for _, node := range writer.selectItemElements(matches) {
			if !items.BeginItem() {
				continue
			}
			if err := writer.writeItem(node); err != nil {
				return doc.newMalformedError(err)
			}
			items.EndItem()
		}
		items.EndListWithCounts("count", "total")
		return nil
	})
}

// An itemWriter encodes elements as the result items of args.Mode.
type itemWriter struct {
	args    parseHTMLArgs
	page    page
	result  *jsonout.Object
	scratch []byte
}

// selectItemElements returns the elements, derived from matches, that each produce one item.
func (w *itemWriter) selectItemElements(matches []*html.Node) []*html.Node {
	switch w.args.Mode {
	case "attr":
		return filterByAttribute(matches, w.args.Attribute)
	case "links":
		return filterByAttribute(findElements(matches, atom.A), "href")
	case "tables":
		return findElements(matches, atom.Table)
	}
	return matches
}

func filterByAttribute(elements []*html.Node, name string) []*html.Node {
	return slices.DeleteFunc(elements, func(element *html.Node) bool {
		_, ok := getAttribute(element, name)
		return !ok
	})
}

func (w *itemWriter) writeItem(element *html.Node) error {
	switch w.args.Mode {
	case "texts":
		w.result.WriteQuoted(w.extractText(element))
	case "html":
		var markup bytes.Buffer
		if err := html.Render(&markup, element); err != nil {
			return err
		}
		w.result.WriteQuoted(markup.Bytes())
	case "attr":
		value, _ := getAttribute(element, w.args.Attribute)
		w.result.WriteQuoted([]byte(value))
	case "links":
		href, _ := w.page.resolveAnchor(element)
		w.result.BeginObject()
		w.result.AddBytes("text", w.extractText(element))
		w.result.AddString("href", href)
		w.result.EndObject()
	case "tables":
		w.result.BeginObject()
		w.result.WriteKey("rows")
		w.appendArray(listTableRows(element), func(row *html.Node) {
			w.appendArray(listChildren(row, atom.Td, atom.Th), func(cell *html.Node) { w.result.WriteQuoted(w.extractText(cell)) })
		})
		w.result.EndObject()
	}
	return nil
}

func (w *itemWriter) extractText(element *html.Node) []byte {
	w.scratch = appendInlineText(w.scratch[:0], element)
	return w.scratch
}

func (w *itemWriter) appendArray(elements []*html.Node, appendOne func(*html.Node)) {
	w.result.WriteRaw("[")
	for i, element := range elements {
		if i > 0 {
			w.result.WriteRaw(",")
		}
		appendOne(element)
	}
	w.result.WriteRaw("]")
}

// listTableRows returns the rows of table, excluding those of nested tables.
func listTableRows(table *html.Node) []*html.Node {
	var rows []*html.Node
	for _, section := range listChildren(table, atom.Thead, atom.Tbody, atom.Tfoot) {
		rows = append(rows, listChildren(section, atom.Tr)...)
	}
	return rows
}

func listChildren(parent *html.Node, kinds ...atom.Atom) []*html.Node {
	var children []*html.Node
	for child := range parent.ChildNodes() {
		if slices.Contains(kinds, child.DataAtom) {
			children = append(children, child)
		}
	}
	return children
}
