package workload_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/org/fathom-bench/bench/live/workload"
)

const validWorkload = `{"name": "n", "expectedTurns": 2, "agent": {"instructions": "i", "userMessage": "u",
	"tools": {"z": {"parameters": {"type": "object"}}, "a": {"parameters": {}, "simulatedLatencyMs": 5}}}}`

func Example() {
	w, _ := workload.Builtin("multi_step_reasoning")
	fmt.Println(w.Plan())
	fmt.Println(w.Skipped([][]string{{"find_customer"}, {"latest_order"}}))
	// Output:
	// [[find_customer] [latest_order] [shipment_status]]
	// skipped the call to shipment_status
}

func TestParseErrorNamesLocationAndCause(t *testing.T) {
	for _, c := range []struct{ old, replacement, expected string }{
		{`"name": "n"`, `"name": " "`, "f: name is missing"},
		{`"userMessage"`, `"user_message"`, "agent.userMessage is missing"},
		{`"expectedTurns": 2`, `"expectedTurns": "2"`, "expectedTurns must be an integer, not a string"},
		{`"expectedTurns": 2`, `"expectedTurns": 0`, "expectedTurns is missing or not from 1"},
		{`"expectedTurns": 2`, `"schemaVersion": 2, "expectedTurns": []`, "schemaVersion 2 is newer"},
		{`"name": "n"`, `"name": "n", "expectedCalls": [["b"]]`, `expectedCalls[0] names "b"`},
		{`"name": "n"`, `"name": "n", "expectedCalls": []`, "it must list 1"},
		{`"name": "n"`, `"name": "n", "outputSchema": "json"`, "outputSchema must be"},
		{`"tools"`, `"functions"`, "without agent.tools"},
		{`"tools": {`, `"tools": [], "x": {`, "agent.tools must be an object"},
		{`"z"`, `"a"`, "agent.tools.a is defined twice"},
		{`"z"`, `"get weather"`, `reject the name "get weather"`},
		{`"parameters": {},`, ``, "agent.tools.a.parameters is missing"},
		{`: 5`, `: -5`, "simulatedLatencyMs is -5"},
		{`: 5`, `: "5ms"`, "agent.tools.a.simulatedLatencyMs must be a number"},
		{`: 5`, `: 5,`, "f:2: this is not valid JSON"},
		{validWorkload, `[]`, "the top-level value must be an object"},
		{validWorkload, ``, "f:1: this is not valid JSON"},
		{`"i"`, `"` + strings.Repeat("i", 4<<20) + `"`, "up to 4 MiB"},
	} {
		_, err := workload.Parse("f", []byte(strings.Replace(validWorkload, c.old, c.replacement, 1)))
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
}

func TestLoadAcceptsBOMAndCRLF(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.json")
	if err := os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(validWorkload, " ", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	expected, _ := workload.Parse("f", []byte(validWorkload))
	if actual, err := workload.Load(path); err != nil || !cmp.Equal(actual, expected) {
		t.Errorf("got %+v, %v", actual, err)
	}
}

func TestPlanDistributesToolsInNameOrder(t *testing.T) {
	w, _ := workload.Parse("f", []byte(validWorkload))
	for turns, expected := range map[int]string{1: "[]", 2: "[[a z]]", 3: "[[a] [z]]", 4: "[[a] [z] [a]]"} {
		if w.ExpectedTurns = turns; fmt.Sprint(w.Plan()) != expected || w.Skipped(w.Plan()) != "" {
			t.Errorf("%d turns: got %v, expected %s", turns, w.Plan(), expected)
		}
	}
}

func TestSkippedReportsMissingCalls(t *testing.T) {
	parallel, _ := workload.Builtin("parallel_tool_invocation")
	unconstrained, _ := workload.Parse("f", []byte(validWorkload))
	for _, c := range []struct {
		w        workload.Workload
		turns    [][]string
		expected string
	}{
		{workload.Workload{ExpectedCalls: [][]string{{"find"}, {"refund"}}}, [][]string{{"refund"}, {"find"}}, "called refund too early"},
		{parallel, [][]string{{"get_price"}, {"get_rating", "get_price", "get_stock"}}, ""},
		{parallel, [][]string{{"get_price", "get_price", "get_stock"}}, "skipped the call to get_rating"},
		{parallel, [][]string{{"get_price"}, {"get_rating", "get_stock"}}, "did not call get_stock, get_price, get_rating in the one turn expected"},
		{unconstrained, [][]string{{"a"}}, ""},
		{unconstrained, nil, "made 0 tool calls where 2 turns need at least 1"},
	} {
		if actual := c.w.Skipped(c.turns); actual != c.expected {
			t.Errorf("%v: got %q, expected %q", c.turns, actual, c.expected)
		}
	}
}

func TestGenerateValueSatisfiesSchema(t *testing.T) {
	const text = `{"type": "object", "required": ["s", "long", "n", "e", "list", "ref", "either"], "properties": {
		"s": {"type": "string", "maxLength": 3}, "long": {"type": ["string", "null"], "minLength": 20},
		"n": {"type": "integer", "exclusiveMinimum": 5}, "e": {"enum": ["x", "y"]},
		"list": {"type": "array", "minItems": 2, "items": {"type": "boolean"}},
		"ref": {"$ref": "#/$defs/a.b"}, "either": {"anyOf": [{"type": "number"}, {"type": "null"}]}},
		"$defs": {"a.b": {"type": "object", "required": ["c"], "properties": {"c": {"const": 9}}}}}`
	var schema jsonschema.Schema
	var value any
	if json.Unmarshal([]byte(text), &schema) != nil || json.Unmarshal(workload.GenerateValue([]byte(text)), &value) != nil {
		t.Fatal("not JSON")
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		t.Errorf("%v: %v", value, err)
	}
}

func FuzzParseRoundTrip(f *testing.F) {
	f.Add(validWorkload)
	f.Add(strings.Replace(validWorkload, `{}`, `{"$ref": "#/d", "d": {"type": "array", "minItems": 99, "items": {"$ref": "#/d"}}}`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		w, err := workload.Parse("f", []byte(text))
		if err != nil {
			return
		}
		written, err := json.Marshal(w)
		if err != nil {
			t.Fatal(err)
		}
		reparsed, err := workload.Parse("written", written)
		if err != nil || !cmp.Equal(reparsed.Plan(), w.Plan()) || w.Skipped(w.Plan()) != "" {
			t.Fatalf("%s: %v", written, err)
		}
		for _, tool := range w.Agent.Tools {
			if !json.Valid(workload.GenerateValue(tool.Parameters)) {
				t.Fatalf("no sample of %s", tool.Parameters)
			}
		}
	})
}

func TestParseRejectsNestingAboveLimit(t *testing.T) {
	buildNestedWorkload := func(levels int) []byte {
		return []byte("{\n" + `"more":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "," + strings.TrimSpace(validWorkload)[1:])
	}
	if _, err := workload.Parse("f", buildNestedWorkload(64)); err != nil {
		t.Error(err)
	}
	if _, err := workload.Parse("f", buildNestedWorkload(65)); err == nil || err.Error() != "f:2: a workload may nest up to 64 levels" {
		t.Errorf("got %v", err)
	}
}
