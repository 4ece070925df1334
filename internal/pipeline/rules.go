package pipeline

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
)

func listKeys[T interface{ Key() bench.Key }](items []T) []bench.Key {
	keys := make([]bench.Key, len(items))
	for i, item := range items {
		keys[i] = item.Key()
	}
	return keys
}

// describeUnusedRules returns a note for each rule of c that matches none of measured. It returns
// none if part of the project was not measured, because a rule may match that part.
func describeUnusedRules(c config.Config, measured []bench.Key, hasUnlistedCases bool) []string {
	if hasUnlistedCases || c.IsGiven("filter") || c.Sampling.Shard.Count > 1 {
		return nil
	}
	return c.Sampling.Rules.DescribeUnusedRules(measured)
}

// isConfigInProject reports whether each side has its own version of the configuration file.
func isConfigInProject(s *session) bool {
	return !filepath.IsAbs(s.Config.File) && filepath.IsLocal(filepath.Join(s.workspace.Subdirectory, s.Config.File))
}

// describeRuleChanges returns a note if the change edits the suites, rules or settings by which it is judged.
func describeRuleChanges(s *session) []string {
	if s.base.err != nil || s.head.Root == "" || !isConfigInProject(s) {
		return nil
	}
	loadSettings := func(target *side) []any {
		c, err := s.Config.Load(filepath.Join(target.Root, s.workspace.Subdirectory))
		c.Sampling.Rules = slices.Clone(c.Sampling.Rules)
		for i := range c.Sampling.Rules {
			c.Sampling.Rules[i].Place = ""
		}
		return []any{err == nil, c.Suites, c.Scenarios, c.Setup, fmt.Sprint(c.Filter), c.Sampling, c.FailOn}
	}
	if reflect.DeepEqual(loadSettings(s.base), loadSettings(s.head)) {
		return nil
	}
	version := "its own version"
	if s.UsesBaseRules {
		version = "base's version"
	}
	return []string{fmt.Sprintf("This change edits the rules in %s, and was judged by %s.", filepath.ToSlash(s.Config.File), version)}
}
