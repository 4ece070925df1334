package suites

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/gotest"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/tomltable"
	"github.com/org/fathom-bench/internal/workspace"
)

// Go is the kind that runs the benchmarks of Go packages.
const Go Kind = "go"

const allPackages = "./..."

type goFactory struct{}

var _ Compiler = goFactory{}

func (goFactory) Describe() Descriptor {
	return Descriptor{
		Kind: Go, NamesOwnSuites: true,
		SelectingKeys: []Key{{"go", func(table tomltable.Table, key string, spec *Spec) { spec.Packages = readList(table, key) }}},
		OptionalKeys: []Key{{"tags", func(table tomltable.Table, key string, spec *Spec) {
			spec.Tags = strings.Join(table.ReadStrings(key), ",")
		}}},
	}
}

// CreateSuites returns a suite for each selected package that has benchmarks.
func (goFactory) CreateSuites(ctx context.Context, r Request) (suites []Suite, err error) {
	env, spec, filter := r.Environment, r.Spec, r.Sampling.Filter
	var packages []*gotest.Suite
	if env.Root != "" {
		opts := gotest.Options{
			Root: env.Root, Dir: env.Dir, Origin: r.Workspace.Root, Packages: spec.Packages, Tags: spec.Tags,
			Env: env.Variables, FetchEnv: env.Credentials, Temp: env.Temp,
		}
		if filter != nil {
			opts.Filter = func(suite, name string) bool { return filter(spec.QualifyName(suite), name) }
		}
		if packages, err = gotest.Find(ctx, opts); err != nil {
			return nil, err
		}
	}
	for _, pkg := range packages {
		isExplicit := slices.ContainsFunc(spec.Packages, func(pattern string) bool { return pattern != allPackages && pkg.Matches(pattern) })
		if isExplicit || !r.Guard.Ignored.IsForeignDirectory(pkg.Dir()) {
			suites = append(suites, Suite{Name: spec.QualifyName(pkg.Name()), Benchmarks: &goSuite{pkg, spec, r.Workspace}, IsProfilable: true})
		}
	}
	for _, pattern := range spec.Packages {
		if env.IsHead && filter == nil && !slices.ContainsFunc(packages, func(pkg *gotest.Suite) bool { return pkg.Matches(pattern) }) {
			return suites, fmt.Errorf("go: %q matches no package with benchmarks; write a pattern such as ./... or ./codec", pattern)
		}
	}
	return suites, nil
}

func (goFactory) IsSourceFile(name string) bool {
	return filepath.Ext(name) == ".go" || slices.Contains([]string{"go.mod", "go.sum", "go.work"}, filepath.Base(name))
}

func (goFactory) IsImplicitInput(name string) bool { return isTestdata(name) }

// A goSuite is the benchmarks of one Go package.
type goSuite struct {
	*gotest.Suite
	spec      Spec
	workspace *workspace.Workspace
}

var _ interface {
	Builder
	NativeBuilder
	InputLister
	ImpactAssessor
	ToolchainReporter
	Renamable
	ResultSelector
	isolation.InputClassifier
	isolation.FileOpener
} = (*goSuite)(nil)

func (s *goSuite) ListInputs() []string { return s.Inputs() }

func (s *goSuite) AssessImpact(base bench.Suite, changedFiles []string) Impact {
	basePackage, ok := base.(*goSuite)
	if !ok {
		return Affected
	}
	switch gotest.AssessImpact(basePackage.Suite, s.Suite, changedFiles) {
	case gotest.Unaffected:
		return Unaffected
	case gotest.AffectedIfOpened:
		return AffectedIfOpened
	default:
		return Affected
	}
}

func (s *goSuite) GetStableID() string { return s.Dir() }

func (s *goSuite) MayHaveProduced(result bench.Result) bool { return isGoBenchmark(result) }

// SelectsResult reports whether the spec selects all packages, and result's import path is below that of the spec's directory.
func (s *goSuite) SelectsResult(result bench.Result) bool {
	if !isGoBenchmark(result) || (len(s.spec.Packages) > 0 && !slices.Contains(s.spec.Packages, allPackages)) {
		return false
	}
	name := s.spec.QualifyName(s.Name())
	firstElement, _, _ := strings.Cut(result.Suite, "/")
	selectedPrefix := firstElement
	if s.workspace.Subdirectory != "." || s.spec.Dir != "" {
		relative, _ := filepath.Rel(filepath.Join(s.workspace.Subdirectory, s.spec.Dir), filepath.FromSlash(s.Dir()))
		selectedPrefix = strings.TrimSuffix(name, "/"+filepath.ToSlash(relative))
	}
	return IsWithinName(name, firstElement) && IsWithinName(result.Suite, selectedPrefix)
}

func (s *goSuite) IsSourceFile(name string) bool {
	return name == isolation.UnknownSource || slices.Contains([]string{".go", ".mod", ".sum"}, path.Ext(name))
}

// MayDeriveInput relies on the benchmark being compiled on each side: a change to
// Go source alone can then only have produced code, or the output of go generate.
func (s *goSuite) MayDeriveInput(name string, changedSources []string) bool {
	switch {
	case isCodeFile(filepath.Join(s.workspace.Root, name)):
		return true
	case isTestdata(name):
		return false
	}
	isOtherFile := func(file string) bool { return !s.IsSourceFile(file) }
	return slices.ContainsFunc(changedSources, isOtherFile) || hasGenerateDirective(os.DirFS(s.workspace.Root), path.Dir(name))
}

func isGoBenchmark(result bench.Result) bool {
	return result.Source != "" && strings.HasPrefix(result.Name, "Benchmark")
}

// isCodeFile reports whether file is source code, a library or a program, or cannot be inspected.
func isCodeFile(file string) bool {
	info, err := os.Stat(file)
	return err != nil || info.Mode()&0o111 != 0 ||
		slices.Contains(strings.Fields(".go .s .c .cc .cpp .h .a .o .so .syso .dylib .dll .exe .wasm"), filepath.Ext(file))
}

func isTestdata(name string) bool { return strings.Contains("/"+name, "/testdata/") }

// hasGenerateDirective reports whether a Go file in directory, or in one above it, has a go:generate directive.
func hasGenerateDirective(project fs.FS, directory string) bool {
	entries, _ := fs.ReadDir(project, directory) // an unreadable package does not build
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".go" {
			continue
		}
		if source, _ := fs.ReadFile(project, path.Join(directory, entry.Name())); strings.Contains("\n"+string(source), "\n//go:generate ") {
			return true
		}
	}
	return directory != "." && hasGenerateDirective(project, path.Dir(directory))
}
