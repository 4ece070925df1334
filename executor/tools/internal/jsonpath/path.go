// Package jsonpath selects values from a JSON document and validates the whole
// document in the same pass, without building a tree.
package jsonpath

import (
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"
)

// A Path selects values relative to a document's root. The empty path selects the root.
type Path []step

type step struct {
	wildcard bool   // matches every element or member
	key      string // applies to objects
	index    int    // applies to arrays; -1 if key is not an index
}

// Parse reads a path such as a.0.b, a[0], a[*].b or a["dotted.key"].
// A leading "$" or ".", as JSONPath and jq write it, is allowed.
func Parse(text string) (Path, error) {
	rest := strings.TrimSpace(text)
	if rest == "$" || rest == "." {
		return nil, nil
	}
	if strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	}
	var path Path
	for rest != "" {
		next, after, problem := cutStep(strings.TrimPrefix(rest, "."))
		if problem != "" {
			return nil, fmt.Errorf(`path %q: %s at %q; write a.b, a[0], a[*].b or a["b.c"]`, text, problem, rest)
		}
		path, rest = append(path, next), after
	}
	return path, nil
}

func cutStep(text string) (next step, rest, problem string) {
	if strings.HasPrefix(text, `["`) {
		decoder := jsontext.NewDecoder(strings.NewReader(text[1:]), jsontext.AllowInvalidUTF8(true))
		key, err := decoder.ReadToken()
		rest, closed := strings.CutPrefix(text[1+decoder.InputOffset():], "]")
		if err != nil || !closed {
			return step{}, "", "malformed quoted key"
		}
		return step{key: key.String(), index: -1}, rest, ""
	}
	if inside, bracketed := strings.CutPrefix(text, "["); bracketed {
		name, rest, closed := strings.Cut(inside, "]")
		if next = newStep(name); !closed || !next.wildcard && next.index < 0 {
			return step{}, "", "brackets must contain an index, * or a quoted key"
		}
		return next, rest, ""
	}
	end := strings.IndexAny(text, ".[")
	if end < 0 {
		end = len(text)
	}
	if end == 0 {
		return step{}, "", "empty key"
	}
	return newStep(text[:end]), text[end:], ""
}

func newStep(name string) step {
	index, err := strconv.Atoi(name)
	if err != nil || index < 0 {
		index = -1
	}
	return step{wildcard: name == "*", key: name, index: index}
}
