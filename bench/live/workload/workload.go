// Package workload describes a task for an agent: a prompt, simulated tools and an expected
// number of turns. Workload files use adk-bench's JSON schema.
package workload

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"slices"
	"time"
)

// SchemaVersion is the newest version of the file format.
const SchemaVersion = 1

// A Workload is one task. Create one with [Load], [Parse] or [Builtin].
type Workload struct {
	SchemaVersion int    `json:"schemaVersion"`
	Name          string `json:"name"`
	Description   string `json:"description"`
	// Model is the model that a harness must call. The runner overwrites it with the
	// configured model.
	Model string `json:"model"`
	Agent Agent  `json:"agent"`
	// ExpectedTurns counts the model's replies, the final answer included.
	ExpectedTurns int `json:"expectedTurns"`
	// ExpectedCalls, if set, names the tools that each turn except the last must call. It is
	// an extension of adk-bench's schema.
	ExpectedCalls [][]string `json:"expectedCalls,omitempty"`
	// OutputSchema, if set, is the JSON schema of the final answer.
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Metadata     json.RawMessage `json:"metadata,omitempty"`
}

// An Agent holds the prompt and the tool declarations.
type Agent struct {
	Instructions string `json:"instructions"`
	UserMessage  string `json:"userMessage"`
	Tools        Tools  `json:"tools,omitempty"`
}

// Tools is encoded as a JSON object keyed by tool name. Decoding sorts it by name, so the key
// order in a file has no effect.
type Tools []Tool

// A Tool is a simulated tool, which returns FixedResponse after SimulatedLatencyMs.
type Tool struct {
	Name        string `json:"-"`
	Description string `json:"description"`
	// Parameters is the JSON schema of the arguments.
	Parameters         json.RawMessage `json:"parameters"`
	SimulatedLatencyMs float64         `json:"simulatedLatencyMs"`
	FixedResponse      json.RawMessage `json:"fixedResponse"`
}

// Latency returns SimulatedLatencyMs as a duration.
func (t Tool) Latency() time.Duration {
	return time.Duration(t.SimulatedLatencyMs * float64(time.Millisecond))
}

// Find returns the named tool.
func (ts Tools) Find(name string) (Tool, bool) {
	if i := slices.IndexFunc(ts, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return ts[i], true
	}
	return Tool{}, false
}

// MarshalJSON encodes ts as an object. It does not escape HTML, because escapes in a tool's
// response would be sent to the model and count as tokens.
func (ts Tools) MarshalJSON() ([]byte, error) {
	toolsByName := make(map[string]Tool, len(ts))
	for _, t := range ts {
		toolsByName[t.Name] = t
	}
	return jsonv2.Marshal(toolsByName, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
}

// WithToolLatency returns a copy of w in which every tool has latency d.
func (w Workload) WithToolLatency(d time.Duration) Workload {
	w.Agent.Tools = slices.Clone(w.Agent.Tools)
	for i := range w.Agent.Tools {
		w.Agent.Tools[i].SimulatedLatencyMs = float64(d) / float64(time.Millisecond)
	}
	return w
}

// MaxTurns returns the number of turns after which an unfinished run is aborted.
func (w Workload) MaxTurns() int { return 2*w.ExpectedTurns + 2 }
