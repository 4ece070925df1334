package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/workspace"
)

// A pair is a suite of head and its counterpart on base. Either may be absent.
type pair struct {
	name       string
	base, head suite
	impact     suites.Impact
	// unpairable is why base cannot be sampled. Its text completes "base ...".
	unpairable error
	// fault is an isolation fault that is known before sampling.
	fault *isolation.Fault
	// observedBase and observedHead are set by the probe, and are then sampled in place of base and head.
	observedBase, observedHead *isolation.ObservedSuite
}

// isOverwritten reports whether base's set-up replaced the program that head would run.
func (p *pair) isOverwritten() bool { return errors.Is(p.unpairable, isolation.ErrOverwritten) }

// isSkipped reports whether neither side is to be sampled.
func (p *pair) isSkipped() bool { return p.isOverwritten() || p.impact == suites.Unaffected }

// pairSuites matches the suites of the two sides, and builds and probes those that are to be sampled.
func pairSuites(ctx context.Context, s *session) ([]*pair, error) {
	change, err := findChange(ctx, s)
	if err != nil {
		return nil, fmt.Errorf("comparing the sides' files: %w", err)
	}
	pairs := matchSuites(s.base, s.head)
	if err := assessImpacts(s, pairs, change); err != nil {
		return nil, err
	}
	active := slices.DeleteFunc(slices.Clone(pairs), (*pair).isSkipped)
	if err := buildPairs(ctx, s, active); err != nil {
		return nil, err
	}
	if err := probePairs(ctx, s, active, change); err != nil {
		return nil, err
	}
	for _, p := range slices.DeleteFunc(active, (*pair).isSkipped) {
		p.applyBuildErrors(ctx)
	}
	return pairs, nil
}

// findChange compares the two copies, unless nothing depends on the result.
func findChange(ctx context.Context, s *session) (change isolation.Change, err error) {
	isNeeded := !s.guard.Ignored.IsEmpty() || slices.ContainsFunc(s.head.suites, func(one suite) bool {
		_, ok := one.Benchmarks.(suites.ImpactAssessor)
		return ok
	})
	if isNeeded && s.base.err == nil && s.base.Root != "" && s.head.Root != "" {
		if err := s.outputWatcher.CheckUnread(); err != nil {
			return change, err
		}
		change.Files, err = checkout.ListChangedFiles(ctx, s.base.Root, s.head.Root)
		s.outputWatcher.DiscardAccesses()
		change.Files = slices.DeleteFunc(change.Files, func(name string) bool {
			return s.workspace.IsFathomOutput(name) || s.workspace.IsRedirectedOutput(name)
		})
	}
	change.Sources = isolation.FilterSources(change.Files)
	if !s.IsAgainstCommit() { // the ignored files may have been rebuilt since the baseline was saved
		change.Sources = append(change.Sources, isolation.UnknownSource)
	}
	return change, err
}

// matchSuites returns a pair for each suite of either side.
func matchSuites(base, head *side) (pairs []*pair) {
	unmatched := slices.Clone(base.suites)
	for _, headSuite := range head.suites {
		p := &pair{name: headSuite.Name, head: headSuite}
		if i := findCounterpart(unmatched, headSuite, head); i >= 0 {
			p.base = unmatched[i]
			p.unpairable, p.fault = p.base.Unpairable, p.base.setupFault
			unmatched = slices.Delete(unmatched, i, i+1)
		} else {
			p.unpairable = base.findFailure(headSuite)
		}
		if headSuite.Unpairable != nil && !p.isOverwritten() {
			p.unpairable = headSuite.Unpairable
		}
		pairs = append(pairs, p)
	}
	for _, baseSuite := range unmatched {
		pairs = append(pairs, &pair{name: baseSuite.Name, base: baseSuite})
	}
	return pairs
}

// findCounterpart returns the index in candidates of the suite with the name of
// headSuite or, if it is renamable, with its stable ID. It returns -1 if there is none.
func findCounterpart(candidates []suite, headSuite suite, head *side) int {
	renamable, isRenamable := headSuite.Benchmarks.(suites.Renamable)
	if i := slices.IndexFunc(candidates, func(candidate suite) bool {
		_, ok := candidate.Benchmarks.(suites.Renamable)
		return candidate.Name == headSuite.Name && ok == isRenamable
	}); i >= 0 || !isRenamable {
		return i
	}
	return slices.IndexFunc(candidates, func(candidate suite) bool {
		other, ok := candidate.Benchmarks.(suites.Renamable)
		return ok && candidate.selection == headSuite.selection && other.GetStableID() == renamable.GetStableID() && !head.hasSuite(candidate.Name)
	})
}

