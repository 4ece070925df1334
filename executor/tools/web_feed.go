package tools

import (
	"bytes"
	"context"
	"math"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/feed"
	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
)

const maxSummaryChars = 500

type webFeedArgs struct {
	Source           string `json:"source" jsonschema:"File or http(s) URL."`
	Limit            int    `json:"limit,omitempty" jsonschema:"Maximum number of items to return."`
	IncludeSummaries bool   `json:"include_summaries,omitempty" jsonschema:"Give each item's summary, as plain text of up to 500 characters."`
}

func (s *Set) newWebFeedTool() executor.Tool {
	return executor.NewTool(executor.Spec[webFeedArgs]{
		Name:        "web_feed",
		Description: "List the items of an RSS feed, an Atom feed or a sitemap, as JSON.",
		Defaults:    webFeedArgs{Limit: 50, IncludeSummaries: true},
		Access:      func(args webFeedArgs) executor.Access { return s.declareSourceRead(args.Source) },
		Run:         s.runWebFeed,
	})
}

func (s *Set) runWebFeed(ctx context.Context, args webFeedArgs) (string, error) {
	if err := checkMinimum("limit", args.Limit, 1); err != nil {
		return "", err
	}
	buffer := s.acquireBuffer()
	defer s.releaseBuffer(buffer)
	doc, err := s.loadDocument(ctx, args.Source, buffer)
	if err != nil {
		return "", err
	}
	text, err := doc.decodeDeclaredCharset(feed.ParseDeclaredEncoding(doc.data))
	if err != nil {
		return "", err
	}
	if err := checkUTF8(doc.name, text); err != nil {
		return "", err
	}
	return s.buildJSONResult(func(result *jsonout.Object) error {
		result.AddString("source", args.Source)
		items := result.BeginList("items", min(args.Limit, s.limits.FeedItems), math.MaxInt)
		kind, err := feed.Parse(text, func(item *feed.Item) {
			if items.BeginItem() {
				writeFeedItem(result, item, doc.url, args.IncludeSummaries)
				items.EndItem()
			}
		})
		if err != nil {
			return doc.newMalformedError(err)
		}
		items.EndListWithCounts("count", "total")
		result.AddString("kind", kind)
		return nil
	})
}

func writeFeedItem(result *jsonout.Object, item *feed.Item, base *url.URL, withSummary bool) {
	result.WriteRaw(`{"title":`)
	result.WriteQuoted(toPlainText(item.Title, math.MaxInt))
	link := item.Link
	if base != nil && len(link) > 0 {
		link = []byte(resolveURL(base, string(link)))
	}
	result.WriteRaw(`,"link":`)
	result.WriteQuoted(link)
	if len(item.Date) > 0 {
		result.WriteRaw(`,"date":`)
		result.WriteQuoted(item.Date)
	}
	if withSummary {
		if summary := formatSummary(item.Summary); len(summary) > 0 {
			result.WriteRaw(`,"summary":`)
			result.WriteQuoted(summary)
		}
	}
	result.EndObject()
}

func formatSummary(text feed.Text) []byte {
	summary := toPlainText(text, (maxSummaryChars+1)*utf8.UTFMax)
	if len(truncateChars(summary, maxSummaryChars)) < len(summary) {
		return slices.Concat(truncateChars(summary, maxSummaryChars-1), []byte("…"))
	}
	return summary
}

func toPlainText(text feed.Text, minBytes int) []byte {
	if text.HTML && (bytes.IndexByte(text.Content, '<') >= 0 || bytes.IndexByte(text.Content, '&') >= 0) {
		return stripTags(text.Content, minBytes)
	}
	return text.Content
}
