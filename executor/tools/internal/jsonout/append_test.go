package jsonout

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzAppendStringRoundTrips(f *testing.F) {
	for _, text := range []string{"", "short", "exactly8", "plain and longer than 16", "é\"\\\n\t\x00\x1f\x7f", "a quote at the end\"", "bad \xff bytes \xc3"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, capacity := range []int{0, len(text) + 2} {
			quoted := AppendString(append(make([]byte, 0, 1+capacity), ' '), text)
			var got string
			if err := json.Unmarshal(quoted, &got); err != nil || got != string(bytes.Runes(text)) || !utf8.Valid(quoted) {
				t.Fatalf("%q became %q: %v", text, quoted, err)
			}
		}
	})
}

func FuzzShortenedValuesStayValid(f *testing.F) {
	f.Add([]byte(`{"a":[1,22,{"k\"":"é\n\u00e9"},[],true],"":{"b":null},"c":"d"}`))
	f.Add([]byte(`"text"`))
	f.Add([]byte(`12345`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var value bytes.Buffer
		if !utf8.Valid(text) || len(text) > 500 || json.Compact(&value, text) != nil {
			return
		}
		for size := -1; size <= value.Len(); size++ {
			got := Shorten(bytes.Clone(value.Bytes()), size)
			if len(got) > 0 && (len(got) > size || !json.Valid(got) || !utf8.Valid(got)) {
				t.Fatalf("%s cut to %d is %s", &value, size, got)
			}
		}
	})
}

func TestShortenNeverSplitsNumberOrKey(t *testing.T) {
	for size, expected := range map[int]string{1: ``, 7: `{}`, 12: `{"a":[1]}`, 19: `{"a":[1,234]}`, 22: `{"a":[1,234],"b":"xy"}`} {
		if got := Shorten([]byte(`{"a":[1,234],"b":"xyz"}`), size); string(got) != expected {
			t.Errorf("size %d: got %s, expected %s", size, got, expected)
		}
	}
}
