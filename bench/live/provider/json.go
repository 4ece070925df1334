package provider

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An object is an untyped JSON object, for encoding outside the hot path.
type object = map[string]any

// marshalJSON encodes v without HTML escaping, which would inflate the upper bound on input
// tokens.
func marshalJSON(v any) ([]byte, error) {
	return jsonv2.Marshal(v, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
}

// parseObject parses text and reports whether it is one valid JSON object.
func parseObject(text string) (gjson.Result, bool) {
	v := gjson.Parse(text)
	return v, v.IsObject() && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// A fieldGetter is a [gjson.Result] or an [indexedObject].
type fieldGetter interface {
	Get(path string) gjson.Result
}

// An indexedObject maps the member names of an object to their values. Without it, gjson
// rescans a long prompt for each lookup of a later member.
type indexedObject map[string]gjson.Result

func (x indexedObject) Get(path string) gjson.Result {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		return x[name].Get(rest)
	}
	return x[name]
}

// getFirstField returns the first of names that exists in v. Gemini accepts each name in
// camelCase and in snake_case, and clients mix them.
func getFirstField(v fieldGetter, names ...string) gjson.Result {
	for _, name := range names {
		if field := v.Get(name); field.Exists() {
			return field
		}
	}
	return gjson.Result{}
}

func toRawMessage(v gjson.Result) json.RawMessage {
	if v.Type == gjson.Null {
		return nil
	}
	return json.RawMessage(v.Raw)
}

func getValueOrDefault(v json.RawMessage, fallback string) json.RawMessage {
	if len(v) == 0 {
		return json.RawMessage(fallback)
	}
	return v
}

func (t Tool) getSchema() json.RawMessage {
	return getValueOrDefault(t.Parameters, `{"type":"object","properties":{}}`)
}

func (c Call) getArguments() json.RawMessage { return getValueOrDefault(c.Arguments, "{}") }

// extractText returns the text of content, which is a string or an array of text parts.
func extractText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(part.Get("text").Str)
	}
	return text.String()
}

func decodeSampling(config fieldGetter) Sampling {
	s := Sampling{ReasoningEffort: config.Get("reasoning_effort").Str}
	if v := config.Get("temperature"); v.Type == gjson.Number {
		s.Temperature = new(v.Num)
	}
	if v := config.Get("seed"); v.Type == gjson.Number {
		s.Seed = new(v.Int())
	}
	return s
}

// normalizeFieldName returns name in lower case without underscores. Gemini accepts camelCase
// and snake_case, and servers written in Go match names case-insensitively.
func normalizeFieldName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

// setField returns the object v with key set to value, which is JSON. It removes every member
// whose normalized name matches key or is in replaced.
func setField(v gjson.Result, key, value string, replaced ...string) string {
	replaced = append(replaced, normalizeFieldName(key))
	var b strings.Builder
	b.Grow(len(v.Raw) + len(key) + len(value) + 6)
	b.WriteString(`{"` + key + `":` + value)
	if v.IsObject() {
		for k, old := range v.ForEach {
			if !slices.Contains(replaced, normalizeFieldName(k.Str)) {
				b.WriteString("," + k.Raw + ":")
				b.WriteString(old.Raw)
			}
		}
	}
	b.WriteByte('}')
	return b.String()
}

// checkFields returns an error for the first non-null member of v that isAllowed rejects.
// isAllowed receives normalized names. Duplicate names are an error, because servers differ in
// which value they use. location names v in errors.
func checkFields(location string, v gjson.Result, isAllowed func(name string, value gjson.Result) bool) error {
	const limit = 64
	if v.Type == gjson.Null {
		return nil
	}
	if !v.IsObject() {
		return fmt.Errorf("%s is not an object", location)
	}
	seen := make([]string, 0, 16)
	for key, value := range v.ForEach {
		name := normalizeFieldName(key.Str)
		if slices.Contains(seen, name) || len(seen) == limit {
			return fmt.Errorf("%s repeats %q or has too many fields", location, formatExcerpt(key.Str))
		}
		seen = append(seen, name)
		if value.Type != gjson.Null && !isAllowed(name, value) {
			return fmt.Errorf("%s has %q: %s", location, formatExcerpt(key.Str), formatExcerpt(value.Raw))
		}
	}
	return nil
}

// checkType returns an error if the "type" member of v is not in allowed.
func checkType(location string, v gjson.Result, allowed ...string) error {
	if kind := v.Get("type").Str; !slices.Contains(allowed, kind) {
		return fmt.Errorf("%s has the type %q", location, formatExcerpt(kind))
	}
	return nil
}

// isTokenLimit reports whether v is a valid output token limit. Some servers treat 0 and -1 as
// unlimited.
func isTokenLimit(v gjson.Result) bool { return v.Type == gjson.Number && v.Num >= 1 && v.Num < 1<<31 }

func isOne(v gjson.Result) bool { return v.Type == gjson.Number && v.Num == 1 }

// isTextOnly reports whether every modality in the array v is "text".
func isTextOnly(v gjson.Result) bool {
	return !slices.ContainsFunc(v.Array(), func(m gjson.Result) bool { return !strings.EqualFold(m.Str, "text") })
}

// formatExcerpt returns text on one line, truncated to 400 bytes, for use in an error message.
func formatExcerpt(text string) string {
	const limit = 400
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " ")
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}
