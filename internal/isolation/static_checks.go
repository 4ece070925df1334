package isolation

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// CheckWorkingTreeReferences returns an error if, after redirection, commands or their scripts still refer to the working tree's code.
func (g *Guard) CheckWorkingTreeReferences(env *workspace.Environment, commands ...string) error {
	for _, reference := range findFileReferences(env, g.Redirector.RedirectPaths(env.Side, strings.Join(commands, "\n"))) {
		if !g.Redirector.isProjectCode(fspath.ResolveLinks(reference.file)) ||
			findPythonEnvironment(g.workspace.Root, fspath.ResolveLinks(filepath.Dir(reference.file))) != "" {
			continue
		}
		if script, err := filepath.Rel(env.Root, reference.script); err == nil && reference.script != "" {
			return NewSameProgramError(fmt.Sprintf("%s leads into the checkout by an absolute path, %s", filepath.ToSlash(script), reference.word))
		}
		return NewSameProgramError(reference.word + " leads into the checkout; use a path relative to the project")
	}
	return nil
}

// checkNamesProjectFile returns an error unless command names one of the side's files, or runs a project launcher.
func checkNamesProjectFile(env *workspace.Environment, command string) error {
	for word := range splitShellWords(command) {
		if isProjectLauncher(word) {
			return nil
		}
	}
	if slices.ContainsFunc(findFileReferences(env, command), func(r fileReference) bool { return fspath.IsWithin(env.SideDirectory, r.file) }) {
		return nil
	}
	return NewSameProgramError("the command names none of the project's files")
}

// isProjectLauncher reports whether program finds the project through its working directory.
func isProjectLauncher(program string) bool {
	launchers := strings.Fields("go cargo make just task ninja meson npm npx pnpm yarn bun deno node vitest jest " +
		"uv poetry pipenv pdm hatch pixi tox nox pytest python pypy dotnet mvn gradle sbt lein bundle rake mix " +
		"swift zig cmake ctest bazel composer cabal stack dune dart julia")
	return slices.Contains(launchers, strings.TrimRight(strings.TrimSuffix(filepath.Base(program), ".exe"), "0123456789."))
}
