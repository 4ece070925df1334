package executor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Registry is a fixed set of tools. It is safe for concurrent use.
type Registry struct {
	tools map[string]*Tool
}

// NewRegistry registers tools. It returns an error for a duplicate name or an invalid [Spec], such
// as one without Access.
func NewRegistry(tools ...Tool) (*Registry, error) {
	r := &Registry{tools: make(map[string]*Tool, len(tools))}
	for _, tool := range tools {
		err := tool.err
		switch {
		case tool.bindArguments == nil:
			err = errors.New("it was not made by NewTool")
		case r.tools[tool.name] != nil:
			err = errors.New("another tool has that name")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot register tool %q: %w", tool.name, err)
		}
		r.tools[tool.name] = &tool
	}
	return r, nil
}

// Definitions returns the definition of each tool, sorted by name.
func (r *Registry) Definitions() ([]Definition, error) {
	definitions := make([]Definition, 0, len(r.tools))
	for _, name := range r.listNames() {
		tool := r.tools[name]
		schema, err := tool.marshalSchema()
		if err != nil {
			return nil, fmt.Errorf("arguments of tool %q: %w", name, err)
		}
		definitions = append(definitions, Definition{name, tool.description, schema})
	}
	return definitions, nil
}

// Call runs the tool called name directly, without an [Executor]'s ordering, limits or panic
// recovery. [CodeOf] returns the code of the error.
func (r *Registry) Call(ctx context.Context, name, arguments string) (string, error) {
	tool, err := r.findTool(name)
	if err != nil {
		return "", err
	}
	call, err := tool.bindArguments(arguments)
	if err != nil {
		return "", err
	}
	return call.runTool(ctx)
}

func (r *Registry) findTool(name string) (*Tool, error) {
	if tool := r.tools[name]; tool != nil {
		return tool, nil
	}
	return nil, Errorf(UnknownTool, "there is no tool %q; the tools are %s", name, strings.Join(r.listNames(), ", "))
}

func (r *Registry) listNames() []string { return slices.Sorted(maps.Keys(r.tools)) }
