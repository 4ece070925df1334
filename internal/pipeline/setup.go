package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/workspace"
)

// setUpSide runs the set-up commands on target, and creates the suites of every selection.
// It returns a selection's error on head, and records it in target on base.
func setUpSide(ctx context.Context, s *session, target *side) error {
	if err := s.outputWatcher.AddSide(ctx, target.Side); err != nil {
		return err
	}
	env, err := createEnvironment(s, target, nil)
	if err != nil {
		return err
	}
	for _, sel := range s.selections {
		if hook, ok := sel.factory.(suites.SetupHook); ok {
			if env, err := createEnvironment(s, target, sel); err == nil { // createSuites reports the error
				hook.PrepareForSetup(newRequest(s, sel.Spec, env))
			}
		}
	}
	if target.setupFault, target.err = s.guard.RunSetup(ctx, env, s.Config.Setup); target.err != nil {
		return context.Cause(ctx)
	}
	if !s.guard.WorkingTree.IsActive() {
		target.setupReferenceErr = s.guard.CheckWorkingTreeReferences(env, s.Config.Setup)
	}
	target.selectionErrs = map[*selection]error{}
	for _, sel := range s.selections {
		if err := createSuites(ctx, s, target, sel); err != nil && target.IsHead {
			return err
		} else if err != nil {
			target.selectionErrs[sel] = err
		}
	}
	for _, sel := range s.selections {
		if w := s.workspace; target.Root != "" && sel.writesResults() {
			// This fails behind a link out of the copy. The harness's suite then preserves the stale file itself.
			_ = target.RemoveFiles(fspath.GetRelativeNames(w.Root, w.ResolvePath(sel.getResultsPath())))
		}
	}
	return context.Cause(ctx)
}

// createEnvironment returns the isolated environment of sel on target. If sel is nil, it is that of the top-level set-up.
func createEnvironment(s *session, target *side, sel *selection) (*workspace.Environment, error) {
	var spec suites.Spec
	tempName := "all"
	if sel != nil {
		spec, tempName = sel.Spec, strconv.Itoa(sel.index)
	} else if len(s.selections) == 1 {
		tempName = "0" // so that the top-level set-up can leave files for the only suite
	}
	env, err := s.workspace.CreateEnvironment(target.Side, spec.Dir, tempName, spec.Env)
	switch _, isMissing := errors.AsType[*workspace.MissingDirectoryError](err); {
	case isMissing && target.IsHead:
		return nil, fmt.Errorf("%s: dir: there is no directory %s", s.Config.File, spec.Dir)
	case isMissing:
		return nil, &bench.RunError{Reason: err.Error()}
	case err != nil:
		return nil, err
	}
	s.guard.Redirector.RedirectVariables(env)
	// A compiler separates the caches of its own builds.
	onlyCompiles := sel != nil && implements[suites.Compiler](sel) && sel.Setup == ""
	if s.HasBase && !onlyCompiles && (s.hasSetup() || s.hasSelection((*selection).runsPrograms)) {
		s.guard.SeparateBuildCaches(env)
	}
	return env, nil
}

func newRequest(s *session, spec suites.Spec, env *workspace.Environment) suites.Request {
	return suites.Request{Spec: spec, Environment: env, Workspace: s.workspace, Guard: s.guard, Settings: s.getSuiteSettings(), AddNote: s.addModelNote}
}

// createSuites runs the set-up of sel on target, and adds the suites that sel yields there.
func createSuites(ctx context.Context, s *session, target *side, sel *selection) error {
	env, err := createEnvironment(s, target, sel)
	if err != nil {
		return err
	}
	guard, spec := s.guard, sel.Spec
	setupFault, err := guard.RunSetup(ctx, env, spec.Setup)
	if err != nil && target.IsHead {
		return fmt.Errorf("%s: head %w", cmp.Or(spec.Name, string(spec.Kind)), err)
	} else if err != nil {
		return err
	}
	spec.Command, spec.Before = guard.Redirector.RedirectPaths(env.Side, spec.Command), guard.Redirector.RedirectPaths(env.Side, spec.Before)
	sharedErr := guard.IsolateCommand(env, spec.Command)
	if spec.HasCommand() && s.HasBase && !guard.WorkingTree.IsActive() {
		sharedErr = cmp.Or(sharedErr, target.setupReferenceErr, guard.CheckCommandText(env, spec.Command, spec.Setup, spec.Before))
	}
	created, err := sel.factory.CreateSuites(ctx, newRequest(s, spec, env))
	for _, one := range created {
		one.Unpairable = cmp.Or(one.Unpairable, sharedErr)
		added := suite{Suite: one, selection: sel, env: env, command: spec.Command, setupFault: cmp.Or(target.setupFault, setupFault)}
		if one.ResultFile != nil {
			target.files = append(target.files, added)
			continue
		}
		if err == nil && target.hasSuite(one.Name) {
			err = fmt.Errorf("%s is selected twice; give each suite in %s its own name", one.Name, s.Config.File)
		}
		target.suites, s.openSamplers = append(target.suites, added), append(s.openSamplers, one.Benchmarks)
	}
	return err
}
