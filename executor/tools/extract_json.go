package tools

import (
	"context"
	"encoding/json/jsontext"
	"strings"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
	"github.com/org/fathom-bench/executor/tools/internal/jsonpath"
)

type extractJSONArgs struct {
	Source string `json:"source" jsonschema:"File, http(s) URL, or a JSON object or array itself."`
	Path   string `json:"path,omitempty" jsonschema:"Such as a.0.b, a[0] or a[*].b. The whole document if left out."`
	Limit  int    `json:"limit,omitempty" jsonschema:"Maximum number of results to return."`
}

func (s *Set) newExtractJSONTool() executor.Tool {
	return executor.NewTool(executor.Spec[extractJSONArgs]{
		Name:        "extract_json",
		Description: "Check a JSON document and return the values at a path, as JSON.",
		Defaults:    extractJSONArgs{Limit: 100},
		Access: func(args extractJSONArgs) executor.Access {
			if hasJSONPrefix(args.Source) && !isPossibleFileName(args.Source) {
				return executor.Access{Pure: true}
			}
			return s.declareSourceRead(args.Source)
		},
		Run: s.runExtractJSON,
	})
}

func hasJSONPrefix(source string) bool {
	source = strings.TrimSpace(source)
	return strings.HasPrefix(source, "{") || strings.HasPrefix(source, "[")
}

// isPossibleFileName reports whether source, such as "[id].json", may be a path. Valid JSON is
// never treated as a path.
func isPossibleFileName(source string) bool {
	const longestPath = 4096
	return len(source) <= longestPath && !jsontext.Value(source).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// loadJSON loads source as a file, a URL or inline JSON. A source that starts with { or [ is
// inline, unless it is invalid JSON and names an existing file.
func (s *Set) loadJSON(ctx context.Context, source string, buffer *[]byte) (document, error) {
	if !hasJSONPrefix(source) {
		return s.loadDocument(ctx, source, buffer)
	}
	if !isPossibleFileName(source) {
		return document{name: "inline", data: []byte(source)}, nil
	}
	if name, err := s.toLocalPath(source); err == nil {
		if _, err := s.root.Lstat(name); err == nil {
			return s.loadDocument(ctx, source, buffer)
		}
	}
	return document{name: "inline (no file has that name)", data: []byte(source)}, nil
}

func (s *Set) runExtractJSON(ctx context.Context, args extractJSONArgs) (string, error) {
	if err := checkMinimum("limit", args.Limit, 1); err != nil {
		return "", err
	}
	path, err := jsonpath.Parse(args.Path)
	if err != nil {
		return "", newArgumentError("%w", err)
	}
	buffer := s.acquireBuffer()
	defer s.releaseBuffer(buffer)
	doc, err := s.loadJSON(ctx, args.Source, buffer)
	if err != nil {
		return "", err
	}
	text := decodeBOM(doc.data)
	if err := checkUTF8(doc.name, text); err != nil {
		return "", err
	}
	values, err := path.Select(text)
	if err != nil {
		return "", doc.newMalformedError(err)
	}
	return s.buildJSONResult(func(result *jsonout.Object) error {
		result.AddString("source", doc.name)
		result.AddString("path", args.Path)
		results := result.BeginList("results", min(args.Limit, s.limits.JSONResults), s.limits.OutputBytes)
		for _, value := range values {
			if !results.BeginItem() {
				continue
			}
			if result.Buffer, err = appendCompact(result.Buffer, value); err != nil {
				return doc.newMalformedError(err)
			}
			results.EndItem()
		}
		results.EndListWithCounts("count", "total")
		return nil
	})
}

// appendCompact appends value without whitespace, preserving its numbers, escapes and duplicate keys.
func appendCompact(dst, value []byte) ([]byte, error) {
	return jsontext.AppendFormat(dst, value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
}
