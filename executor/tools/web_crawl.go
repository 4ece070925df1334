package tools

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/org/fathom-bench/executor"
	"golang.org/x/net/html/atom"
)

// Upper bounds on the arguments of web_crawl.
const (
	maxCrawlDepth   = 3
	maxCrawlPages   = 50
	maxCrawlDelayMS = 5000
	maxCharsPerPage = 8000
)

type webCrawlArgs struct {
	URL          string `json:"url" jsonschema:"The http or https URL to start from."`
	MaxDepth     int    `json:"max_depth,omitempty" jsonschema:"Maximum number of links to follow in a row, up to 3."`
	MaxPages     int    `json:"max_pages,omitempty" jsonschema:"Maximum number of pages to request, up to 50."`
	SameDomain   bool   `json:"same_domain,omitempty" jsonschema:"Stay on the first page's host."`
	DelayMS      int    `json:"delay_ms,omitempty" jsonschema:"Milliseconds to wait between pages, up to 5000."`
	Selector     string `json:"selector,omitempty" jsonschema:"CSS selector of the parts whose text to return."`
	CharsPerPage int    `json:"chars_per_page,omitempty" jsonschema:"Maximum number of characters of text for each page, up to 8000."`
}

func (s *Set) newWebCrawlTool() executor.Tool {
	return executor.NewTool(executor.Spec[webCrawlArgs]{
		Name:        "web_crawl",
		Description: "Follow links breadth first from a URL and return each page's title and text, as JSON.",
		Defaults:    webCrawlArgs{MaxDepth: 1, MaxPages: 10, SameDomain: true, DelayMS: 500, CharsPerPage: 1500},
		Access:      executor.Pure[webCrawlArgs],
		Run:         s.runWebCrawl,
	})
}

type crawlResult struct {
	Notice          string        `json:"notice"`
	Seed            string        `json:"seed"`
	PagesFetched    int           `json:"pages_fetched"`
	LinksDiscovered int           `json:"links_discovered"`
	Truncated       bool          `json:"truncated"`
	Pages           []crawledPage `json:"pages"`
}

type crawledPage struct {
	URL       string `json:"url"`
	Depth     int    `json:"depth"`
	Title     string `json:"title"`
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitzero"`
	Error     string `json:"error,omitempty"`
}

type crawler struct {
	args       webCrawlArgs
	selector   selector
	host       string // host of the seed URL, after redirects
	queue      []crawledPage
	discovered map[string]bool
	fetched    map[string]bool
	result     crawlResult
}

func (s *Set) runWebCrawl(ctx context.Context, args webCrawlArgs) (string, error) {
	selector, err := parseSelector(cmp.Or(args.Selector, "html"))
	if err = cmp.Or(err, checkMinimum("max_depth", args.MaxDepth, 0), checkMinimum("max_pages", args.MaxPages, 1),
		checkMinimum("delay_ms", args.DelayMS, 0), checkMinimum("chars_per_page", args.CharsPerPage, 0)); err != nil {
		return "", err
	}
	c := &crawler{
		args: args, selector: selector, queue: []crawledPage{{URL: args.URL}},
		discovered: map[string]bool{}, fetched: map[string]bool{},
		result: crawlResult{Notice: untrustedNotice, Seed: args.URL},
	}
	client := *s.client
	client.CheckRedirect = c.checkRedirect
	for requests := 0; len(c.queue) > 0 && !c.result.Truncated; c.queue = c.queue[1:] {
		next := c.queue[0]
		if c.fetched[next.URL] {
			continue
		}
		if c.result.Truncated = requests == min(args.MaxPages, maxCrawlPages); c.result.Truncated {
			break
		}
		if requests++; requests > 1 {
			if err := sleepContext(ctx, time.Duration(min(args.DelayMS, maxCrawlDelayMS))*time.Millisecond); err != nil {
				return "", err
			}
		}
		doc, err := s.downloadDocument(ctx, &client, next.URL)
		if err == nil {
			err = c.visitPage(ctx, doc, next.Depth)
		}
		if err != nil && (next.Depth == 0 || ctx.Err() != nil) {
			return "", err
		}
		if err != nil {
			next.Error = err.Error()
			c.result.Pages = append(c.result.Pages, next)
		}
	}
	c.result.LinksDiscovered = len(c.discovered)
	encoded, err := json.Marshal(c.result, jsontext.AllowInvalidUTF8(true))
	return string(encoded), err
}

func sleepContext(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *crawler) checkRedirect(request *http.Request, via []*http.Request) error {
	if c.host != "" && !c.isInScope(request.URL) {
		return errors.New("redirects to another host")
	}
	return checkRedirectCount(request, via)
}

func (c *crawler) isInScope(address *url.URL) bool {
	return !c.args.SameDomain || normalizeHost(address) == c.host
}

func normalizeHost(address *url.URL) string {
	return strings.TrimPrefix(strings.ToLower(address.Hostname()), "www.")
}

// canonicalizeURL returns address with a lower-case host, a non-empty path and no fragment.
func canonicalizeURL(address url.URL) string {
	address.Host, address.Path = strings.ToLower(address.Host), cmp.Or(address.Path, "/")
	address.Fragment, address.RawFragment = "", ""
	return address.String()
}

// visitPage adds doc to the result and its links to the queue.
func (c *crawler) visitPage(ctx context.Context, doc document, depth int) error {
	entry := crawledPage{URL: canonicalizeURL(*doc.url), Depth: depth}
	if c.fetched[entry.URL] {
		return nil // a redirect led to a page that was already fetched
	}
	c.fetched[entry.URL], c.host = true, cmp.Or(c.host, normalizeHost(doc.url))
	var text []byte
	if doc.isHTML() {
		parsed, err := parsePage(doc)
		if err != nil {
			return err
		}
		entry.Title = string(truncateChars([]byte(parsed.extractTitle()), maxTitleChars))
		parts, err := parsed.selectElements(ctx, c.selector)
		if err != nil {
			return err
		}
		text = extractMainText(parts)
		c.enqueueLinks(parsed, depth+1)
	} else {
		var err error
		if text, err = doc.decodePlainText(); err != nil {
			return err
		}
	}
	entry.Text = string(truncateChars(text, min(c.args.CharsPerPage, maxCharsPerPage)))
	entry.Truncated = len(entry.Text) < len(text)
	c.result.Pages = append(c.result.Pages, entry)
	c.result.PagesFetched++
	return nil
}

func (c *crawler) enqueueLinks(from page, depth int) {
	for node := range from.root.Descendants() {
		if node.DataAtom != atom.A {
			continue
		}
		link, ok := from.resolveAnchor(node)
		address, err := url.Parse(link)
		if !ok || err != nil || !isURL(link) {
			continue
		}
		if link = canonicalizeURL(*address); !c.discovered[link] && depth <= min(c.args.MaxDepth, maxCrawlDepth) && c.isInScope(address) {
			c.queue = append(c.queue, crawledPage{URL: link, Depth: depth})
		}
		c.discovered[link] = true
	}
}
