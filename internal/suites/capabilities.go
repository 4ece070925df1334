package suites

import (
	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/isolation"
)

// Optional interfaces of a [Factory].
type (
	// A SpecValidator rejects a [[suite]] table whose keys are valid one by one.
	SpecValidator interface {
		ValidateSpec(spec Spec) error
	}

	// A SetupHook is called on each side before any set-up command runs there.
	SetupHook interface {
		PrepareForSetup(request Request)
	}

	// A Compiler builds its suites from the project's source, and so always runs in a copy of the project.
	Compiler interface {
		// IsSourceFile reports whether the build may read the file name, which the report must then not overwrite.
		IsSourceFile(name string) bool
		// IsImplicitInput reports whether the ignored file name is a fixture by convention, and so is never withheld.
		IsImplicitInput(name string) bool
	}

	// A FileLister reads files that its spec names, and no others. A spec that names none runs without a copy of the project.
	FileLister interface {
		// ListSpecFiles returns paths that are absolute or relative to spec.Dir.
		ListSpecFiles(spec Spec) []string
	}

	// A CostEstimator calls a model provider, which may cost money.
	CostEstimator interface {
		// EstimateCost validates request.Spec and prices it, without calling the provider.
		EstimateCost(request EstimateRequest) ([]bench.CostItem, error)
	}
)

// An EstimateRequest is the input of [CostEstimator.EstimateCost].
type EstimateRequest struct {
	Spec Spec
	// Dir is the spec's directory in the working tree.
	Dir string
	Settings
	// EarlierResults holds results on the same model, whose token counts improve the estimate.
	EarlierResults []bench.Result
	// RunsHeadTwice is set if head is both checked against a baseline and saved as one.
	RunsHeadTwice bool
}

// Optional interfaces of a [Suite.Benchmarks]. See also [isolation.InputClassifier] and [isolation.FileOpener].
// File names are slash-separated and relative to the project root.
type (
	// A Builder must be compiled before it runs.
	Builder = isolation.Builder

	// A NativeBuilder may compile C or assembly, which can include a file by its absolute path.
	NativeBuilder interface {
		HasProjectNativeCode() bool
	}

	// An InputLister knows which files are compiled into it.
	InputLister interface {
		ListInputs() []string
	}

	// An ImpactAssessor can tell that a change does not affect it, so that it need not be measured.
	ImpactAssessor interface {
		// AssessImpact is called on head. base is the same suite on the other side.
		AssessImpact(base bench.Suite, changedFiles []string) Impact
	}

	// A ToolchainReporter names the compiler that builds it.
	ToolchainReporter interface {
		// Toolchain returns the version, or "" if it is unknown.
		Toolchain() string
	}

	// A Renamable suite has a name that can differ between the sides, as when a Go module is renamed.
	Renamable interface {
		// GetStableID identifies the suite among those of its spec, whatever its name.
		GetStableID() string
		// MayHaveProduced reports whether the stored result could be this suite's, under an earlier name.
		MayHaveProduced(result bench.Result) bool
	}

	// A ResultSelector comes from a spec that selects suites by a wildcard.
	ResultSelector interface {
		// SelectsResult reports whether that wildcard would select the stored result if head still had its suite.
		SelectsResult(result bench.Result) bool
	}
)

// An Impact specifies whether a change can affect a suite.
type Impact int

// The impacts.
const (
	// Affected means that the suite must be measured.
	Affected Impact = iota
	// AffectedIfOpened means that the program is the same on both sides, but may open a changed file.
	AffectedIfOpened
	// Unaffected means that the program is the same, and cannot open a changed file.
	Unaffected
)
