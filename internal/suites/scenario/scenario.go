// Package scenario measures a tool executor on nine fixed workloads that need
// no network and no model.
//
// The executor is the built-in one, or any program that implements the protocol of
// `fathom exec`. Both are driven the same way and give the same rows. Times are
// those the executor reports, and every answer is checked.
package scenario

import (
	"fmt"
	"strings"

	"github.com/org/fathom-bench/bench"
)

// Options select the executor to measure. The zero value selects the built-in one.
type Options struct {
	// Command is the program and its arguments. Each session starts a new process.
	Command []string
	// Dir and Env are the program's working directory and environment, as in [os/exec.Cmd]. FATHOM_ROOT is added,
	// with the path of the fixture directory.
	Dir string
	Env []string
	// Temp is the parent of the fixture directory. Empty means [os.TempDir].
	Temp string
}

type scenario struct {
	name string
	// createWorkloads writes the fixtures, and returns the workloads that use them.
	createWorkloads func(*fixtureDirectory) []*workload
}

func listScenarios() []scenario {
	return []scenario{
		{"dispatch", createDispatchWorkloads},
		{"parallel-io", createParallelIOWorkloads},
		{"parallel-cpu", createParallelCPUWorkloads},
		{"mixed", createMixedWorkloads},
		{"parse-scale", createParseScaleWorkloads},
		{"extract-json", createExtractJSONWorkloads},
		{"feed-parse", createFeedParseWorkloads},
		{"code-map", createCodeMapWorkloads},
		{"memory", createMemoryWorkloads},
	}
}

// ListNames lists the scenarios.
func ListNames() (names []string) {
	for _, s := range listScenarios() {
		names = append(names, s.name)
	}
	return names
}

// New returns the named scenario. Nothing is written or started until it is used.
func New(name string, opts Options) (bench.Suite, error) {
	for _, s := range listScenarios() {
		if s.name == name {
			return &suite{scenario: s, opts: opts}, nil
		}
	}
	return nil, fmt.Errorf("unknown scenario %q; the scenarios are %s", name, strings.Join(ListNames(), ", "))
}
