package isolation

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// A Redirector rewrites absolute paths into the working tree as paths into a side's copy.
type Redirector struct {
	workspace *workspace.Workspace
	// rootAliases holds the working tree's real path, and the paths that reach it through symbolic links.
	rootAliases []string
	// toolDirectories holds the caches and toolchains inside the working tree, which are not redirected.
	toolDirectories []string
}

// newRedirector collects aliases and tool directories from the paths in commands and variables.
func newRedirector(w *workspace.Workspace, commands, variables []string) *Redirector {
	r := &Redirector{workspace: w, rootAliases: []string{w.Root}}
	var paths []string
	for word := range splitShellWords(strings.Join(commands, "\n")) {
		paths = append(paths, word)
	}
	toolVariable := regexp.MustCompile(`CACHE|^HOME$|^GO(PATH|ROOT|ENV)$|^(CARGO|RUSTUP|JAVA|GRADLE_USER|MAVEN|PNPM|POETRY|PIPX|COMPOSER|GEM|XDG_\w+)_HOME$`)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		paths = append(paths, filepath.SplitList(value)...)
		if directory := fspath.ResolveLinks(value); toolVariable.MatchString(name) && directory != w.Root && fspath.IsWithin(w.Root, directory) {
			r.toolDirectories = append(r.toolDirectories, directory)
		}
	}
	for _, path := range paths {
		for ; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
			if path = filepath.Clean(path); fspath.ResolveLinks(path) == w.Root && !slices.Contains(r.rootAliases, path) {
				r.rootAliases = append(r.rootAliases, path)
			}
		}
	}
	return r
}

// isProjectCode reports whether realPath is in the working tree, and not in a copy, a Python environment or a tool directory.
func (r *Redirector) isProjectCode(realPath string) bool {
	return fspath.IsWithin(r.workspace.Root, realPath) && !fspath.IsWithin(r.workspace.Temp, realPath) &&
		findPythonEnvironment(r.workspace.Root, realPath) == "" &&
		!slices.ContainsFunc(r.toolDirectories, func(directory string) bool { return fspath.IsWithin(directory, realPath) })
}

// RedirectPaths returns text with each absolute path to the working tree's code replaced by the path in side's copy.
func (r *Redirector) RedirectPaths(side *workspace.Side, text string) string {
	if side.Root == "" {
		return text
	}
	for _, alias := range r.rootAliases {
		if !strings.Contains(text, alias) {
			continue
		}
		pattern := regexp.MustCompile(`(^|[^\w./\\-]|file://|-[A-Za-z])` + regexp.QuoteMeta(alias) + `([\w.+@~/\\-]*)`)
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			groups := pattern.FindStringSubmatch(match)
			prefix, suffix := groups[1], groups[2]
			if (suffix != "" && !os.IsPathSeparator(suffix[0])) || !r.isProjectCode(filepath.Join(r.workspace.Root, suffix)) {
				return match
			}
			return prefix + side.Root + suffix
		})
	}
	return text
}

// redirectLinks applies RedirectPaths to the target of each symbolic link in side's copy.
func (r *Redirector) redirectLinks(side *workspace.Side) error {
	return filepath.WalkDir(side.Root, func(link string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		target, err := os.Readlink(link)
		redirected := r.RedirectPaths(side, target)
		if err != nil || redirected == target {
			return err
		}
		if err := os.Remove(link); err != nil {
			return err
		}
		return os.Symlink(redirected, link)
	})
}

// RedirectVariables applies RedirectPaths to env's variables except HOME, and gives the side its own Cargo target directory.
func (r *Redirector) RedirectVariables(env *workspace.Environment) {
	if env.Root == "" {
		return
	}
	for i, variable := range env.Variables {
		if !strings.HasPrefix(variable, "HOME=") {
			env.Variables[i] = r.RedirectPaths(env.Side, variable)
		}
	}
	if hasSharedCargoTarget(env) {
		env.Setenv("CARGO_TARGET_DIR", filepath.Join(env.Root, "target"))
	}
}

func hasSharedCargoTarget(env *workspace.Environment) bool {
	if target := cmp.Or(env.Getenv("CARGO_TARGET_DIR"), env.Getenv("CARGO_BUILD_TARGET_DIR")); target != "" {
		return !filepath.IsLocal(target) && !fspath.IsWithin(env.SideDirectory, target)
	}
	cargoHome := cmp.Or(env.Getenv("CARGO_HOME"), filepath.Join(env.Getenv("HOME"), ".cargo"))
	userConfig, _ := os.ReadFile(filepath.Join(cargoHome, "config.toml")) // the file is optional
	externalTarget := regexp.MustCompile(`(?m)^[^#]*target-dir\s*=\s*["'](/|\.\.|\w:)`)
	return bytes.Contains(userConfig, []byte("target-dir")) || slices.ContainsFunc([]string{env.Dir, env.Root}, func(directory string) bool {
		return externalTarget.MatchString(readSmallTextFile(filepath.Join(directory, ".cargo", "config.toml")))
	})
}