// assessImpacts sets the impact of change on each pair, and withholds the ignored files that are not known inputs.
// A saved baseline is always measured.
func assessImpacts(s *session, pairs []*pair, change isolation.Change) error {
	ignored, isCompiled := s.guard.Ignored, map[string]bool{}
	for _, p := range pairs {
		baseInputs := p.base.listInputs()
		ignoredInputs := ignored.FilterDerivable(slices.Concat(baseInputs, p.head.listInputs()))
		for _, name := range ignoredInputs {
			isCompiled[name] = true
		}
		if p.base.Benchmarks == nil || p.head.Benchmarks == nil {
			continue
		}
		p.fault = cmp.Or(p.fault, ignored.CheckInputs(p.head.Benchmarks, ignoredInputs, change.Sources))
		if !s.IsAgainstCommit() && slices.ContainsFunc(baseInputs, func(file string) bool { return !filepath.IsLocal(file) }) {
			p.unpairable = &bench.RunError{Reason: "was built with files outside the project, which may have changed since"}
		}
		if assessor, ok := p.head.Benchmarks.(suites.ImpactAssessor); ok && s.IsAgainstCommit() && p.fault == nil {
			p.impact = assessor.AssessImpact(p.base.Benchmarks, change.Files)
		}
	}
	if len(change.Sources) == 0 {
		return nil
	}
	return ignored.WithholdFiles(func(name string) bool {
		return isCompiled[name] || s.hasSelection(func(sel *selection) bool {
			compiler, ok := sel.factory.(suites.Compiler)
			return ok && compiler.IsImplicitInput(name)
		})
	}, s.base.Side, s.head.Side)
}

func (s suite) listInputs() []string {
	if lister, ok := s.Benchmarks.(suites.InputLister); ok {
		return lister.ListInputs()
	}
	return nil
}

// probePairs runs once each pair that uses the project's code, and records in it what the probe found.
func probePairs(ctx context.Context, s *session, pairs []*pair, change isolation.Change) error {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return p.head.env == nil })
	if s.head.Root == "" || len(pairs) == 0 {
		return nil
	}
	var environments []*workspace.Environment
	for _, p := range pairs {
		environments = append(environments, p.head.env)
	}
	prober := isolation.NewProber(s.guard, s.base.Side, s.head.Side, environments, change, s.Config.Sampling.Timeout)
	defer prober.Close()
	var heads []*isolation.ObservedSuite
	for i, p := range pairs {
		s.reportProgress(bench.Progress{Stage: "listing", Detail: p.name, Done: i, Total: 2 * len(pairs)})
		p.observedHead = prober.ObserveSuite(ctx, p.head.getSubject())
		heads = append(heads, p.observedHead)
	}
	if err := prober.ProvideNeededFiles(ctx, s.head.Side, heads); err != nil {
		return err
	}
	for i, p := range pairs {
		s.reportProgress(bench.Progress{Stage: "listing", Detail: p.name, Done: len(pairs) + i, Total: 2 * len(pairs)})
		if p.unpairable != nil || p.base.env == nil {
			continue
		}
		result, err := prober.ProbeBase(ctx, p.base.getSubject(), p.observedHead, p.impact == suites.AffectedIfOpened)
		if err != nil {
			return err
		}
		if result.IsIdentical {
			p.impact = suites.Unaffected
		}
		p.observedBase, p.unpairable, p.fault = result.Base, result.Unpairable, cmp.Or(p.fault, result.Fault)
	}
	return cmp.Or(context.Cause(ctx), s.outputWatcher.CheckUnread())
}

// applyBuildErrors makes p unpairable if only base fails to build. If head fails, base is dropped unless it fails identically.
func (p *pair) applyBuildErrors(ctx context.Context) {
	switch baseErr, headErr := p.base.getBuildError(ctx), p.head.getBuildError(ctx); {
	case headErr != nil:
		p.unpairable = nil
		if baseErr == nil || baseErr.Error() != headErr.Error() {
			p.base = suite{}
		}
	case baseErr != nil && p.head.Benchmarks != nil:
		p.unpairable = baseErr
	}
}
