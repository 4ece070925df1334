package gotest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
)

// A Suite contains the benchmarks of one package.
type Suite struct {
	module           *module
	dir              string
	importPath, name string
	functions        []function
	byName           map[string]*function
	err              error // the load or build error

	binary     string
	isResident bool
	listing    listing
}

// Name returns the package's import path.
func (s *Suite) Name() string { return s.name }

// Dir returns the package's directory, as a slash-separated path relative to the root.
func (s *Suite) Dir() string { return s.module.opts.getRelativePath(s.dir) }

// Toolchain returns the version of Go that builds the suite.
func (s *Suite) Toolchain() string { return s.module.toolchain.GOVERSION }

// getPackageArgument returns the package's path as an argument for the go command.
func (s *Suite) getPackageArgument() string {
	rel, _ := filepath.Rel(s.module.dir, s.dir)
	return "./" + filepath.ToSlash(rel)
}

// loadBenchmarkFunctions parses the package's test files. It reports whether the package has benchmarks, or a
// syntax error that may hide some.
func (s *Suite) loadBenchmarkFunctions() bool {
	p := s.module.packages[s.importPath]
	if p == nil {
		return false // build constraints exclude every file
	}
	var err error
	s.functions, err = parseBenchmarkFunctions(p.resolvePaths(p.TestGoFiles, p.XTestGoFiles, p.InvalidGoFiles))
	if err != nil {
		s.err = s.module.newBuildError(err.Error())
		return true
	}
	if filter := s.module.opts.Filter; filter != nil {
		s.functions = slices.DeleteFunc(s.functions, func(f function) bool { return f.isLeaf && !filter(s.name, f.name) })
	}
	s.byName = map[string]*function{}
	for i, f := range s.functions {
		s.byName[f.name] = &s.functions[i]
	}
	// Report download errors now: the build would retry without credentials, and give a misleading error.
	for _, p := range append(s.listLinkedPackages(), p) {
		if p.Error != nil && s.err == nil {
			s.err = s.module.newBuildError(strings.TrimPrefix(p.Error.Pos+": "+p.Error.Err, ": ") + getPrivateModuleHint(p.Error.Err))
		}
	}
	return len(s.functions) > 0
}

// getPrivateModuleHint returns advice if message, an error of the go command, indicates an authentication failure.
func getPrivateModuleHint(message string) string {
	for _, marker := range []string{"no secure protocol found", "could not read Username", "Repository not found", "Authentication failed"} {
		if strings.Contains(message, marker) {
			return "\nIf that module is private, name it in GOPRIVATE and give git, or the Action's modules-token, access to it."
		}
	}
	return ""
}

// Build builds the test binary, once. Different suites may build at the same time.
func (s *Suite) Build(ctx context.Context) error {
	if s.err != nil || s.binary != "" {
		return s.err
	}
	dir, err := os.MkdirTemp(s.module.opts.Temp, "bin")
	if err != nil {
		return err
	}
	// Some code detects a test binary by the ".test" suffix.
	s.binary, s.isResident = filepath.Join(dir, filepath.Base(s.importPath)+".test"+getExecutableSuffix()), s.module.overlay != ""
	// Aligning functions to cache lines prevents a change in one function from shifting the loops of others.
	var alignmentFlags []string
	if s.module.hasToolchainAtLeast("go1.25") {
		alignmentFlags = []string{"-funcalign=64"}
	}
	s.err = s.buildBinary(ctx, alignmentFlags...)
	if failure, ok := errors.AsType[*bench.RunError](s.err); ok && s.isResident && strings.Contains(failure.Output, "# testing\n") {
		s.isResident = false // the driver does not compile with this toolchain
		s.err = s.buildBinary(ctx, alignmentFlags...)
	}
	return s.err
}

func getExecutableSuffix() string {
	if filepath.Separator == '\\' {
		return ".exe"
	}
	return ""
}

// Shuffle relinks the test binary with the function order given by seed, and with default alignment.
func (s *Suite) Shuffle(ctx context.Context, seed int) error {
	if !s.module.hasToolchainAtLeast("go1.23") {
		return nil
	}
	return s.buildBinary(ctx, fmt.Sprintf("-randlayout=%d", seed))
}

