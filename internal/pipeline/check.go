package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/suites/scenario"
	"github.com/org/fathom-bench/internal/workspace"
)

// CheckBaseline compares the working tree with the saved baseline name, whose code is run again, paired,
// wherever possible. Results that a partial save retained are compared by running their own code.
func (r Run) CheckBaseline(ctx context.Context, name string) (*bench.Comparison, error) {
	saved, err := r.GetBaselineStore().Load(name)
	if err != nil {
		return nil, err
	}
	if err := r.CheckModelCost(false); err != nil { // here, so that all parts share one cost limit
		return nil, err
	}
	mode := suites.Mode{HasBase: true, MeasuresFathom: true}
	s, err := r.prepareHead(ctx, mode, nil)
	if err != nil {
		return nil, err
	}
	if len(s.head.files) == 0 && !slices.ContainsFunc(s.head.suites, func(one suite) bool { return mayHaveResults(saved, one) }) {
		s.close()
		return nil, errors.Join(checkFilterUnset(r.Config),
			fmt.Errorf("baseline %q has none of the suites selected now; select those it was saved with, or save it again", name))
	}
	parts := partitionBaseline(s, saved)
	var comparisons []*bench.Comparison
	for index := range parts.baselines {
		if index > 0 { // each version of base needs its own workspace
			if s, err = r.prepareHead(ctx, mode, nil); err != nil {
				return nil, err
			}
		}
		s.Config.Sampling.Budget = parts.allocateBudget(r.Config.Sampling.Budget, comparisons)
		c, err := checkPart(ctx, s, name, parts, index)
		s.close()
		if err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	c := parts.mergeComparisons(comparisons, r.Config.Sampling.Rules)
	c.Baseline = name
	return c, nil
}

// checkPart compares head with the version of the baseline's code at index.
func checkPart(ctx context.Context, s *session, name string, parts *partition, index int) (*bench.Comparison, error) {
	saved := parts.baselines[index]
	if err := s.checkSameModel(name, saved); err != nil {
		return nil, err
	}
	if saved.Live != nil {
		s.savedExecutable = findSavedExecutable(s.GetBaselineStore(), saved)
	}
	if err := restoreBase(ctx, s, saved); err != nil {
		return nil, err
	}
	if err := errors.Join(addSourcelessSuites(ctx, s), pairBuiltInScenarios(s, saved)); err != nil {
		return nil, err
	}
	parts.restrictSession(s, index)
	return compareSides(ctx, s, Base{Commit: saved.Commit, Stored: saved})
}

// mayHaveResults reports whether saved has results of s, under its current name or an earlier one.
func mayHaveResults(saved *baseline.Baseline, s suite) bool {
	renamable, isRenamable := s.Benchmarks.(suites.Renamable)
	return hasStoredSuite(saved, s.Name) || (isRenamable && slices.ContainsFunc(saved.Results.Results, renamable.MayHaveProduced))
}

// restoreBase prepares the code that saved measured as s.base. If that code is unavailable, s.base has an error and no suites.
func restoreBase(ctx context.Context, s *session, saved *baseline.Baseline) (err error) {
	w := s.workspace
	hasProjectResults := slices.ContainsFunc(saved.Results.Results, func(r bench.Result) bool { return !slices.Contains(scenario.ListNames(), r.Suite) })
	switch {
	case w.Root == "" || len(s.selections) == 0 || (saved.Kept.Executable != "" && !hasProjectResults):
	case saved.Kept.Source != "" && !s.GetBaselineStore().HasSource(saved.Kept.Source):
	case saved.Kept.Source != "":
		if err = s.GetBaselineStore().RestoreSource(ctx, saved.Kept.Source, w.GetCopyRoot(workspace.Base)); err == nil {
			return s.setUpBase(ctx)
		}
	case saved.Commit != "" && w.Repo != nil:
		if _, err = w.Repo.ResolveCommit(ctx, saved.Commit); err == nil {
			return s.prepareBaseCommit(ctx, saved.Commit)
		}
	}
	if s.base = newUnavailableBase(&bench.RunError{Reason: "has no code to run again"}); err != nil {
		s.base.err = &bench.RunError{Reason: "could not be checked out", Output: err.Error()}
	}
	return context.Cause(ctx)
}

// findSavedExecutable returns the path of the fathom executable that measured saved, or "" if it is missing or is for another platform.
func findSavedExecutable(store baseline.Store, saved *baseline.Baseline) string {
	path, err := store.GetExecutablePath(saved.Kept.Executable)
	if err != nil || saved.Host.OS != runtime.GOOS || saved.Host.Arch != runtime.GOARCH {
		return ""
	}
	return path
}

// addSourcelessSuites gives a base that has no usable source the suites that need only the saved executable.
func addSourcelessSuites(ctx context.Context, s *session) error {
	for _, sel := range s.selections {
		if s.base.err == nil || sel.usesProjectFiles() {
			continue
		}
		env, err := s.workspace.CreateEnvironment(s.base.Side, "", strconv.Itoa(sel.index), sel.Env)
		if err != nil {
			return err
		}
		s.guard.Redirector.RedirectVariables(env)
		created, err := sel.factory.CreateSuites(ctx, newRequest(s, sel.Spec, env))
		for _, one := range created {
			s.base.suites, s.openSamplers = append(s.base.suites, suite{Suite: one, selection: sel}), append(s.openSamplers, one.Benchmarks)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pairBuiltInScenarios runs the built-in scenarios in subprocesses: of the saved executable on base, and of this one on head.
func pairBuiltInScenarios(s *session, saved *baseline.Baseline) error {
	savedExecutable := findSavedExecutable(s.GetBaselineStore(), saved)
	if savedExecutable == "" || !slices.ContainsFunc(s.head.suites, suite.isBuiltIn) {
		return nil
	}
	currentExecutable, err := os.Executable()
	if err != nil {
		return err
	}
	s.head.suites = slices.DeleteFunc(s.head.suites, suite.isBuiltIn)
	env, _ := workspace.SplitCredentials(s.Env)
	for target, executable := range map[*side]string{s.base: savedExecutable, s.head: currentExecutable} {
		builtIn, err := s.createBuiltInScenarios(scenario.Options{Command: []string{executable, "exec"}, Dir: s.workspace.Temp, Env: env})
		if err != nil {
			return err
		}
		target.suites = append(target.suites, builtIn...)
	}
	return nil
}
