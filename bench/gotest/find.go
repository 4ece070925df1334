// Package gotest turns a project's unmodified Go benchmarks into suites.
//
// Each package's test binary is built with a driver overlaid on the toolchain's testing package. One long-lived
// ("resident") process then runs any benchmark in short batches, without forcing a garbage collection or repeating
// setup between them. If the driver cannot be used, each sample is a separate ("ordinary") process, which is
// slower.
package gotest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/org/fathom-bench/bench"
)

// Options select the benchmarks to find, and configure their builds.
type Options struct {
	// Root is the project's root directory, and Dir is the directory to search. Both are absolute.
	Root, Dir string
	// Origin is the directory that Root was copied from, if any. [Find] then rewrites the local paths in the
	// copy's go.mod and go.work files.
	Origin string
	// Packages are go test patterns, relative to Dir. An empty list selects all packages.
	Packages []string
	Tags     string
	// Filter, if set, prevents the benchmarks that it rejects from being started.
	Filter func(suite, name string) bool
	// Env is the environment of builds and benchmarks. FetchEnv is added to it
	// for downloads alone, which may need credentials.
	Env, FetchEnv []string
	// Temp is the directory for test binaries. The caller removes it.
	Temp string
	// Ordinary runs every sample in a separate process, without the driver.
	Ordinary bool
}

// getRelativePath returns the slash-separated path of file, relative to Root.
func (o *Options) getRelativePath(file string) string {
	rel, err := filepath.Rel(o.Root, file)
	if err != nil {
		return file
	}
	return filepath.ToSlash(rel)
}

// trimRootPrefix makes the paths in text relative to Root.
func (o *Options) trimRootPrefix(text string) string {
	return strings.ReplaceAll(text, o.Root+string(filepath.Separator), "")
}

// Find returns a suite for every package with benchmarks, in every module under opts.Dir. A package that cannot be
// loaded yields a suite whose Build fails.
func Find(ctx context.Context, opts Options) ([]*Suite, error) {
	dirs, err := findBenchmarkDirectories(opts.Dir)
	if err == nil && len(dirs) > 0 {
		err = opts.relocateModuleFiles()
	}
	if err != nil {
		return nil, err
	}
	byModule := map[string][]string{}
	for _, dir := range dirs {
		if root := ModuleRoot(dir); root != "" && isWithin(opts.Root, root) {
			byModule[root] = append(byModule[root], dir)
		}
	}
	var suites []*Suite
	isNameTaken := map[string]bool{}
	for _, root := range slices.Sorted(maps.Keys(byModule)) {
		found, err := findInModule(ctx, &opts, root, byModule[root])
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			if isNameTaken[s.name] { // two modules have the same path
				s.name += " (" + s.Dir() + ")"
			}
			isNameTaken[s.name], suites = true, append(suites, s)
		}
	}
	return suites, nil
}

// ModuleRoot returns the directory of the nearest go.mod in or above dir, or "".
func ModuleRoot(dir string) string { return findAncestorWithFile(dir, "go.mod") }

// FindProjectRoot returns the directory of the nearest go.work in or above dir, or else [ModuleRoot].
func FindProjectRoot(dir string) string {
	return cmp.Or(findAncestorWithFile(dir, "go.work"), ModuleRoot(dir))
}

func findAncestorWithFile(dir, file string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// findBenchmarkDirectories returns the directories under root whose test files contain "Benchmark". This text
// search limits the packages that the go command must load and download for.
func findBenchmarkDirectories(root string) ([]string, error) {
	dirs := map[string]bool{}
	err := walkSourceFiles(root, func(file string) error {
		if strings.HasSuffix(file, "_test.go") && !dirs[filepath.Dir(file)] {
			if source, _ := os.ReadFile(file); bytes.Contains(source, []byte("Benchmark")) {
				dirs[filepath.Dir(file)] = true
			}
		}
		return nil
	})
	return slices.Sorted(maps.Keys(dirs)), err
}

// walkSourceFiles calls visit for each file in the directories under root that ./... matches.
func walkSourceFiles(root string, visit func(file string) error) error {
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return visit(file)
		}
		name := entry.Name()
		if file != root && (name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" || name == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
}

func findInModule(ctx context.Context, opts *Options, root string, dirs []string) ([]*Suite, error) {
	gomod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		return nil, err
	}
	m := &module{opts: opts, dir: root, path: modfile.ModulePath(gomod), env: slices.Clone(opts.Env)}
	var suites []*Suite
	var packageArguments []string
	for _, dir := range dirs {
		rel, _ := filepath.Rel(root, dir)
		importPath := path.Join(m.path, filepath.ToSlash(rel))
		if s := (&Suite{module: m, dir: dir, importPath: importPath, name: importPath}); s.isSelected() {
			suites, packageArguments = append(suites, s), append(packageArguments, s.getPackageArgument())
		}
	}
	if len(suites) == 0 {
		return nil, nil
	}
	err = m.loadPackages(ctx, packageArguments)
	if _, isBuildError := errors.AsType[*bench.RunError](err); err != nil && !isBuildError {
		return nil, fmt.Errorf("loading the Go benchmarks of %s: %w", m.path, err)
	}
	return slices.DeleteFunc(suites, func(s *Suite) bool {
		s.err = err
		return err == nil && !s.loadBenchmarkFunctions()
	}), nil
}

func (s *Suite) isSelected() bool {
	opts := s.module.opts
	return len(opts.Packages) == 0 || slices.ContainsFunc(opts.Packages, s.Matches)
}

// Matches reports whether a pattern of [Options.Packages] selects the suite.
func (s *Suite) Matches(pattern string) bool {
	subject := s.importPath
	if pattern = filepath.ToSlash(pattern); strings.HasPrefix(pattern, ".") {
		pattern, subject = path.Join(filepath.ToSlash(s.module.opts.Dir), pattern), filepath.ToSlash(s.dir)
	}
	return matchPattern(pattern, subject)
}

// matchPattern reports whether subject matches a package pattern, in which "..." is a wildcard.
func matchPattern(pattern, subject string) bool {
	expression := strings.NewReplacer(`/\.\.\.`, `(/.*)?`, `\.\.\.`, `.*`).Replace(regexp.QuoteMeta(pattern))
	matched, _ := regexp.MatchString("^"+expression+"$", subject) // the quoted pattern always compiles
	return matched
}
