// Package feed reads the items of RSS, Atom and sitemap documents.
//
// Its XML scanner copies only text that contains markup or references. Elements must nest properly
// and the document must be complete. Unescaped ampersands and HTML named entities, both common in
// feeds, are accepted.
package feed

import (
	"bytes"
	"fmt"
)

// An Item is an entry of a feed. Its byte slices are valid until the next item is read.
type Item struct {
	Title, Summary Text
	Link, Date     []byte
}

// Text is the content of an element, without leading or trailing whitespace.
type Text struct {
	Content []byte
	// HTML reports whether Content is HTML markup.
	HTML bool
}

// Parse calls yield for each item of doc, which must be UTF-8, and returns the kind of document:
// "rss", "atom", "sitemap" or "sitemap_index".
func Parse(doc []byte, yield func(*Item)) (kind string, err error) {
	p := parser{doc: doc, nextAmpersand: -1, nextCarriageReturn: -1, yield: yield}
	var root tag
	if !p.readChild(nil, &root) {
		p.setError(0, "not a feed or sitemap: it holds no XML element")
		return "", p.err
	}
	name := root.name[bytes.IndexByte(root.name, ':')+1:]
	p.prefix = root.name[:len(root.name)-len(name)]
	switch string(name) {
	case "rss":
		kind, p.itemName, p.readField = "rss", "item", (*parser).readRSSField
	case "RDF":
		kind, p.itemName, p.readField, p.prefix = "rss", "item", (*parser).readRSSField, nil
	case "feed":
		kind, p.itemName, p.readField = "atom", "entry", (*parser).readAtomField
	case "urlset":
		kind, p.itemName, p.readField = "sitemap", "url", (*parser).readSitemapField
	case "sitemapindex":
		kind, p.itemName, p.readField = "sitemap_index", "sitemap", (*parser).readSitemapField
	default:
		p.setError(p.offset, fmt.Sprintf("not a feed or sitemap: its root element is <%.40s>", root.name))
		return "", p.err
	}
	p.readItems(&root, kind == "rss")
	// Ignore trailing content, such as scripts appended by a server, unless it is a second feed
	// whose items would be lost.
	if secondRoot := bytes.Index(doc[p.offset:], append([]byte("<"), root.name...)); secondRoot >= 0 {
		p.setError(p.offset+secondRoot, "a second root element")
	}
	return kind, p.err
}

type parser struct {
	scanner
	prefix   []byte // namespace prefix of the root element, which the format's other elements share
	itemName string
	// readField reads or skips one child of an item.
	readField func(p *parser, name []byte, element *tag)
	yield     func(*Item)
	// fallback holds the values to use for fields that are empty in item.
	item, fallback Item
	element        tag
}

func (p *parser) getLocalName(element *tag) []byte {
	if len(p.prefix) == 0 {
		return element.name
	}
	return bytes.TrimPrefix(element.name, p.prefix)
}

func (p *parser) readItems(parent *tag, inChannel bool) {
	var element tag
	for p.readChild(parent, &element) {
		switch name := p.getLocalName(&element); {
		case string(name) == p.itemName:
			p.readItem(&element)
		case string(name) == "channel" && inChannel:
			p.readItems(&element, false)
		default:
			p.skipElement(&element)
		}
	}
}

func (p *parser) readItem(parent *tag) {
	p.item, p.fallback, p.scratch = Item{}, Item{}, p.scratch[:0]
	for p.readChild(parent, &p.element) {
		p.readField(p, p.getLocalName(&p.element), &p.element)
	}
	setIfEmpty(&p.item.Link, p.fallback.Link)
	setIfEmpty(&p.item.Date, p.fallback.Date)
	if len(p.item.Summary.Content) == 0 {
		p.item.Summary = p.fallback.Summary
	}
	if p.err == nil {
		p.yield(&p.item)
	}
}

// setIfEmpty stores value in *field if *field is empty.
func setIfEmpty(field *[]byte, value []byte) {
	if len(*field) == 0 {
		*field = value
	}
}

func (p *parser) readRSSField(name []byte, element *tag) {
	switch string(name) {
	case "title":
		setIfEmpty(&p.item.Title.Content, p.readText(element))
	case "link":
		setIfEmpty(&p.item.Link, p.readText(element))
	case "pubDate":
		setIfEmpty(&p.item.Date, p.readText(element))
	case "description":
		p.item.Summary = Text{p.readText(element), true}
	case "content:encoded":
		p.fallback.Summary = Text{p.readText(element), true}
	case "dc:date":
		setIfEmpty(&p.fallback.Date, p.readText(element))
	case "guid":
		permalink := string(p.getAttribute(element, "isPermaLink")) != "false"
		if id := p.readText(element); permalink && bytes.HasPrefix(id, []byte("http")) {
			setIfEmpty(&p.fallback.Link, id)
		}
	default:
		p.skipElement(element)
	}
}

func (p *parser) readAtomField(name []byte, element *tag) {
	switch string(name) {
	case "title":
		p.item.Title = p.readAtomText(element)
	case "summary":
		p.item.Summary = p.readAtomText(element)
	case "content":
		p.fallback.Summary = p.readAtomText(element)
	case "published":
		setIfEmpty(&p.item.Date, p.readText(element))
	case "updated":
		setIfEmpty(&p.fallback.Date, p.readText(element))
	case "link":
		if relation := p.getAttribute(element, "rel"); len(relation) == 0 || string(relation) == "alternate" {
			setIfEmpty(&p.item.Link, p.getAttribute(element, "href"))
		} else {
			setIfEmpty(&p.fallback.Link, p.getAttribute(element, "href"))
		}
		p.skipElement(element)
	default:
		p.skipElement(element)
	}
}

func (p *parser) readAtomText(element *tag) Text {
	kind := string(p.getAttribute(element, "type"))
	return Text{p.readText(element), kind == "html" || kind == "text/html"}
}

func (p *parser) readSitemapField(name []byte, element *tag) {
	switch string(name) {
	case "loc":
		setIfEmpty(&p.item.Link, p.readText(element))
	case "lastmod":
		setIfEmpty(&p.item.Date, p.readText(element))
	default:
		p.skipElement(element)
	}
}
