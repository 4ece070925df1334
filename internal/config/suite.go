package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/internal/suites"
)

// Agents is the kind of suite that runs agent workloads.
const Agents = suites.Workload

// HasKind reports whether a suite of the given kind is selected.
func (c Config) HasKind(kind suites.Kind) bool {
	return slices.ContainsFunc(c.Suites, func(spec suites.Spec) bool { return spec.Kind == kind })
}

// ensureSpec returns the first spec of the given kind, and appends one if there is none.
func (c *Config) ensureSpec(kind suites.Kind) *suites.Spec {
	if !c.HasKind(kind) {
		c.Suites = append(c.Suites, suites.Spec{Kind: kind})
	}
	return &c.Suites[slices.IndexFunc(c.Suites, func(spec suites.Spec) bool { return spec.Kind == kind })]
}

// newCommandParser returns the parser of an option that adds a spec of the given kind, with the option's value as its command.
func newCommandParser(kind suites.Kind) func(*Config, string) error {
	return func(c *Config, command string) error {
		c.Suites = append(c.Suites, suites.Spec{Kind: kind, Command: command})
		return nil
	}
}

// mergeResultsIntoRuns treats each results option that accompanies a run option as the file that the command writes.
func mergeResultsIntoRuns(specs []suites.Spec) []suites.Spec {
	for i := 0; i < len(specs); i++ {
		resultsIndex := slices.IndexFunc(specs, func(spec suites.Spec) bool { return spec.Kind == suites.Results })
		if specs[i].Kind == suites.Run && resultsIndex > i {
			specs[i].Results = specs[resultsIndex].Results
			specs = slices.Delete(specs, resultsIndex, resultsIndex+1)
		}
	}
	return specs
}

// applySpecDefaults sets the Tags, Before and Name that each spec omits, and checks that the names are unique.
func (c *Config) applySpecDefaults() error {
	unnamedCounts, usedNames := map[suites.Kind]int{}, map[string]bool{}
	for i := range c.Suites {
		spec := &c.Suites[i]
		spec.Tags, spec.Before = cmp.Or(spec.Tags, c.Tags), cmp.Or(spec.Before, c.Before)
		if spec.Name == "" && !c.Registry.FindFactory(spec.Kind).Describe().NamesOwnSuites {
			spec.Name = string(spec.Kind)
			if unnamedCounts[spec.Kind]++; unnamedCounts[spec.Kind] > 1 {
				spec.Name += fmt.Sprint("-", unnamedCounts[spec.Kind])
			}
		}
		if spec.Name != "" && usedNames[spec.Name] {
			return fmt.Errorf("%s: two suites are named %q; give each its own name", c.File, spec.Name)
		}
		usedNames[spec.Name] = true
	}
	return nil
}
