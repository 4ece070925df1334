package tools_test

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor/tools"
)

func buildRSS(items string) string {
	return "<rss><channel><title>Site</title>" + items + "</channel></rss>"
}

func TestWebFeedReadsEachFormat(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, nil)
	for document, expected := range map[string]string{
		buildRSS(`<!-- <item> --><item><media:title>no</media:title><title> <![CDATA[Vec<T> &amp;]]> &#x20AC;&#33;&nbsp;R&D </title>
			<link>/a?x=1&amp;y=2&copy=3</link><pubDate>Sat, 02 Jan 2027</pubDate>
			<description>&lt;p>One &amp;amp;&lt;/p>&lt;script>no&lt;/script>two</description></item>
			<item><title/><guid>http://site.test/b</guid><dc:date>2027</dc:date><content:encoded><![CDATA[<b>B</b>]]></content:encoded></item>`): `{"kind": "rss", "items": [
			{"title": "Vec<T> &amp; €!\u00a0R&D", "link": "/a?x=1&y=2&copy=3", "date": "Sat, 02 Jan 2027", "summary": "One & two"},
			{"title": "", "link": "http://site.test/b", "date": "2027", "summary": "B"}]}`,

		`<!DOCTYPE rdf:RDF [<!ENTITY co "A &amp; B"><!ENTITY file SYSTEM "f">]>
			<rdf:RDF><channel/><item><title>&co; &file;</title></item></rdf:RDF>`: `{"kind": "rss", "items": [{"title": "A & B &file;", "link": ""}]}`,

		`<feed><entry><source><title>no</title></source><title type="html">a &lt;i>b&lt;/i></title>
			<link rel="edit" href="no"/><link title='>' href='x&amp;y'/><updated>2</updated><published>1</published>
			<content type="xhtml"><div><p>One</p><p>t<b>w</b>o &lt;3</p></div></content></entry></feed>`: `{"kind": "atom", "items": [
			{"title": "a b", "link": "x&y", "date": "1", "summary": "One two <3"}]}`,

		`<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:title>T</a:title></a:entry></a:feed>`: `{"items": [{"title": "T", "link": ""}]}`,

		`<urlset><url><image:image><loc>no</loc></image:image><loc>u</loc><lastmod>d</lastmod></url></urlset>`: `{"kind": "sitemap", "items": [{"title": "", "link": "u", "date": "d"}]}`,

		`<sitemapindex><sitemap><loc>u</loc></sitemap></sitemapindex>`: `{"kind": "sitemap_index", "count": 1}`,

		buildRSS("") + "<script>a < b": `{"items": [], "count": 0, "truncated": false}`,
	} {
		w.writeFile("f", document)
		w.expectJSON("web_feed", args{"source": "f"}, expected)
	}
}

func TestWebFeedDecodesDeclaredEncodings(t *testing.T) {
	titled := func(encoding, title string) string {
		return `<?xml version="1.0" encoding='` + encoding + `'?>` + buildRSS("<item><title>"+title+"</title></item>")
	}
	feeds := files{
		"cyrillic":       titled("Windows-1251", "\xff"),
		"japanese":       titled("Shift_JIS", "\x84\x91"),
		"bom wins":       "\ufeff" + titled("ISO-8859-1", "я"),
		"saved as utf-8": "\r\n" + titled("UTF-16", "я"),
		"utf-16":         "\xfe\xff" + strings.ReplaceAll("\x00"+strings.Join(strings.Split(titled("UTF-16", "*"), ""), "\x00"), "\x00*", "\x04\x4f"),
	}
	w := newWorkspace(t, tools.Options{}, feeds)
	for name := range feeds {
		w.expectJSON("web_feed", args{"source": name}, `{"items": [{"title": "я", "link": ""}]}`)
	}
}

func TestWebFeedReportsTruncation(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": buildRSS(strings.Repeat("<item><description>"+strings.Repeat("é", 501)+"</description></item>", 300))})
	w.expectJSON("web_feed", args{"source": "f"}, `{"count": 50, "total": 300, "truncated": true}`)
	w.expectJSON("web_feed", args{"source": "f", "limit": 300}, `{"count": 200}`)
	w.expectJSON("web_feed", args{"source": "f", "limit": 1}, `{"items": [{"title": "", "link": "", "summary": "`+strings.Repeat("é", 499)+`…"}]}`)
	w.expectJSON("web_feed", args{"source": "f", "limit": 1, "include_summaries": false}, `{"items": [{"title": "", "link": ""}]}`)
}

func TestWebFeedRejectsMalformedDocuments(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, nil)
	for document, substring := range map[string]string{
		"":                                       "no XML element",
		"<!DOCTYPE html><html>":                  "root element is <html>",
		"<rss>\n<channel><item>":                 "line 2: the document ends inside <item>",
		buildRSS("\n\n<item><title></item>"):     "line 3: <title> is closed by </item>",
		buildRSS("<item><title>a < b</title>"):   "&lt;",
		buildRSS("<item><![CDATA[</item>"):       "never closed",
		buildRSS("") + buildRSS(""):              "second root",
		buildRSS("\xe9"):                         "not UTF-8",
		`<?xml version="1.0" encoding="x"?>`:     `unknown encoding "x"`,
		"<rss>" + strings.Repeat("<a>", 100_000): "limit of 256",
		`<!DOCTYPE rss [<!ENTITY a "` + strings.Repeat("a", 2000) + `"><!ENTITY b "` + strings.Repeat("&a;", 2000) + `">]>` + buildRSS(""): "entities expand",
	} {
		w.writeFile("f", document)
		w.expectError("web_feed", args{"source": "f"}, tools.Malformed, substring)
	}
}
