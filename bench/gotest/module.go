package gotest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/process"
)

// minimumGoRelease is the first release whose go list accepts -json=FIELDS.
const minimumGoRelease = "go1.19"

// A module is one go.mod and the toolchain that it selects.
type module struct {
	opts      *Options
	dir, path string
	env       []string
	toolchain struct{ GOROOT, GOVERSION, GOMODCACHE, GOWORK, GOFLAGS string }
	// overlay is the path of the driver's overlay file, or "" if benchmarks must run as ordinary processes.
	overlay  string
	trimpath bool
	packages map[string]*pkg
	// cacheSalts holds, by import path, what to add to a package's key in the build cache.
	cacheSalts map[string]string
}

// runGoCommand runs the go command in the module and returns its standard output.
func (m *module) runGoCommand(ctx context.Context, env []string, args ...string) ([]byte, error) {
	program := "go"
	if m.toolchain.GOROOT != "" {
		program = filepath.Join(m.toolchain.GOROOT, "bin", "go")
	}
	var stdout bytes.Buffer
	var stderr process.Excerpt
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = m.dir, slices.Concat(m.env, env, []string{"PWD=" + m.dir}), &stdout, &stderr
	err := process.Run(ctx, cmd)
	if _, isExitError := errors.AsType[*exec.ExitError](err); isExitError {
		return nil, m.newBuildError(stderr.String())
	}
	return stdout.Bytes(), err
}

func (m *module) newBuildError(output string) error {
	return &bench.RunError{Reason: "does not build", ReasonCode: bench.ReasonBuildFailed, Output: m.opts.trimRootPrefix(output)}
}

// loadPackages resolves the toolchain and the packages in dirs, and downloads their dependencies. It is the only
// step that receives credentials, and it runs no project code.
func (m *module) loadPackages(ctx context.Context, dirs []string) error {
	settings, err := m.runGoCommand(ctx, m.opts.FetchEnv, "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOWORK", "GOFLAGS")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(settings, &m.toolchain); err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	if !m.hasToolchainAtLeast(minimumGoRelease) {
		return m.newBuildError(fmt.Sprintf("%s is too old: Go benchmarks need %s or newer", cmp.Or(m.toolchain.GOVERSION, "this Go release"), minimumGoRelease))
	}
	if err := m.prepareToolchain(); err != nil {
		return err
	}
	if m.toolchain.GOWORK != "" && !m.isInWorkspace() {
		m.env = append(m.env, "GOWORK=off")
	}
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=" + listedFields}, m.getSelectionFlags(), dirs)
	listing, err := m.runGoCommand(ctx, m.opts.FetchEnv, args...)
	if err != nil {
		return err
	}
	m.packages = map[string]*pkg{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); ; {
		p := new(pkg)
		if err := decoder.Decode(p); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		m.packages[p.ImportPath] = p
	}
	// -trimpath lets the sides share compiled packages, but code that looks for
	// files beside its own source needs real paths.
	m.trimpath = true
	for _, p := range m.packages {
		m.trimpath = m.trimpath && (!m.isLocalPackage(p) || !p.locatesOwnSource())
	}
	return m.assignCacheSalts()
}

func (m *module) hasToolchainAtLeast(release string) bool {
	toolchainVersion, _, _ := strings.Cut(m.toolchain.GOVERSION, " ")
	return toolchainVersion != "" && (!version.IsValid(toolchainVersion) || version.Compare(toolchainVersion, release) >= 0) // a development build has no number
}

// getSelectionFlags returns the build flags that determine a package's files.
func (m *module) getSelectionFlags() []string {
	flags := []string{"-buildvcs=false"}
	if m.opts.Tags != "" {
		flags = append(flags, "-tags="+m.opts.Tags)
	}
	return flags
}

func (m *module) prepareToolchain() error {
	tempDirectory, err := os.MkdirTemp(m.opts.Temp, "go")
	if err != nil {
		return err
	}
	// The go command refuses overlays inside the module cache, where a
	// downloaded toolchain lives, but accepts the same files by another path.
	if isWithin(m.toolchain.GOMODCACHE, m.toolchain.GOROOT) {
		alias := filepath.Join(tempDirectory, "goroot")
		if os.Symlink(m.toolchain.GOROOT, alias) == nil {
			m.toolchain.GOROOT = alias
		}
	}
	m.env = append(m.env, "GOROOT="+m.toolchain.GOROOT, "GOTOOLCHAIN=local")
	if m.opts.Ordinary || strings.Contains(m.toolchain.GOFLAGS, "-overlay") {
		return nil
	}
	if m.overlay, err = writeOverlay(m.toolchain.GOROOT, tempDirectory); errors.Is(err, errUnpatchable) {
		return nil
	}
	return err
}

// isInWorkspace reports whether go.work lists m. It returns true if go.work is invalid, so that the go command
// reports the error.
func (m *module) isInWorkspace() bool {
	data, _ := os.ReadFile(m.toolchain.GOWORK)
	work, err := modfile.ParseWork(m.toolchain.GOWORK, data, nil)
	return err != nil || slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return filepath.Join(filepath.Dir(m.toolchain.GOWORK), use.Path) == m.dir || use.Path == m.dir
	})
}

// isLocalPackage reports whether p's files can change without its version changing.
func (m *module) isLocalPackage(p *pkg) bool {
	return !p.Standard && !isWithin(m.toolchain.GOMODCACHE, p.Dir)
}

func isWithin(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
