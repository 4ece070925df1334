// Package profiler lets a measured process profile its own timed sections. It implements the
// executor's fathom.profile call, and its source is compiled into Go benchmarks.
package profiler

import (
	_ "embed" // for the go:embed directives
	"strings"
)

// Users' toolchains compile these files, so a build constraint limits them to Go 1.21 for the
// compiler, go vet and go fix. Every package-level name in them contains "Recorder".
var (
	//go:embed recorder.go
	recorderSource string
	//go:embed clock_unix.go
	clockSource string
)

// SourceIn returns the recorder's Unix source files, keyed by file name and rewritten into package
// pkg. It replaces "Recorder" with "fathomRecorder" to avoid name collisions.
func SourceIn(pkg string) map[string]string {
	rename := strings.NewReplacer("package profiler", "package "+pkg, "Recorder", "fathomRecorder")
	return map[string]string{"fathom_recorder.go": rename.Replace(recorderSource), "fathom_clock.go": rename.Replace(clockSource)}
}
