package workload

import (
	"embed"
	"slices"
)

//go:embed builtin/*.json
var builtin embed.FS

// Names lists the built-in workloads.
func Names() []string {
	return []string{"simple_tool_call", "multi_step_reasoning", "parallel_tool_invocation"}
}

// Builtin returns the built-in workload of that name.
func Builtin(name string) (Workload, bool) {
	if !slices.Contains(Names(), name) {
		return Workload{}, false
	}
	data, _ := builtin.ReadFile("builtin/" + name + ".json") // Parse fails if the file is missing
	w, err := Parse(name, data)
	if err != nil {
		panic(err)
	}
	return w, true
}

// All returns the built-in workloads.
func All() (all []Workload) {
	for _, name := range Names() {
		w, _ := Builtin(name)
		all = append(all, w)
	}
	return all
}
