package isolation

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/org/fathom-bench/internal/workspace"
)

// A FileOpener is a suite that knows whether its code is able to open files. Any other suite is assumed to be.
type FileOpener interface {
	CanOpenFiles() bool
}

// ProvideNeededFiles takes suites of side that have been listed without the withheld
// files. It lists them again with those files, and copies the needed ones to both sides.
func (p *Prober) ProvideNeededFiles(ctx context.Context, side *workspace.Side, suites []*ObservedSuite) error {
	ignored := p.guard.Ignored
	ignored.dropRecreatedFiles(side)
	suites = slices.DeleteFunc(slices.Clone(suites), func(suite *ObservedSuite) bool {
		opener, ok := suite.Suite.(FileOpener)
		return ok && !opener.CanOpenFiles()
	})
	if len(ignored.withheld) == 0 || len(suites) == 0 {
		return nil
	}
	if err := p.provideNeededDirectories(ctx, side, suites); err != nil {
		return err
	}
	if err := ignored.copyFiles(ctx, side, ignored.withheld); err != nil {
		return err
	}
	p.watchCopy(side)
	// Later iterations may open other files of the same directory.
	neededDirectories := map[string]bool{}
	var brokenByFiles []*ObservedSuite
	for _, suite := range suites {
		without := suite.observation
		gained, lost := p.relistCases(ctx, suite)
		with := &suite.observation
		with.reachesChange = with.reachesChange || without.reachesChange
		switch {
		case lost && !gained:
			brokenByFiles = append(brokenByFiles, suite)
			continue
		case gained && len(with.ignoredFiles) == len(without.ignoredFiles): // it only tests that they exist, or cannot be observed
			with.ignoredFiles = slices.Concat(with.ignoredFiles, ignored.withheld)
		}
		for _, name := range with.ignoredFiles {
			neededDirectories[path.Dir(name)] = true
		}
	}
	isNeeded := func(name string) bool { return neededDirectories[path.Dir(name)] }
	needed := slices.DeleteFunc(slices.Clone(ignored.withheld), func(name string) bool { return !isNeeded(name) })
	ignored.withheld = slices.DeleteFunc(ignored.withheld, isNeeded)
	if err := side.RemoveFiles(ignored.withheld); err != nil {
		return err
	}
	if !p.keepsEmptyDirectories {
		removeEmptyParents(side, ignored.withheld)
	}
	for _, suite := range brokenByFiles {
		p.listCases(ctx, suite)
	}
	other := map[*workspace.Side]*workspace.Side{p.base: p.head, p.head: p.base}[side]
	if len(needed) == 0 || other.Root == "" {
		return nil
	}
	defer p.watchCopy(other)
	return ignored.copyFiles(ctx, other, needed)
}

// provideNeededDirectories gives both sides the withheld files' directories, empty, if that
// fixes one of suites, such as a suite that writes to an ignored scratch directory.
func (p *Prober) provideNeededDirectories(ctx context.Context, side *workspace.Side, suites []*ObservedSuite) error {
	ignored := p.guard.Ignored
	if p.keepsEmptyDirectories || !slices.ContainsFunc(suites, (*ObservedSuite).hasFailure) {
		return nil
	}
	if err := createParents(side, ignored.withheld); err != nil {
		return err
	}
	for _, suite := range suites {
		if suite.hasFailure() {
			gained, _ := p.relistCases(ctx, suite)
			p.keepsEmptyDirectories = p.keepsEmptyDirectories || gained
		}
	}
	if !p.keepsEmptyDirectories {
		return nil
	}
	ignored.dropRecreatedFiles(side)
	return errors.Join(createParents(p.base, ignored.withheld), createParents(p.head, ignored.withheld))
}

// relistCases lists suite again, and reports whether any case now works that did not, and the reverse.
func (p *Prober) relistCases(ctx context.Context, suite *ObservedSuite) (gained, lost bool) {
	before := suite.listWorkingCases()
	p.listCases(ctx, suite)
	after := suite.listWorkingCases()
	isSubset := func(subset, set map[string]bool) bool {
		for name := range subset {
			if !set[name] {
				return false
			}
		}
		return true
	}
	return !isSubset(after, before), !isSubset(before, after)
}
