package suites

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/internal/suites/mcp"
	"github.com/org/fathom-bench/internal/tomltable"
)

// MCP is the kind that times tool calls to a Model Context Protocol server.
const MCP Kind = "mcp"

// A Batch is the tool calls that an agent would make in one turn.
type Batch = mcp.Batch

type mcpFactory struct{}

var _ SpecValidator = mcpFactory{}

func (mcpFactory) Describe() Descriptor {
	return Descriptor{Kind: MCP, SelectingKeys: []Key{newCommandKey("mcp")}, OptionalKeys: []Key{{"batch", readBatches}}}
}

func (mcpFactory) ValidateSpec(spec Spec) error {
	if len(spec.Batches) == 0 {
		return errors.New("this MCP suite calls no tool; add a [[suite.batch]] with calls")
	}
	return nil
}

func (mcpFactory) CreateSuites(_ context.Context, r Request) ([]Suite, error) {
	server, err := mcp.New(mcp.Options{
		Command: r.Spec.Command, Batches: r.Spec.Batches, Dir: r.Environment.Dir, Env: r.Environment.Variables, Filter: r.getCaseFilter(),
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Spec.Name, err)
	}
	return []Suite{{Name: r.Spec.Name, Benchmarks: server}}, nil
}

func readBatches(suite tomltable.Table, key string, spec *Spec) {
	for i, table := range suite.ReadTables(key, "[[suite.batch]]") {
		batch := Batch{Name: fmt.Sprint("batch-", i+1)}
		table.ReadKeys(map[string]func(string){
			"name": func(key string) { batch.Name = table.ReadString(key) },
			"calls": func(key string) {
				for _, call := range table.ReadTables(key, `{ tool = "NAME", arguments = { … } } in a list`) {
					batch.Calls = append(batch.Calls, readCalls(call)...)
				}
			},
		}, nil)
		if len(batch.Calls) == 0 && table.Err() == nil {
			table.Errorf("", `this batch has no calls; write calls = [{ tool = "NAME" }]`)
		}
		if slices.ContainsFunc(spec.Batches, func(other Batch) bool { return other.Name == batch.Name }) {
			table.Errorf("name", "two batches are named %q", batch.Name)
		}
		spec.Batches = append(spec.Batches, batch)
	}
}

// readCalls returns the call that table describes, repeated as often as its key times says.
func readCalls(table tomltable.Table) []mcp.Call {
	call, repeatCount := mcp.Call{Arguments: map[string]any{}}, 1
	table.ReadKeys(map[string]func(string){
		"tool": func(key string) { call.Tool = table.ReadString(key) },
		"arguments": func(key string) {
			call.Arguments = table.ReadTable(key).Values()
			if _, err := json.Marshal(call.Arguments); err != nil {
				table.Errorf(key, "these arguments cannot be sent: %v", err)
			}
		},
		"times": func(key string) {
			const maxRepeatCount = 1000
			if n, ok := table.Values()[key].(int64); ok && n >= 1 && n <= maxRepeatCount {
				repeatCount = int(n)
			} else {
				table.Errorf(key, "times is not a whole number from 1 to %d", maxRepeatCount)
			}
		},
	}, func(string) string { return "" })
	if call.Tool == "" && table.Err() == nil {
		table.Errorf("", `this call names no tool; write tool = "NAME"`)
	}
	return slices.Repeat([]mcp.Call{call}, repeatCount)
}
