package tools

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// appendInlineText appends the rendered text of node to dst as a single line.
func appendInlineText(dst []byte, node *html.Node) []byte {
	text := textWriter{text: dst, start: len(dst)}
	text.writeChildren(node)
	return text.text
}

// extractMainText returns the rendered text of nodes, with one line per block element and without
// navigation, headers and footers.
func extractMainText(nodes []*html.Node) []byte {
	text := textWriter{multiline: true}
	for _, node := range removeNestedNodes(nodes) {
		text.writeChildren(node)
		text.queueSeparator('\n')
	}
	return text.text
}

// A textWriter collapses white space as a browser does.
type textWriter struct {
	text             []byte
	start            int
	multiline        bool
	preformatted     bool
	pendingSeparator byte // written before the next word: 0 for none, ' ' or '\n'
}

func (w *textWriter) writeChildren(parent *html.Node) {
	outer := w.preformatted
	w.preformatted = outer || w.multiline && parent.DataAtom == atom.Pre
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		switch {
		case node.Type == html.TextNode:
			w.writeText(node.Data)
		case node.Type == html.ElementNode && !isNonRendered(node.DataAtom) && (!w.multiline || !isBoilerplate(node)):
			separator := getSeparator(node.DataAtom)
			w.queueSeparator(separator)
			w.writeChildren(node)
			w.queueSeparator(separator)
		}
	}
	w.preformatted = outer
}

func (w *textWriter) queueSeparator(separator byte) {
	if separator != 0 && !w.multiline {
		w.pendingSeparator = ' '
	} else if separator != 0 && w.pendingSeparator != '\n' {
		w.pendingSeparator = separator
	}
}

func (w *textWriter) writeText(text string) {
	for i := range len(text) {
		char := text[i]
		if char <= ' ' && !w.preformatted {
			w.queueSeparator(' ')
			continue
		}
		if w.pendingSeparator != 0 && len(w.text) > w.start && w.text[len(w.text)-1] != '\n' {
			w.text = append(w.text, w.pendingSeparator)
		}
		w.text, w.pendingSeparator = append(w.text, char), 0
	}
}

// stripTags returns the text of an HTML fragment. It may stop once it has minBytes of text.
func stripTags(fragment []byte, minBytes int) []byte {
	var text textWriter
	tokens, nonRendered := html.NewTokenizer(bytes.NewReader(fragment)), false
	for len(text.text) < minBytes {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return text.text
		case html.TextToken:
			if !nonRendered {
				text.writeText(string(tokens.Text()))
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, _ := tokens.TagName()
			element := atom.Lookup(name)
			nonRendered = kind == html.StartTagToken && isNonRendered(element)
			text.queueSeparator(getSeparator(element))
		}
	}
	return text.text
}

func isNonRendered(element atom.Atom) bool {
	switch element {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

// isBoilerplate reports whether element is the head, navigation, or a page-level header or footer.
// A header or footer inside an article, main or section element is content.
func isBoilerplate(element *html.Node) bool {
	switch element.DataAtom {
	case atom.Head, atom.Nav:
		return true
	case atom.Header, atom.Footer:
		for ancestor := range element.Ancestors() {
			if ancestor.DataAtom == atom.Article || ancestor.DataAtom == atom.Main || ancestor.DataAtom == atom.Section {
				return false
			}
		}
		return true
	}
	return false
}

func getSeparator(element atom.Atom) byte {
	switch element {
	case atom.Td, atom.Th, atom.Button, atom.Option:
		return ' '
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Br, atom.Caption, atom.Dd,
		atom.Details, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer,
		atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Legend,
		atom.Li, atom.Main, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table,
		atom.Title, atom.Tr, atom.Ul:
		return '\n'
	}
	return 0
}
