package pipeline

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/workspace"
)

// A side is one version of the code, with its suites.
type side struct {
	*workspace.Side
	suites []suite
	// files holds the suites that were read from result files.
	files []suite
	// err is why none of the project's suites can run on this side.
	err error
	// selectionErrs holds the same for single selections.
	selectionErrs map[*selection]error
	// setupReferenceErr is set if the top-level set-up refers to the working tree, and accesses cannot be observed.
	setupReferenceErr error
	// setupFault is set if the top-level set-up opened head's code.
	setupFault *isolation.Fault
}

// A suite is a [suites.Suite] on one side. The zero value stands for a suite that the side lacks.
type suite struct {
	suites.Suite
	// selection is nil for a built-in scenario.
	selection *selection
	// env is nil if the suite runs none of the project's code.
	env *workspace.Environment
	// command is the shell command that it runs, with paths redirected, or "".
	command string
	// setupFault is that of its side, or of its selection's own set-up.
	setupFault *isolation.Fault
}

// newUnavailableBase returns a base that has no source, because of err.
func newUnavailableBase(err error) *side { return &side{Side: &workspace.Side{}, err: err} }

func (s suite) isBuiltIn() bool { return s.selection == nil }

func (s suite) getSubject() isolation.Subject {
	return isolation.Subject{Suite: s.Benchmarks, Environment: s.env, Command: s.command}
}

func (s *side) hasSuite(name string) bool {
	return slices.ContainsFunc(s.suites, func(other suite) bool { return other.Name == name })
}

// findFailure returns why s has no counterpart of headSuite, or nil if the suite is simply new.
func (s *side) findFailure(headSuite suite) error {
	if headSuite.isBuiltIn() {
		return &bench.RunError{Reason: "has no kept executable that runs here"}
	}
	return cmp.Or(s.err, s.selectionErrs[headSuite.selection])
}

// getToolchain returns the version of the compiler that builds the side's suites, or else that of fathom's own.
func (s *side) getToolchain() string {
	for _, suite := range s.suites {
		if reporter, ok := suite.Benchmarks.(suites.ToolchainReporter); ok && reporter.Toolchain() != "" {
			return reporter.Toolchain()
		}
	}
	return runtime.Version()
}

// describeHost returns measured, with the CPU that the first result file states if nothing was sampled.
func (s *side) describeHost(measured host.Record) host.Record {
	if len(s.suites) == 0 && len(s.files) > 0 {
		if stated := s.files[0].ResultFile.Host; stated.CPU != "" {
			measured.CPU, measured.Cores = stated.CPU, cmp.Or(max(stated.Cores, 0), measured.Cores)
		}
	}
	return measured
}

func listSamplers(list []suite) (samplers []bench.Named) {
	for _, s := range list {
		samplers = append(samplers, bench.Named{Name: s.Name, Suite: s.Benchmarks})
	}
	return samplers
}
