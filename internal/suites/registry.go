// Package suites defines the kinds of suite that fathom.toml can select.
//
// To add a kind, write a [Factory] in a new file and list it in [NewRegistry]. The configuration
// takes its keys from the registry, and the pipeline gives its suites copies of the project,
// set-up, pairing, baselines and reports. capabilities.go lists the optional interfaces.
package suites

import (
	"context"
	"slices"
)

// NewRegistry returns the built-in kinds of suite. The first is measured when nothing is selected.
func NewRegistry() Registry {
	return Registry{
		goFactory{},
		commandFactory{},
		runFactory{},
		resultsFactory{},
		mcpFactory{},
		executorFactory{},
		workloadFactory{},
	}
}

// A Factory implements one kind of suite.
type Factory interface {
	// Describe returns the kind's name, keys and properties.
	Describe() Descriptor
	// CreateSuites returns the suites of one [Spec] on one side, after set-up has run there. An error on head
	// ends the run, and an error on base leaves the spec without a base. The caller closes the suites, even with an error.
	CreateSuites(ctx context.Context, request Request) ([]Suite, error)
}

// A Kind is the name of a kind of suite. It is also the default name of its suites.
type Kind string

// A Descriptor describes a kind of suite. Only Kind and SelectingKeys are required.
type Descriptor struct {
	Kind Kind
	// SelectingKeys are the keys of a [[suite]] table that select this kind.
	SelectingKeys []Key
	// OptionalKeys are further keys that the kind accepts, besides name, dir, env and setup. One of them
	// may be another kind's selecting key, which then does not select that kind.
	OptionalKeys []Key
	// NamesOwnSuites is set if a spec yields several suites with their own names. [Spec.Name] is then an optional prefix.
	NamesOwnSuites bool
	// ReadsResults is set if the kind runs nothing, and only reads [Spec.Results]. Otherwise its command writes that file, if there is one.
	ReadsResults bool
	// RunsScenarios is set if the kind runs the scenarios in place of fathom's own executor.
	RunsScenarios bool
}

// A Registry lists kinds of suite.
type Registry []Factory

// FindFactory returns the factory of kind, or nil.
func (r Registry) FindFactory(kind Kind) Factory {
	if i := slices.IndexFunc(r, func(f Factory) bool { return f.Describe().Kind == kind }); i >= 0 {
		return r[i]
	}
	return nil
}
