package workload

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/internal/jsonerror"
	"github.com/org/fathom-bench/internal/textfile"
)

// The limits of a workload.
const (
	maxBytes     = 4 << 20
	maxDepth     = 64
	maxTurns     = 100
	maxTools     = 512
	maxLatencyMs = 60_000
)

// Load reads a workload file.
func Load(path string) (Workload, error) {
	file, err := os.Open(path)
	if err != nil {
		return Workload{}, err
	}
	defer file.Close()
	data, err := textfile.Read(file, maxBytes)
	if err != nil {
		return Workload{}, err
	}
	return Parse(path, data)
}

// Parse decodes and validates the workload in data, ignoring unknown keys. Errors start with
// location.
func Parse(location string, data []byte) (Workload, error) {
	if len(data) > maxBytes {
		return Workload{}, fmt.Errorf("%s: a workload may be up to %d MiB", location, maxBytes>>20)
	}
	w := Workload{SchemaVersion: SchemaVersion}
	err := json.Unmarshal(data, &w)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Workload{}, fmt.Errorf("%s:%d: this is not valid JSON: %w", location, textfile.FindJSONErrorLine(data, err), err)
	}
	if line := findExcessiveNestingLine(data); line > 0 {
		return Workload{}, fmt.Errorf("%s:%d: a workload may nest up to %d levels", location, line, maxDepth)
	}
	if version := gjson.GetBytes(data, "schemaVersion").Int(); version > SchemaVersion {
		err = fmt.Errorf("schemaVersion %d is newer than this fathom, which reads %d", version, SchemaVersion)
	}
	if err = jsonerror.Explain(err, ""); err == nil {
		w.OutputSchema, w.Metadata = compactJSON(w.OutputSchema, ""), compactJSON(w.Metadata, "")
		err = w.validate()
	}
	if err != nil {
		return Workload{}, fmt.Errorf("%s: %w", location, err)
	}
	return w, nil
}

// findExcessiveNestingLine returns the line at which data exceeds maxDepth, or 0. The limit
// exists because the time to validate a value grows steeply with the depth of its schema.
func findExcessiveNestingLine(data []byte) int {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for decoder.StackDepth() <= maxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return 0
		}
	}
	return 1 + bytes.Count(data[:decoder.InputOffset()], []byte("\n"))
}

// UnmarshalJSON decodes an object that maps names to tools, and sorts the tools by name.
func (ts *Tools) UnmarshalJSON(data []byte) error {
	object := gjson.ParseBytes(data)
	if object.Type == gjson.Null {
		return nil
	}
	if !object.IsObject() {
		return errors.New(`agent.tools must be an object with a key for each tool, such as {"lookup": {...}}`)
	}
	for name, value := range object.ForEach {
		t := Tool{Name: name.String()}
		if err := json.Unmarshal([]byte(value.Raw), &t); err != nil {
			// The cause is not wrapped, because its path and offset are relative to this tool.
			return errors.New(jsonerror.Explain(err, "agent.tools."+t.Name).Error())
		}
		t.Parameters, t.FixedResponse = compactJSON(t.Parameters, ""), compactJSON(t.FixedResponse, `{"status":"success"}`)
		*ts = append(*ts, t)
	}
	slices.SortFunc(*ts, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// compactJSON removes white space from value, so that formatting does not affect token counts.
// If value is absent or null it returns fallback, or nil if fallback is empty.
func compactJSON(value json.RawMessage, fallback string) json.RawMessage {
	var out bytes.Buffer
	if json.Compact(&out, value) == nil && out.String() != "null" {
		return out.Bytes()
	}
	if fallback == "" {
		return nil
	}
	return json.RawMessage(fallback)
}

func (w Workload) validate() error {
	for _, required := range [][2]string{{"name", w.Name}, {"agent.instructions", w.Agent.Instructions}, {"agent.userMessage", w.Agent.UserMessage}} {
		if strings.TrimSpace(required[1]) == "" {
			return fmt.Errorf("%s is missing or empty", required[0])
		}
	}
	switch {
	case w.SchemaVersion < 1:
		return fmt.Errorf("schemaVersion is %d; write %d", w.SchemaVersion, SchemaVersion)
	case w.ExpectedTurns < 1 || w.ExpectedTurns > maxTurns:
		return fmt.Errorf("expectedTurns is missing or not from 1 to %d; it counts the model's replies, the final answer included", maxTurns)
	case w.ExpectedTurns > 1 && len(w.Agent.Tools) == 0:
		return fmt.Errorf("expectedTurns is %d, but without agent.tools a run has one turn", w.ExpectedTurns)
	case len(w.Agent.Tools) > maxTools:
		return fmt.Errorf("agent.tools has %d tools, and the limit is %d", len(w.Agent.Tools), maxTools)
	case w.OutputSchema != nil && !gjson.ParseBytes(w.OutputSchema).IsObject():
		return errors.New("outputSchema must be a JSON schema, which is an object")
	}
	return errors.Join(w.Agent.Tools.validate(), w.validateCalls())
}

func (ts Tools) validate() error {
	validName := regexp.MustCompile(`^[\w-]+$`)
	const maxNameLength = 64
	seen := map[string]bool{}
	for _, t := range ts {
		switch location := "agent.tools." + t.Name; {
		case len(t.Name) > maxNameLength || !validName.MatchString(t.Name):
			return fmt.Errorf("agent.tools: providers reject the name %.80q; write up to %d letters, digits, '_' and '-'", t.Name, maxNameLength)
		case seen[t.Name]:
			return fmt.Errorf("%s is defined twice", location)
		case !gjson.ParseBytes(t.Parameters).IsObject():
			return fmt.Errorf(`%s.parameters is missing or is not a JSON schema; for no arguments write {"type": "object"}`, location)
		case t.SimulatedLatencyMs < 0 || t.SimulatedLatencyMs > maxLatencyMs:
			return fmt.Errorf("%s.simulatedLatencyMs is %v; it must be from 0 to %d", location, t.SimulatedLatencyMs, maxLatencyMs)
		}
		seen[t.Name] = true
	}
	return nil
}

func (w Workload) validateCalls() error {
	if w.ExpectedCalls != nil && len(w.ExpectedCalls) != w.ExpectedTurns-1 {
		return fmt.Errorf("expectedCalls lists %d turns, but with expectedTurns %d it must list %d", len(w.ExpectedCalls), w.ExpectedTurns, w.ExpectedTurns-1)
	}
	for turn, names := range w.ExpectedCalls {
		if len(names) == 0 || len(names) > maxTools {
			return fmt.Errorf("expectedCalls[%d] must name from 1 to %d calls", turn, maxTools)
		}
		for _, name := range names {
			if _, ok := w.Agent.Tools.Find(name); !ok {
				return fmt.Errorf("expectedCalls[%d] names %.80q, which is not in agent.tools", turn, name)
			}
		}
	}
	return nil
}
