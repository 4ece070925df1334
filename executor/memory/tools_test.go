package memory

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
)

func TestToolsObserveEarlierCallsOfBatch(t *testing.T) {
	steps := []struct {
		tool, arguments string
		code            executor.Code
		expected        string
	}{
		{"memory_digest", `{}`, "", `{"relevant":[],"todos":[],"open_todos":0,"recent":[],"facts":0}`},
		{"memory_search", `{"query":"port"}`, "", `{"count":0,"results":[]}`},
		{"memory_absorb", `{"facts":[{"content":"port <80>"},{"content":"Port <80>"},{"content":"x"}]}`, "", `"stored":1,"duplicates":1,"superseded":0,"rejected":1`},
		{"memory_search", `{"query":"port"}`, "", `"content":"port <80>"`},
		{"memory_absorb", `{"facts":[{"content":"port 81","supersedes":[1]}]}`, "", `"id":2,"superseded":[1]`},
		{"memory_digest", `{"topic":"port"}`, "", `"relevant":[{"id":2,`},
		{"memory_search", `{"query":"80","include_superseded":true}`, "", `"superseded_by":2`},
		{"memory_search", `{"query":"port","scope":"other"}`, "", `"count":0`},
		{"memory_absorb", `{"facts":[{"content":"x"}]}`, executor.InvalidArguments, "needs 3 to 5000"},
		{"memory_absorb", `{"facts":[]}`, executor.InvalidArguments, "facts has 0 items"},
		{"memory_search", `{"query":" "}`, executor.InvalidArguments, "query is empty"},
		{"memory_search", `{"query":"port","top_k":-1}`, executor.InvalidArguments, "1 to 100"},
	}
	var calls []executor.Call
	for _, step := range steps {
		calls = append(calls, executor.Call{Name: step.tool, Arguments: step.arguments})
	}
	registry := must(executor.NewRegistry(openMemoryStore(t).Tools()...))
	must(registry.Definitions())
	for i, result := range executor.New(registry, executor.Options{}).Run(t.Context(), calls) {
		if result.Code != steps[i].code || !strings.Contains(result.Content, steps[i].expected) {
			t.Errorf("%+v gave %s %s", steps[i], result.Code, result.Content)
		}
	}
}
