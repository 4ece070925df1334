package suites

import (
	"context"
	"path"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/process"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

// Executor is the kind that runs the scenarios on the project's own tool executor.
const Executor Kind = "executor"

type executorFactory struct{}

func (executorFactory) Describe() Descriptor {
	return Descriptor{Kind: Executor, SelectingKeys: []Key{newCommandKey("executor")}, NamesOwnSuites: true, RunsScenarios: true}
}

func (executorFactory) CreateSuites(_ context.Context, r Request) ([]Suite, error) {
	suites, err := CreateScenarios(r.Scenarios, scenario.Options{
		Command: process.NewShellCommand(r.Spec.Command).Args, Dir: r.Environment.Dir, Env: r.Environment.Variables, Temp: r.Workspace.Temp,
	})
	for i := range suites {
		suites[i].Name = r.Spec.QualifyName(suites[i].Name)
	}
	return suites, err
}

// CreateScenarios returns a suite for each of names, or for every scenario if names is nil, on the executor that opts describes.
func CreateScenarios(names []string, opts scenario.Options) (suites []Suite, err error) {
	if names == nil {
		names = scenario.ListNames()
	}
	for _, name := range names {
		sampler, err := scenario.New(name, opts)
		if err != nil {
			return nil, err
		}
		suites = append(suites, Suite{Name: name, Benchmarks: sampler, IsProfilable: true})
	}
	return suites, nil
}

// IsScenarioResult reports whether the stored result is from a scenario, on any executor.
func IsScenarioResult(result bench.Result) bool {
	return slices.Contains(scenario.ListNames(), path.Base(result.Suite)) && !isGoBenchmark(result)
}
