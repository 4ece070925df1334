package pipeline

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites"
)

// isSelected reports whether the run would measure the stored result r if head still
// had its benchmark. It ignores shards, except that only shard 1 reads the result files.
func isSelected(s *session, r bench.Result) bool {
	if filter := s.Config.GetSamplingOptions().Filter; (filter != nil && !filter(r.Suite, r.CaseName())) || s.Config.Sampling.Rules.Excludes(r) {
		return false
	}
	switch {
	case s.head.hasSuite(r.Suite):
		return true
	case s.hasSelection(func(sel *selection) bool { return sel.readsResults() && suites.IsWithinName(r.Suite, sel.Name) }):
		return s.Config.Sampling.Shard.Index <= 1
	case suites.IsScenarioResult(r), r.Framework != "" && !s.callsModel():
		return false // these run only on request
	}
	return !s.Config.HasSelectionFlags() || slices.ContainsFunc(s.head.suites, func(one suite) bool {
		selector, ok := one.Benchmarks.(suites.ResultSelector)
		return ok && selector.SelectsResult(r)
	})
}

// newDeselectedAgentTest returns a predicate for the stored results of the agent frameworks that flags excluded from current.
func newDeselectedAgentTest(p *plan, current *bench.Results) func(bench.Result) bool {
	hasRun := map[bench.Key]bool{}
	for _, r := range current.Results {
		hasRun[bench.Key{Suite: r.Suite, Name: r.Case}], hasRun[bench.Key{Suite: r.Suite, Name: r.Framework}] = true, true
	}
	isPartial := p.Config.HasSelectionFlags() && p.callsModel()
	return func(r bench.Result) bool {
		return isPartial && r.Framework != "" && !hasRun[bench.Key{Suite: r.Suite, Name: cmp.Or(r.Case, r.Framework)}]
	}
}

// findMissingSuites returns what base has and pairing cannot see: the stored results of
// suites that neither side yields, or the suites that the change deletes from the configuration file.
func findMissingSuites(s *session, against Base) (missing []bench.Result, deleted []bench.Failure) {
	if s.Config.Sampling.Shard.Index > 1 {
		return nil, nil
	}
	isBaseListed := s.base.err == nil && len(s.base.selectionErrs) == 0
	if against.Stored == nil || (isBaseListed && s.IsAgainstCommit()) {
		return nil, listDeletedSpecs(s)
	}
	return slices.DeleteFunc(slices.Clone(against.Stored.Results.Results), func(r bench.Result) bool {
		isInFile := slices.ContainsFunc(s.head.files, func(file suite) bool { return suites.IsWithinName(r.Suite, file.Name) })
		return r.Kind == bench.Info || isInFile || s.head.hasSuite(r.Suite) || s.base.hasSuite(r.Suite) || !isSelected(s, r)
	}), nil
}

// listDeletedSpecs returns an entry for each suite of base's configuration file that head's lacks.
func listDeletedSpecs(s *session) (deleted []bench.Failure) {
	if s.base.Root == "" || s.UsesBaseRules || !isConfigInProject(s) {
		return nil
	}
	baseConfig, err := s.Config.Load(filepath.Join(s.base.Root, s.workspace.Subdirectory))
	if err != nil {
		return nil // base could not have measured anything with that file
	}
	filter := s.Config.GetSamplingOptions().Filter
	for _, spec := range baseConfig.Suites {
		name := cmp.Or(spec.Name, string(spec.Kind))
		isOnHead := s.hasSelection(func(sel *selection) bool { return cmp.Or(sel.Name, string(sel.Kind)) == name })
		if !isOnHead && (filter == nil || filter(name, "")) && !s.Config.Sampling.Rules.Excludes(bench.Result{Suite: name}) {
			deleted = append(deleted, bench.Failure{Suite: name, Reason: "deleted from " + filepath.ToSlash(s.Config.File)})
		}
	}
	return deleted
}
