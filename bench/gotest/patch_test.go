//go:build unix

package gotest

import (
	"errors"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func getGOROOT(t *testing.T) string {
	t.Helper()
	output, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	// The go command refuses overlays inside the module cache, but not through a link.
	link := filepath.Join(t.TempDir(), "goroot")
	if err := os.Symlink(strings.TrimSpace(string(output)), link); err != nil {
		t.Fatal(err)
	}
	return link
}

// go vet checks each file's syntax and library calls against the version in its build constraint.
func TestDriverUsesOnlyOldestSupportedGo(t *testing.T) {
	t.Parallel()
	goroot, directory := getGOROOT(t), t.TempDir()
	overlay, err := writeOverlay(goroot, directory)
	if err != nil {
		t.Fatal(err)
	}
	names, err := filepath.Glob(filepath.Join(directory, "fathom_*.go"))
	if err != nil || len(names) == 0 {
		t.Fatalf("the overlay has no driver files: %v", err)
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		expected := "go1.21"
		if strings.HasPrefix(filepath.Base(name), "fathom_loop") {
			expected = "go1.24" // the first release with B.Loop
		}
		if file.GoVersion != expected {
			t.Errorf("%s: the build constraint names Go version %q, expected %q", filepath.Base(name), file.GoVersion, expected)
		}
	}
	vet := exec.Command("go", "vet", "-trimpath", "-stdversion", "-overlay="+overlay, "testing")
	vet.Env = append(os.Environ(), "GOROOT="+goroot)
	if output, err := vet.CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, output)
	}
}

func TestToolchainWithoutHeapMetricsIsNotPatched(t *testing.T) {
	goroot := t.TempDir()
	metrics := filepath.Join(goroot, "src", "runtime", "metrics")
	if err := errors.Join(
		os.MkdirAll(metrics, 0o700),
		os.WriteFile(filepath.Join(metrics, "description.go"), []byte(`Name: "/gc/heap/goal:bytes",`), 0o600),
		os.Symlink(filepath.Join(getGOROOT(t), "src", "testing"), filepath.Join(goroot, "src", "testing")),
	); err != nil {
		t.Fatal(err)
	}
	if _, err := writeOverlay(goroot, t.TempDir()); !errors.Is(err, errUnpatchable) {
		t.Errorf("got %v, expected %v", err, errUnpatchable)
	}
}