func (s *Suite) buildBinary(ctx context.Context, linkerFlags ...string) error {
	m := s.module
	// A second -ldflags would override the one in GOFLAGS, so merge them. Debug tables would double the link time.
	for flag := range strings.FieldsSeq(m.toolchain.GOFLAGS) {
		if userFlags, ok := strings.CutPrefix(flag, "-ldflags="); ok {
			linkerFlags = append(linkerFlags, userFlags)
		}
	}
	args := append([]string{"test", "-c", "-vet=off", "-o", s.binary, "-ldflags=-s -w " + strings.Join(linkerFlags, " ")}, m.getSelectionFlags()...)
	if m.trimpath {
		args = append(args, "-trimpath")
	}
	args = append(args, s.getCacheSaltFlags()...)
	if s.isResident {
		args = append(args, "-overlay="+m.overlay)
	}
	_, err := m.runGoCommand(ctx, nil, append(args, s.getPackageArgument())...)
	return err
}

// Cases runs every benchmark once, which is the only way to learn its sub-benchmarks.
func (s *Suite) Cases(ctx context.Context, timeout time.Duration) ([]bench.Case, error) {
	if err := s.Build(ctx); err != nil {
		return nil, err
	}
	s.listing = listing{seen: map[string]listingEntry{}}
	list := s.listOrdinary
	if s.isResident {
		list = s.listResident
	}
	if err := list(ctx, timeout); err != nil {
		return nil, err
	}
	cases := s.listing.cases
	for i := range cases {
		cases[i].Scalable = true
		if f := s.getFunction(cases[i].Name); f != nil {
			cases[i].Source = f.source
		}
	}
	return cases, nil
}

// getFunction returns the top-level function of benchmark name, or nil.
func (s *Suite) getFunction(name string) *function {
	top, _, _ := strings.Cut(name, "/")
	return s.byName[top]
}

// Open starts a session. Canceling ctx kills its processes without waiting for their cleanup.
func (s *Suite) Open(ctx context.Context) (bench.Session, error) {
	if err := s.Build(ctx); err != nil {
		return nil, err
	}
	if s.isResident {
		return &residentSession{suite: s, canceled: ctx.Done()}, nil
	}
	return ordinarySession{s}, nil
}

// Close removes the test binary.
func (s *Suite) Close() error {
	if s.binary == "" {
		return nil
	}
	return os.RemoveAll(filepath.Dir(s.binary))
}

// newTestCommand returns a command that runs the test binary with args in go test's environment, without tests.
func (s *Suite) newTestCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(s.binary, append([]string{"-test.paniconexit0", "-test.run=^$"}, args...)...)
	cmd.Dir, cmd.Env = s.dir, append(slices.Clone(s.module.env), "PWD="+s.dir)
	var searchPath strings.Builder
	searchPath.WriteString(filepath.Join(s.module.toolchain.GOROOT, "bin"))
	for _, variable := range cmd.Environ() {
		if rest, ok := strings.CutPrefix(variable, "PATH="); ok {
			searchPath.WriteString(string(filepath.ListSeparator) + rest)
		}
	}
	cmd.Env = append(cmd.Env, "PATH="+searchPath.String())
	return cmd
}

// newCrashError classifies the unexpected exit of a benchmark process by its exit error and output.
func (s *Suite) newCrashError(exit error, output string) error {
	reason := fmt.Sprintf("exited early (%v)", exit)
	switch {
	case strings.Contains(output, "panic: unexpected call to os.Exit(0)"), exit == nil:
		reason = "exited early"
	case strings.Contains(output, "panic: "):
		reason = "panicked"
	case strings.Contains(output, "fatal error: "):
		reason = "crashed"
	case strings.Contains(output, "--- FAIL: "):
		reason = "failed"
	}
	return s.newRunError(errors.New(reason), output)
}

// newRunError returns cause as a [bench.RunError] with the process's output.
func (s *Suite) newRunError(cause error, output string) error {
	return &bench.RunError{Reason: cause.Error(), ReasonCode: bench.NewFailure("", "", cause).ReasonCode, Output: s.module.opts.trimRootPrefix(output)}
}
