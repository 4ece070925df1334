package executor

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type paging struct {
	Limit int `json:"limit,omitempty" jsonschema:"most results"`
}

type fact struct {
	Text string   `json:"text"`
	Tags []string `json:"tags,omitempty"`
}

type allTypesArguments struct {
	Path string `json:"path"`
	paging
	Deep   *bool          `json:"deep,omitempty"`
	Small  int8           `json:"small,omitempty"`
	Score  float64        `json:"score,omitempty"`
	Facts  []fact         `json:"facts,omitempty"`
	Labels map[string]int `json:"labels,omitempty"`
	When   time.Time      `json:"when,omitzero"`
}

func decodeAllTypes(t testing.TB, text string, defaults allTypesArguments) (allTypesArguments, error) {
	t.Helper()
	d, err := newDecoder(defaults)
	if err != nil {
		t.Fatal(err)
	}
	err = d.decodeArguments(text, &defaults)
	return defaults, err
}

func TestDecodeErrorNamesInvalidArgument(t *testing.T) {
	for text, expected := range map[string]string{
		``:                                  `argument "path" is required`,
		`{"path":null}`:                     `argument "path" is required`,
		`{"path":"a"`:                       `the arguments are not valid JSON: unexpected end of JSON input`,
		`["a"]`:                             `the arguments must be a JSON object, not ["a"]`,
		`{"path":3}`:                        `argument "path" must be a string, not 3`,
		`{"path":"a","path":"b"}`:           `argument "path" is given twice`,
		`{"Path":"a"}`:                      `argument "Path" is unknown; the known ones are path, limit, deep, small, score, facts, labels, when`,
		`{"path":"a","limit":"3"}`:          `argument "limit" must be an integer, not "3"`,
		`{"path":"a","limit":1.5}`:          `argument "limit" must be an integer, not 1.5`,
		`{"path":"a","limit":1e400}`:        `argument "limit" is out of range`,
		`{"path":"a","small":128}`:          `argument "small" is out of range`,
		`{"path":"a","deep":1}`:             `argument "deep" must be true or false, not 1`,
		`{"path":"a","score":[]}`:           `argument "score" must be a number, not an array`,
		`{"path":"a","labels":{"x":"1"}}`:   `argument "labels.x" must be an integer, not a string`,
		`{"path":"a","when":3}`:             `argument "when" must be a string, not a number`,
		`{"facts":[{"text":""},{}]}`:        `argument "facts[1].text" is required`,
		strings.Repeat(`{"labels":`, 1<<20): `the arguments are not valid JSON: exceeded max depth`,
	} {
		_, err := decodeAllTypes(t, text, allTypesArguments{})
		if err == nil || err.Error() != expected || CodeOf(err) != InvalidArguments {
			t.Errorf("%.60s: got %v, expected %s", text, err, expected)
		}
	}
}

func TestDecodeAppliesDefaultsWithoutMutatingThem(t *testing.T) {
	defaults := allTypesArguments{paging: paging{100}, Small: 7, Facts: []fact{{Text: "old"}}, Labels: map[string]int{"old": 1}}
	got, err := decodeAllTypes(t, `{"path":"a","limit":null,"small":0.0,"facts":[{"text":"new"}],"labels":{"new":2}}`, defaults)
	expected := allTypesArguments{Path: "a", paging: paging{100}, Facts: []fact{{Text: "new"}}, Labels: map[string]int{"new": 2}}
	if diff := cmp.Diff(expected, got, cmp.AllowUnexported(allTypesArguments{})); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if defaults.Facts[0].Text != "old" || len(defaults.Labels) != 1 {
		t.Errorf("the defaults became %+v", defaults)
	}
}

func TestSchemaIsDerivedFromArgumentType(t *testing.T) {
	type arguments struct {
		Path string `json:"path"`
		paging
	}
	d, err := newDecoder(arguments{paging: paging{100}})
	if err != nil {
		t.Fatal(err)
	}
	const expected = `{"type":"object","properties":{"path":{"type":"string"},` +
		`"limit":{"type":"integer","description":"most results","default":100}},"required":["path"],"additionalProperties":false}`
	if got, err := d.marshalSchema(); err != nil || string(got) != expected {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzArgumentsAgreeWithEncodingJSON(f *testing.F) {
	f.Add(`{"path":"a\u00e9\n\ud83d\ude00","limit":9007199254740993,"deep":false,"small":-128,"score":0.5}`)
	f.Add(` {"p\u0061th":"","facts":[{"text":"x","tags":["a","b"]}],"labels":{"a":1},"when":"2027-01-02T03:04:05Z"}`)
	f.Add(`{"path":"\ud800\u0041"}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := decodeAllTypes(t, text, allTypesArguments{})
		if err != nil {
			return
		}
		if !json.Valid([]byte(text)) {
			t.Fatal("accepted invalid JSON")
		}
		var expected allTypesArguments
		// encoding/json rejects 5.0 for an integer, and replaces invalid UTF-8.
		if json.Unmarshal([]byte(text), &expected) != nil || strings.ToValidUTF8(text, "") != text || strings.Contains(text, "null") {
			return
		}
		if diff := cmp.Diff(expected, got, cmp.AllowUnexported(allTypesArguments{})); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzFlatDecoderMatchesGeneralDecoder(f *testing.F) {
	for _, text := range []string{
		`{"path":"a/é","limit":120,"deep":true}`, `{"path": "", "score": 0, "deep": false}`,
		`{"path":"a","limit":012}`, `{"path":"a","limit":1.5}`, `{"path":"a",}`, `{"path":"a"}}`, `{"path":"a\n"}`,
	} {
		f.Add(text)
	}
	d, err := newDecoder(allTypesArguments{Small: 7})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, expected := d.defaults, d.defaults
		gotErr, expectedErr := fmt.Sprint(d.decodeArguments(text, &got)), fmt.Sprint(d.decodeGeneral(text, &expected))
		if diff := cmp.Diff(expected, got, cmp.AllowUnexported(allTypesArguments{})); diff != "" || gotErr != expectedErr {
			t.Fatalf("got %s, expected %s\n%s", gotErr, expectedErr, diff)
		}
	})
}
