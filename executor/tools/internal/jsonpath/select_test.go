package jsonpath

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func decodeJSON(t *testing.T, doc []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", doc, err)
	}
	return value
}

// selectFromTree is the reference implementation of Select on a decoded value. ok is false for a
// wildcard over an object, because a map has no order.
func selectFromTree(value any, path Path) (found []any, ok bool) {
	if len(path) == 0 {
		return []any{value}, true
	}
	switch value := value.(type) {
	case map[string]any:
		if member, ok := value[path[0].key]; ok && !path[0].wildcard {
			return selectFromTree(member, path[1:])
		}
		return nil, !path[0].wildcard
	case []any:
		for i, member := range value {
			if path[0].wildcard || i == path[0].index {
				inner, ok := selectFromTree(member, path[1:])
				if !ok {
					return nil, false
				}
				found = append(found, inner...)
			}
		}
	}
	return found, true
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, doc := range []string{
		`{"a":[{"b":-1.5e+3},{"b":"a long string \u00e9\n é"},[true,false,null]],"c":{}}`, `{"a":[{"b":1}],"\u0061":[]}`, " [ ] ",
		`{"a":[1,]}`, `{"a" 1}`, `{"c":1,}`, `[-]`, `[1.]`, `[1e]`, `[01]`, `[tru]`, `["\x"]`, `["\u12g4"]`, "[\"a tab\tinside it\"]", `[1}`, `"open`, "\f1",
	} {
		for _, path := range []string{"", "a[*].b", "a.2.0", `["c"]`} {
			f.Add([]byte(doc), path)
		}
	}
	f.Fuzz(func(t *testing.T, doc []byte, text string) {
		path, err := Parse(text)
		if err != nil || !utf8.Valid(doc) || len(doc) > maxDepth {
			return
		}
		values, err := path.Select(doc)
		if (err == nil) != json.Valid(doc) {
			t.Fatalf("%q: error %v, but json.Valid is %v", doc, err, json.Valid(doc))
		}
		if err != nil {
			return
		}
		expected, ordered := selectFromTree(decodeJSON(t, doc), path)
		if ordered && !slices.EqualFunc(values, expected, func(got []byte, expected any) bool { return reflect.DeepEqual(decodeJSON(t, got), expected) }) {
			t.Fatalf("%s in %s: got %s, expected %v", text, doc, values, expected)
		}
	})
}

func TestNestingLimitAppliesToSelectedAndSkippedValues(t *testing.T) {
	for _, text := range []string{"", strings.Repeat("[0]", 2*maxDepth)} {
		path, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, depth := range []int{maxDepth, maxDepth + 1} {
			if _, err := path.Select([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth))); (err == nil) != (depth == maxDepth) {
				t.Errorf("depth %d, path of %d steps: error %v", depth, len(path), err)
			}
		}
	}
}
