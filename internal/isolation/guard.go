// Package isolation keeps base from running any of head's code, which would make
// every change pass. docs/isolation.md describes the behaviour.
//
// It redirects paths that lead into the working tree to each side's copy ([Redirector]),
// withholds the files that git ignores ([IgnoredFiles]), and observes which files each
// side opens ([WorkingTreeWatcher], [Prober]). Where accesses cannot be observed, it
// inspects the text of commands and scripts instead.
//
// The text of every error that explains why base cannot be paired completes "base ...".
package isolation

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/fathom-bench/internal/workspace"
)

// Options describes what will run in a workspace.
type Options struct {
	// Commands and Variables hold all configured shell commands, paths and NAME=VALUE pairs.
	// They are searched for aliases of the working tree's path.
	Commands, Variables []string
	// HasSetup is set if any set-up command is configured, and HasBase if there will be a base side.
	HasSetup, HasBase bool
}

// A Guard holds the isolation state of one workspace.
type Guard struct {
	Redirector  *Redirector
	Ignored     *IgnoredFiles
	WorkingTree *WorkingTreeWatcher

	workspace   *workspace.Workspace
	hasBase     bool
	python      *pythonEnvironments
	sharedFiles *sharedFiles
	// headerDigests caches hashHeaders for each side.
	headerDigests map[*workspace.Side]string
	// openedByHeadSetup lists the working tree's files that were opened during head's set-up.
	openedByHeadSetup []string
}

// NewGuard returns the guard of w. The caller must close it before w.
func NewGuard(w *workspace.Workspace, options Options) *Guard {
	redirector := newRedirector(w, options.Commands, options.Variables)
	ignored := &IgnoredFiles{workspace: w, redirector: redirector, hasSetup: options.HasSetup, hasBase: options.HasBase}
	return &Guard{
		Redirector: redirector, Ignored: ignored, WorkingTree: &WorkingTreeWatcher{workspace: w, ignored: ignored},
		workspace: w, hasBase: options.HasBase, headerDigests: map[*workspace.Side]string{},
		python:      &pythonEnvironments{workspace: w, redirector: redirector, recordsNamingCopy: map[string]bool{}},
		sharedFiles: &sharedFiles{workspace: w, hasSetup: options.HasSetup, headDigests: map[string]string{}},
	}
}

// Close stops watching, and points shared Python environments back at the working tree.
func (g *Guard) Close() {
	g.WorkingTree.watcher.Close()
	g.python.restoreRecords()
}

// WatchWorkingTree starts g.WorkingTree. headFiles lists the files that were copied to head.
func (g *Guard) WatchWorkingTree(headFiles []string) {
	g.Ignored.headFiles = slices.Sorted(slices.Values(headFiles))
	g.WorkingTree.startWatching(g.Redirector.toolDirectories)
}

// RunSetup runs the set-up command, which may be empty, in env. It returns a fault if base's set-up opened head's version of a file.
func (g *Guard) RunSetup(ctx context.Context, env *workspace.Environment, command string) (fault *Fault, err error) {
	if command == "" {
		return nil, nil
	}
	command = g.Redirector.RedirectPaths(env.Side, command)
	opened := g.WorkingTree.listAccesses(func() { err = env.RunSetup(ctx, command) })
	if env.IsHead {
		if g.openedByHeadSetup = append(g.openedByHeadSetup, opened...); err == nil && g.hasBase {
			g.sharedFiles.recordInstalledPrograms(env)
		}
		return nil, err
	}
	// If git ran in the working tree, the accesses may be the user's, as for git diff. They then
	// count only if head's set-up made them too, or if the text of command refers to the working tree.
	if slices.ContainsFunc(opened, isGitFile) && g.CheckWorkingTreeReferences(env, command) == nil {
		opened = slices.DeleteFunc(opened, func(name string) bool { return !slices.Contains(g.openedByHeadSetup, name) })
	}
	if name := g.WorkingTree.findHeadVersion(opened); name != "" {
		fault = NewWorkingTreeFault("was set up from", name)
	}
	return fault, err
}

// IsolateCommand sets PYTHONPATH in env so that command, which may be empty, imports the side's own code.
// It returns an error if command would still take the project's code from a location that both sides share.
func (g *Guard) IsolateCommand(env *workspace.Environment, command string) error {
	importErr := g.python.pinImports(env, command)
	if command == "" || !g.hasBase {
		return nil
	}
	return g.sharedFiles.checkCommand(env, command, importErr)
}

// CheckCommandText returns an error if command or relatedCommands refer to the working tree, or if command
// names no file of the project. It is for runs that cannot be observed, or that would cost money.
func (g *Guard) CheckCommandText(env *workspace.Environment, command string, relatedCommands ...string) error {
	return cmp.Or(g.CheckWorkingTreeReferences(env, append([]string{command}, relatedCommands...)...), checkNamesProjectFile(env, command))
}
