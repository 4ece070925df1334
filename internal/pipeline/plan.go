package pipeline

import (
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/workspace"
)

// A plan is what a run will measure, as far as the configuration determines it.
type plan struct {
	Run
	suites.Mode
	selections []*selection
	// savedExecutable is [suites.Settings.SavedExecutable].
	savedExecutable string
	// modelNotes holds the report's notes about agent workloads.
	modelNotes []string
}

// A selection is a spec with the factory of its kind.
type selection struct {
	suites.Spec
	factory suites.Factory
	index   int
}

// buildPlan selects the configured specs or, if there are none, the registry's default kind.
func (r Run) buildPlan(mode suites.Mode) *plan {
	c, specs := r.Config, r.Config.Suites
	if len(specs) == 0 && (!mode.MeasuresFathom || len(c.Scenarios) == 0) {
		specs = []suites.Spec{{Kind: c.Registry[0].Describe().Kind, Tags: c.Tags}}
	}
	p := &plan{Run: r, Mode: mode}
	for i, spec := range specs {
		p.selections = append(p.selections, &selection{spec, c.Registry.FindFactory(spec.Kind), i})
	}
	return p
}

// implements reports whether the factory of s has the optional interface T.
func implements[T any](s *selection) bool {
	_, ok := s.factory.(T)
	return ok
}

func (s *selection) readsResults() bool  { return s.factory.Describe().ReadsResults }
func (s *selection) writesResults() bool { return s.Results != "" && !s.readsResults() }
func (s *selection) runsScenarios() bool { return s.factory.Describe().RunsScenarios }

// runsPrograms reports whether s runs code that fathom does not build itself.
func (s *selection) runsPrograms() bool { return !implements[suites.Compiler](s) && !s.readsResults() }

// usesProjectFiles is false for a selection that is built into fathom.
func (s *selection) usesProjectFiles() bool {
	lister, ok := s.factory.(suites.FileLister)
	return !ok || len(lister.ListSpecFiles(s.Spec)) > 0
}

// getResultsPath returns the path of s.Results, absolute or relative to the run's directory.
func (s *selection) getResultsPath() string { return fspath.MakeAbsolute(s.Dir, s.Results) }

func (p *plan) hasSelection(matches func(*selection) bool) bool {
	return slices.ContainsFunc(p.selections, matches)
}

func (p *plan) callsModel() bool { return p.hasSelection(implements[suites.CostEstimator]) }

func (p *plan) hasSetup() bool {
	return p.Config.Setup != "" || p.hasSelection(func(s *selection) bool { return s.Setup != "" })
}

// needsIsolation reports whether any selection builds the project's code or is compared with another
// version. Otherwise commands run in the working tree, with everything that is installed there.
func (p *plan) needsIsolation(hasRepository bool) bool {
	return p.hasSelection(func(s *selection) bool {
		if (s.readsResults() && !hasRepository) || (!s.usesProjectFiles() && !p.hasSetup()) {
			return false
		}
		return implements[suites.Compiler](s) || p.hasSetup() || p.Config.SaveBaseline != "" || p.HasBase
	})
}

func (p *plan) getWorkspaceOptions() workspace.Options {
	opts := workspace.Options{
		Dir: p.Dir, Env: p.Env, FetchEnv: p.FetchEnv, CommitOnly: p.CommitOnly,
		UsesDirAsRoot: p.hasSelection((*selection).runsPrograms) && p.needsIsolation(false),
		OutputFile:    p.Config.OutputFile, ProfileDir: p.Config.ProfileDir, BaselineDir: p.Config.BaselineDir,
	}
	for _, s := range p.selections {
		if s.Results != "" {
			opts.ResultFiles = append(opts.ResultFiles, s.getResultsPath())
		}
	}
	return opts
}

func (p *plan) getIsolationOptions() isolation.Options {
	opts := isolation.Options{Commands: []string{p.Config.Setup}, Variables: slices.Clone(p.Env), HasSetup: p.hasSetup(), HasBase: p.HasBase}
	for _, s := range p.selections {
		opts.Commands, opts.Variables = append(opts.Commands, s.Command, s.Setup, s.Before, s.Results), append(opts.Variables, s.Env...)
	}
	return opts
}

func (p *plan) getSuiteSettings() suites.Settings {
	c := p.Config
	settings := suites.Settings{
		Mode: p.Mode, Sampling: c.GetSamplingOptions(), HasFixedIterations: c.IsSet("iterations"), Scenarios: c.Scenarios,
		IsPaid: c.Live.Paid(), ToolLatency: c.Live.ToolLatency, SavedExecutable: p.savedExecutable,
	}
	if p.ModelCalls != nil {
		settings.ModelRunner = p.ModelCalls.runner
	}
	return settings
}

func (p *plan) getSamplingOptions() bench.Options {
	opts := p.Config.GetSamplingOptions()
	opts.Progress = p.Progress
	return opts
}

func (p *plan) reportProgress(progress bench.Progress) {
	if p.Progress != nil {
		p.Progress(progress)
	}
}
