package ebp_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench/ebp"
)

const validResult = `{"framework": "mine", "cold_start_us": 900, "first_llm_call_epoch_ns": 1798910320113333832,
  "peak_rss_bytes": null, "loop_overhead":
{"min_us": 1, "max_us": 9, "mean_us": 4, "median_us": 3, "p95_us": 9, "p99_us": 9, "count": 5}}`

func ExampleParse() {
	r, err := ebp.Parse([]byte("loading\n" + validResult + "\n{\"level\": \"info\"}\ndone\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Framework, r.ColdStartUS, r.LoopOverhead.MedianUS)
	// Output: mine 900 3
}

func TestParseErrorNamesCause(t *testing.T) {
	for text, expected := range map[string]string{
		"":                "no JSON object",
		"Hello":           "no JSON object",
		`{"framework": 1`: "not valid JSON",
		strings.Replace(validResult, `"cold_start_us"`, `"cold"`, 1): "cold_start_us is missing",
		strings.Replace(validResult, `: 3`, `: -3`, 1):               "loop_overhead.median_us must be a non-negative integer, not -3",
		strings.Replace(validResult, `"mine"`, `""`, 1):              "framework is empty",
	} {
		if _, err := ebp.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func TestSummarizeUsesNearestRankPercentiles(t *testing.T) {
	var times []float64
	for i := range 20 {
		times = append(times, float64(20-i)*2000)
	}
	expected := ebp.Durations{MinUS: 2, MaxUS: 40, MeanUS: 21, MedianUS: 21, P95US: 38, P99US: 40, Count: 20}
	if actual := ebp.Summarize(times); actual != expected {
		t.Errorf("got %+v", actual)
	}
}

func writeAndLoad(t *testing.T, dir, name, text string) ([]ebp.Harness, error) {
	if err := os.MkdirAll(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "sub", name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ebp.Load(dir, filepath.Join("sub", name))
}

func TestLoadReturnsSameHarnessForEveryFormat(t *testing.T) {
	dir := t.TempDir()
	expected := []ebp.Harness{{Name: "a", Command: "run", Args: []string{"x y"}, Env: []string{"K=${V}"}, Dir: filepath.Join(dir, "sub", "app")}}
	for name, text := range map[string]string{
		"top.toml":  "\uFEFFname = 'a'\r\ncommand = 'run'\r\nargs = ['x y']\r\nworkingDir = 'app'\r\n[env]\r\nK = '${V}'\r\n",
		"list.toml": "[[frameworks]]\nname = 'a'\ncommand = 'run'\nargs = ['x y']\nworkingDir = 'app'\nenv = [['K', '${V}']]\n",
		"adk.json":  `{"frameworks": [{"name": "a", "command": "run", "args": ["x y"], "env": [["K", "${V}"]], "workingDir": "sub/app", "more": 1}]}`,
	} {
		if actual, err := writeAndLoad(t, dir, name, text); err != nil || !cmp.Equal(actual, expected) {
			t.Errorf("%s: got %+v, %v", name, actual, err)
		}
	}
}

func TestLoadErrorNamesLocationAndCause(t *testing.T) {
	for text, expected := range map[string]string{
		"":                            "names no harness",
		"name = 'a'":                  `"a" has no command`,
		"command = 'a'":               "has no name",
		"name = 'a'\nargs = 'x'":      "h:2: ",
		"name = 'a'\ncmd = 'x'":       `h:2: there is no key "cmd"`,
		"schema = 2\nnew = 1":         "schema 2 is newer",
		"name = 'a/b'\ncommand = 'x'": "no slash",
		"name = 'a'\ncommand = 'x'\nenv = ['K=V']": "env must be a table",
		"{\n\"frameworks\": [{\"args\": \"x\"}]}":  "h:2: frameworks[0].args must be an array, not a string",
		`{"frameworks": [7]}`:                      "frameworks[0] must be an object, not a number",
		`{"frameworks": [{"args": [1]}]}`:          "frameworks[0].args[0] must be a string, not a number",
		"{\n\n\"frameworks\": [,]}":                "h:3: this is not valid JSON",
		`{"frameworks": [{"name": "a", "command": "x"}, {"name": "a", "command": "x"}]}`: `two frameworks are named "a"`,
	} {
		if _, err := writeAndLoad(t, t.TempDir(), "h", text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func FuzzParseRoundTrip(f *testing.F) {
	f.Add("log\n" + validResult)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ebp.Parse([]byte(text))
		if err != nil {
			return
		}
		written, _ := json.Marshal(r)
		if reparsed, err := ebp.Parse(written); err != nil || !cmp.Equal(reparsed, r) {
			t.Errorf("%s: got %+v, %v", written, reparsed, err)
		}
	})
}
