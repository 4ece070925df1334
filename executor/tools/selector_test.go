package tools

import (
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

func parseTestPage(t testing.TB, markup string) page {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		t.Fatal(err)
	}
	return page{root: root}
}

func FuzzSelectElementsMatchesCascadia(f *testing.F) {
	for _, seed := range []string{
		"div p", " div>p , ul  li+li ", "h1 ~ p b", "div div p", "li:nth-child(2n + 1) b", `[title="a > b, c"] *`, "[class~=x]", `.a\:b p`, `#\31 0 b`,
		"div:has( p b ) > p", "p:not(div div p, .x)", `p:contains("a ) b")`, "div/* c */p", "* *", "ul > :first-child ~ li",
	} {
		f.Add(seed)
	}
	p := parseTestPage(f, `<div class="a:b" title="a > b, c"><h1>H</h1>x<p class="x y">a ) b</p><!-- c --><p><b>b</b></p><div><p id="10"><b>c</b></p></div></div>`+
		`<ul><li><b>1</b><li>2<li><b>3</b></ul>`)
	f.Fuzz(func(t *testing.T, text string) {
		steps, err := parseSelector(text)
		if err != nil {
			t.Skip()
		}
		group, _ := cascadia.ParseGroup(text)
		expected := slices.DeleteFunc(cascadia.QueryAll(p.root, group), func(n *html.Node) bool { return n.Type != html.ElementNode })
		if got, _ := p.selectElements(t.Context(), steps); !slices.Equal(got, expected) {
			t.Errorf("%q: %d matches, expected %d", text, len(got), len(expected))
		}
	})
}

func TestSelectorHandlesLongChainsAndRejectsNestedSearches(t *testing.T) {
	p := parseTestPage(t, strings.Repeat("<div>", 500))
	for chain, expected := range map[string]int{"nav" + strings.Repeat(" div", 100): 0, "body" + strings.Repeat(" div", 100): 401} {
		steps, err := parseSelector(chain)
		if got, _ := p.selectElements(t.Context(), steps); err != nil || len(got) != expected {
			t.Errorf("%.20s: %d matches, %v", chain, len(got), err)
		}
	}
	for _, text := range []string{"div:has(div:has(div:has(p)))", ":not(nav div div div)"} {
		if _, err := parseSelector(text); err == nil || !strings.Contains(err.Error(), "more than 2 times") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
