package tools

import (
	"bytes"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxSelectorBytes = 1024

// A page is a parsed HTML document.
type page struct {
	root *html.Node
	base *url.URL // base URL for relative links; nil for a file
}

func parsePage(doc document) (page, error) {
	text := doc.decodeHTML()
	// With scripting disabled, the content of <noscript> is parsed as elements.
	root, err := html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return page{}, doc.newMalformedError(err)
	}
	parsed := page{root: root, base: doc.url}
	if doc.url != nil {
		if href, ok := getAttribute(parsed.findFirstElement(atom.Base), "href"); ok {
			if base, err := doc.url.Parse(href); err == nil {
				parsed.base = base
			}
		}
	}
	return parsed, nil
}

// findFirstElement returns the first HTML element whose tag is kind, or nil.
func (p page) findFirstElement(kind atom.Atom) *html.Node {
	for node := range p.root.Descendants() {
		if node.DataAtom == kind && node.Namespace == "" {
			return node
		}
	}
	return nil
}

func (p page) extractTitle() string {
	if title := p.findFirstElement(atom.Title); title != nil {
		return string(appendInlineText(nil, title))
	}
	return ""
}

// resolveAnchor returns the href of anchor resolved against p.base, and whether the attribute
// exists.
func (p page) resolveAnchor(anchor *html.Node) (string, bool) {
	href, ok := getAttribute(anchor, "href")
	return resolveURL(p.base, strings.TrimSpace(href)), ok
}

func getAttribute(element *html.Node, name string) (string, bool) {
	if element != nil {
		for _, attr := range element.Attr {
			if strings.EqualFold(attr.Key, name) || attr.Namespace != "" && attr.Namespace+":"+attr.Key == name {
				return attr.Val, true
			}
		}
	}
	return "", false
}

// findElements returns the elements whose tag is kind among nodes and their descendants, without
// duplicates. nodes must be in document order.
func findElements(nodes []*html.Node, kind atom.Atom) []*html.Node {
	var found []*html.Node
	for _, node := range removeNestedNodes(nodes) {
		if node.DataAtom == kind {
			found = append(found, node)
		}
		for inner := range node.Descendants() {
			if inner.DataAtom == kind {
				found = append(found, inner)
			}
		}
	}
	return found
}

// removeNestedNodes returns nodes without those that are descendants of an earlier element of
// nodes.
func removeNestedNodes(nodes []*html.Node) []*html.Node {
	var roots []*html.Node
	for _, node := range nodes {
		ancestor := node
		for len(roots) > 0 && ancestor != nil && ancestor != roots[len(roots)-1] {
			ancestor = ancestor.Parent
		}
		if len(roots) == 0 || ancestor == nil {
			roots = append(roots, node)
		}
	}
	return roots
}
