//go:build acceptance && linux

package endtoend

import (
	"fmt"
	"os"
	"testing"
)

// buildLegacyModule returns the files of a module that every tested toolchain can build.
func buildLegacyModule(benchmarkLoop string, allocationCount int) []string {
	return []string{
		"go.mod", "module example.test/widget\n\ngo 1.20\n",
		"widget_test.go", "package widget\n\nimport \"testing\"\n\nfunc BenchmarkFill(b *testing.B) {\n" + benchmarkLoop + "\n}\n",
		"widget.go", fmt.Sprintf(`package widget

var sink []byte

func Fill() {
	for i := 0; i < %d; i++ {
		sink = make([]byte, 4096)
	}
}
`, allocationCount),
	}
}

// The user's toolchain compiles the driver and the profiler. The go command downloads each one.
func TestOlderToolchainsReportRegression(t *testing.T) {
	t.Parallel()
	const countedLoop, expectedCause = "for i := 0; i < b.N; i++ { Fill() }", "widget.Fill adds 3 allocations"
	for toolchain, test := range map[string]struct{ benchmarkLoop, expected string }{
		"go1.20.14": {countedLoop, "run as ordinary processes"},
		"go1.21.13": {countedLoop, expectedCause},
		// This release has the first implementation of B.Loop.
		"go1.24.0": {"for b.Loop() { Fill() }", expectedCause},
	} {
		t.Run(toolchain, func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			writeFiles(t, directory, buildLegacyModule(test.benchmarkLoop, 1)...)
			runScript(t, directory, "git init --quiet --initial-branch=main; git add --all; git commit --quiet --message first")
			writeFiles(t, directory, buildLegacyModule(test.benchmarkLoop, 4)...)
			compare := newShellCommand(directory, "fathom compare --base main --iterations 2")
			compare.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain)
			assertContains(t, runWithExitCode(t, 1, compare), toolchain, "4 allocs", test.expected)
		})
	}
}
