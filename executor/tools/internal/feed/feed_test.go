package feed

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func parseLinks(doc string) (found []string, err error) {
	_, err = Parse([]byte(doc), func(item *Item) { found = append(found, string(item.Link)) })
	return found, err
}

// parseLinksWithEncodingXML is the reference parser for a sitemap's locations. ok is false for
// input with known differences: namespace prefixes, directives and elements inside <loc>.
func parseLinksWithEncodingXML(doc string) (found []string, ok bool) {
	decoder, path := xml.NewDecoder(strings.NewReader(doc)), ""
	var text string
	for decoder.InputOffset() < int64(len(doc)) {
		token, err := decoder.Token()
		if err != nil {
			return nil, false
		}
		switch token := token.(type) {
		case xml.Directive:
			return nil, false
		case xml.StartElement:
			if strings.HasSuffix(path, "/loc") || path == "" && decoder.InputOffset() > int64(len("<urlset>")) {
				return nil, false
			}
			if path, text = path+"/"+token.Name.Local, ""; path == "/urlset/url" {
				found = append(found, "")
			}
		case xml.CharData:
			text += string(token)
		case xml.EndElement:
			if path == "/urlset/url/loc" && found[len(found)-1] == "" {
				found[len(found)-1] = strings.Trim(text, " \t\r\n")
			}
			path = path[:strings.LastIndexByte(path, '/')]
		}
	}
	return found, path == "" && !strings.Contains(doc, ":") && len(doc) < 3*maxDepth
}

func FuzzParseMatchesEncodingXML(f *testing.F) {
	f.Add("<url><loc>a</loc></url><url/><url><loc/><loc >\r\n b\r\nc\rd </loc\n></url>")
	f.Add(`<url a=">" b='"'><?pi <x> ?><loc>&lt;&#65;&#x1F600;<![CDATA[&amp;]]]]><!-- <c> -->d</loc><a_rather_long_element_name></a_rather_long_element_name></url>`)
	f.Fuzz(func(t *testing.T, content string) {
		doc := "<urlset>" + content + "</urlset>"
		got, err := parseLinks(doc)
		if expected, ok := parseLinksWithEncodingXML(doc); ok && (err != nil || !slices.Equal(got, expected)) {
			t.Fatalf("%q: got %q, error %v; expected %q", doc, got, err, expected)
		}
	})
}

func FuzzParseRejectsTruncatedDocument(f *testing.F) {
	f.Add(`<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY e "v">]><rss><channel><item><title>&e;</title><guid isPermaLink="false">g</guid></item></channel></rss>`)
	f.Add(`<feed><entry><link rel='x' href="&amp;"/><content type="xhtml"><p>a<![CDATA[b]]></p></content></entry></feed>`)
	f.Fuzz(func(t *testing.T, doc string) {
		ParseDeclaredEncoding([]byte(doc))
		whole, err := parseLinks(doc)
		for end := 0; err == nil && end < min(len(doc), 300); end++ {
			if part, err := parseLinks(doc[:end]); err == nil && (!slices.Equal(part, whole) || !strings.Contains(doc[:end], "/")) {
				t.Fatalf("%q was accepted", doc[:end])
			}
		}
	})
}

func TestEndTagsMustMatchInEveryByte(t *testing.T) {
	for length := 1; length <= 20; length++ {
		name := strings.Repeat("a", length)
		for index := range length {
			if _, err := parseLinks("<urlset><" + name + "></" + name[:index] + "b" + name[index+1:] + "><padding/></urlset>"); err == nil {
				t.Errorf("a name of %d bytes was closed by one that differs at %d", length, index)
			}
		}
	}
}
