package jsonerror

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
)

type document struct {
	Calls []struct {
		ID string `json:"id"`
	} `json:"calls"`
	Counts  map[string]uint8 `json:"counts"`
	Limit   *int             `json:"limit"`
	Offset  int16            `json:"offset"`
	Size    uint64           `json:"size"`
	Score   float64          `json:"score"`
	Enabled bool             `json:"enabled"`
	Created time.Time        `json:"created"`
	Data    []byte           `json:"data"`
}

func TestExplainNamesPathAndJSONTypes(t *testing.T) {
	longKey := strings.Repeat("k", 1000)
	for text, expected := range map[string]string{
		`[]`:                         `the top-level value must be an object, not an array`,
		`{"calls":{}}`:               `calls must be an array, not an object`,
		`{"calls":[{},7]}`:           `calls[1] must be an object, not a number`,
		`{"calls":[{"id":true}]}`:    `calls[0].id must be a string, not a boolean`,
		`{"counts":{"a/b":256}}`:     `counts.a/b must be an integer from 0 to 255, not 256`,
		`{"counts":{"\n::x":"one"}}`: `counts["\n::x"] must be an integer from 0 to 255, not a string`,
		`{"limit":1.5}`:              `limit must be an integer, not 1.5`,
		`{"offset":40000}`:           `offset must be an integer from -32768 to 32767, not 40000`,
		`{"size":-1}`:                `size must be a non-negative integer, not -1`,
		`{"score":"1"}`:              `score must be a number, not a string`,
		`{"enabled":1}`:              `enabled must be true or false, not a number`,
		`{"created":1}`:              `created must be a string, not a number`,
		`{"data":1}`:                 `data must be base64 text, not a number`,

		`{"counts":{"` + longKey + `":[]}}`: `counts["` + longKey[:80] + `"] must be an integer from 0 to 255, not an array`,
	} {
		err := Explain(json.Unmarshal([]byte(text), new(document)), "")
		if _, wraps := errors.AsType[*json.UnmarshalTypeError](err); !wraps || err.Error() != expected {
			t.Errorf("%.60s: got %v, expected %s", text, err, expected)
		}
	}
}

func TestExplainPrefixesRootPath(t *testing.T) {
	for text, expected := range map[string]string{
		`7`:   `tags must be an array, not a number`,
		`[7]`: `tags[0] must be a string, not a number`,
	} {
		if err := Explain(json.Unmarshal([]byte(text), new([]string)), "tags"); err == nil || err.Error() != expected {
			t.Errorf("%s: got %v, expected %s", text, err, expected)
		}
	}
}

func TestExplainReturnsOtherErrorsUnchanged(t *testing.T) {
	for _, err := range []error{nil, json.Unmarshal([]byte("{"), new(document))} {
		if actual := Explain(err, ""); !errors.Is(actual, err) || err != nil && actual.Error() != err.Error() {
			t.Errorf("got %v, expected %v", actual, err)
		}
	}
}
