// Package redact replaces API keys in text. Callers redact text before they truncate it,
// because a truncated key no longer matches.
package redact

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	placeholder = "[key]"
	// minKeyLength excludes dummy keys such as "ollama", which are also ordinary words.
	minKeyLength = 8
)

// A Redactor replaces a fixed set of keys. It is safe for concurrent use.
type Redactor struct {
	// keys is sorted by decreasing length, since one key may contain another.
	keys []string
	// getEscapedPattern compiles on first use, to keep that time out of a cold start.
	getEscapedPattern func() *regexp.Regexp
}

// New returns a Redactor for those of keys that have at least 8 bytes.
func New(keys ...string) *Redactor {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(key) < minKeyLength })
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return &Redactor{keys, sync.OnceValue(func() *regexp.Regexp { return compileEscapedPattern(keys) })}
}

// compileEscapedPattern matches keys in which any character may be a JSON escape, at any depth of nested JSON strings.
func compileEscapedPattern(keys []string) *regexp.Regexp {
	patterns := make([]string, len(keys))
	for i, key := range keys {
		for _, character := range key {
			literal := regexp.QuoteMeta(string(character))
			if character == '/' {
				literal = `\\*/`
			}
			patterns[i] += fmt.Sprintf(`(?:%s|\\+u(?i:%04x))`, literal, character)
		}
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

// ReplaceKeys returns text with each key, literal or JSON-escaped, replaced by "[key]".
func (r *Redactor) ReplaceKeys(text string) string {
	for _, key := range r.keys {
		text = strings.ReplaceAll(text, key, placeholder)
	}
	if len(r.keys) > 0 && (strings.Contains(text, `\u00`) || strings.Contains(text, `\/`)) {
		text = r.getEscapedPattern().ReplaceAllLiteralString(text, placeholder)
	}
	return text
}

// ReplaceKeysInTruncated is [Redactor.ReplaceKeys] for text whose writer may have stopped inside a key.
func (r *Redactor) ReplaceKeysInTruncated(text string) string {
	text = r.ReplaceKeys(text)
	for _, key := range r.keys {
		for length := len(key) - 1; length >= minKeyLength; length-- {
			if rest, found := strings.CutSuffix(text, key[:length]); found {
				return rest + placeholder
			}
		}
	}
	return text
}
