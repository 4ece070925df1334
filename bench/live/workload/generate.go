package workload

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/tidwall/gjson"
)

// GenerateValue returns a value that satisfies schema, for use in a scripted reply. It prefers
// the schema's const, examples, default and enum. It does not generate strings from a pattern.
func GenerateValue(schema json.RawMessage) json.RawMessage {
	s := valueGenerator{root: gjson.ParseBytes(schema), remaining: 10_000}
	value, _ := json.Marshal(s.generateValue(s.root, 0)) // all values come from valid JSON
	return value
}

type valueGenerator struct {
	root gjson.Result
	// remaining limits the number of generated values, because references can be recursive.
	remaining int
}

func (s *valueGenerator) generateValue(schema gjson.Result, depth int) any {
	const maxSampleDepth = 32
	if s.remaining--; s.remaining < 0 || depth > maxSampleDepth {
		return nil
	}
	for _, path := range []string{"const", "examples.0", "default", "enum.0"} {
		if literal := schema.Get(path); literal.Exists() {
			return json.RawMessage(literal.Raw)
		}
	}
	if pointer, ok := strings.CutPrefix(schema.Get(`\$ref`).Str, "#/"); ok {
		target := s.root
		for step := range strings.SplitSeq(pointer, "/") {
			target = target.Get(gjson.Escape(step))
		}
		return s.generateValue(target, depth+1)
	}
	for _, path := range []string{"anyOf.0", "oneOf.0", "allOf.0"} {
		if first := schema.Get(path); first.Exists() && !schema.Get("properties").Exists() {
			return s.generateValue(first, depth+1)
		}
	}
	kind := schema.Get("type")
	if kind.IsArray() {
		kind = kind.Get("0")
	}
	switch strings.ToLower(kind.Str) {
	case "string":
		const word = "example"
		n := clampLength(schema, len(word), "minLength", "maxLength")
		return strings.Repeat(word, 1+n/len(word))[:n]
	case "integer", "number":
		return selectNumber(schema)
	case "boolean":
		return true
	case "null":
		return nil
	case "array":
		items := make([]any, clampLength(schema, 1, "minItems", "maxItems"))
		for i := range items {
			items[i] = s.generateValue(schema.Get("items"), depth+1)
		}
		return items
	}
	object, properties := map[string]any{}, schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		object[name.Str] = s.generateValue(properties[name.Str], depth+1)
	}
	return object
}

// clampLength returns preferred, clamped to the bounds that schema has under minKey and
// maxKey.
func clampLength(schema gjson.Result, preferred int, minKey, maxKey string) int {
	const maxLength = 256
	n := float64(preferred)
	if high := schema.Get(maxKey); high.Exists() {
		n = min(n, high.Num)
	}
	return int(min(max(n, schema.Get(minKey).Num, 0), maxLength))
}

func selectNumber(schema gjson.Result) float64 {
	for _, bound := range []struct {
		key  string
		step float64
	}{{"minimum", 0}, {"maximum", 0}, {"exclusiveMinimum", 1}, {"exclusiveMaximum", -1}} {
		if limit := schema.Get(bound.key); limit.Type == gjson.Number && !math.IsInf(limit.Num, 0) {
			return limit.Num + bound.step
		}
	}
	return 1
}
