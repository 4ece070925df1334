package gotest

import (
	"bytes"
	_ "embed" // the driver's source
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/org/fathom-bench/executor/profiler"
)

var (
	//go:embed driver/serve.go
	serveSource string
	//go:embed driver/loop.go
	loopSource string
	//go:embed driver/loop_state.go
	loopStateSource string
	//go:embed driver/loop_counter.go
	loopCounterSource string
	//go:embed driver/profile.go
	profileSource string
)

var errUnpatchable = errors.New("the driver does not support this toolchain's testing package")

// writeOverlay writes to dir a go build overlay that adds the driver to the testing package in goroot. It returns
// the overlay's path.
func writeOverlay(goroot, dir string) (string, error) {
	if runtime.GOOS == "windows" { // a child process can neither inherit extra descriptors nor be paused
		return "", errUnpatchable
	}
	// The driver compiles with Go 1.20, but panics there on reading this metric.
	metrics, err := os.ReadFile(filepath.Join(goroot, "src", "runtime", "metrics", "description.go"))
	if err != nil || !bytes.Contains(metrics, []byte(`"/gc/scan/total:bytes"`)) {
		return "", errUnpatchable
	}
	testing := filepath.Join(goroot, "src", "testing")
	original, err := os.ReadFile(filepath.Join(testing, "benchmark.go"))
	if err != nil {
		return "", errUnpatchable
	}
	files, err := patchTestingPackage(string(original))
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for name, source := range files {
		replace[filepath.Join(testing, name)] = filepath.Join(dir, name)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

// patchTestingPackage returns the new and modified files of package testing by name, given the source of
// benchmark.go. No edit adds a line, so line numbers in stack traces stay correct.
func patchTestingPackage(source string) (map[string]string, error) {
	files := profiler.SourceIn("testing")
	files["fathom_serve.go"] = removeIgnoreTag(serveSource)
	files["fathom_profile.go"] = removeIgnoreTag(profileSource)
	edits := [][2]string{
		{"\truntime.GC()\n", "\tfathomCollectGarbage(b)\n"},
		{"\tif sub.run1() {\n", "\tif !fathomServe(sub) && sub.run1() {\n"},
		{"\tb.timerOn = true\n", "\tb.timerOn = true; fathomNotifyTimer(b, true)\n"},
		{"\tb.duration += ", "\tfathomNotifyTimer(b, false); b.duration += "},
		{"\tb.netBytes = 0\n", "\tb.netBytes = 0; fathomNotifyReset(b)\n"},
	}
	if strings.Contains(source, "func (b *B) Loop() bool") {
		const slowPath = "func (b *B) loopSlowPath() bool {"
		edits = append(edits, [2]string{slowPath, slowPath + " if more, served := fathomServeLoop(b); served { return more }"})
		files["fathom_loop.go"] = removeIgnoreTag(loopSource)
		files["fathom_loop_state.go"] = removeIgnoreTag(loopStateSource)
		if strings.Contains(source, "\tloopN int\n") {
			files["fathom_loop_state.go"] = removeIgnoreTag(loopCounterSource)
		}
	}
	for _, edit := range edits {
		if strings.Count(source, edit[0]) != 1 {
			return nil, errUnpatchable
		}
		source = strings.Replace(source, edit[0], edit[1], 1)
	}
	files["benchmark.go"] = source
	return files, nil
}

// removeIgnoreTag leaves only the Go version in the build constraint of a driver file.
func removeIgnoreTag(source string) string {
	return strings.Replace(source, "//go:build ignore && ", "//go:build ", 1)
}
