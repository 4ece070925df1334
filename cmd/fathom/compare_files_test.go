package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkCompareFiles runs fathom compare and benchstat in turn on the same two files.
func BenchmarkCompareFiles(b *testing.B) {
	if _, err := exec.LookPath("benchstat"); err != nil {
		b.Skip("benchstat is not installed")
	}
	const firstBenchmark = "Work/case=0"
	for _, lineCount := range []int{100_000, 1_000_000} {
		for _, count := range []int{1000, 10} {
			b.Run(fmt.Sprintf("%d-lines/%d-names", lineCount, lineCount/count), func(b *testing.B) {
				basePath, headPath := writeGoResultFile(b, lineCount, count, 1), writeGoResultFile(b, lineCount, count, 1.5)
				var fathomTime, benchstatTime time.Duration
				for b.Loop() {
					fathomTime += timeCommand(b, 1, firstBenchmark, "fathom", "compare", basePath, headPath)
					benchstatTime += timeCommand(b, 0, firstBenchmark, "benchstat", basePath, headPath)
				}
				b.ReportMetric(float64(fathomTime)/float64(b.N), "ns/op")
				b.ReportMetric(float64(benchstatTime)/float64(fathomTime), "x-benchstat")
			})
		}
	}
}

// timeCommand returns the duration of command, which must exit with expectedExitCode and print expected.
func timeCommand(b *testing.B, expectedExitCode int, expected string, command ...string) time.Duration {
	cmd, start := exec.CommandContext(b.Context(), command[0], command[1:]...), time.Now()
	out, err := cmd.Output()
	duration := time.Since(start)
	if cmd.ProcessState.ExitCode() != expectedExitCode || !bytes.Contains(out, []byte(expected)) {
		b.Fatalf("%s: %v\n%.500s", command[0], err, out)
	}
	return duration
}

// writeGoResultFile writes go test -benchmem output with count samples of each benchmark, and
// returns its path. The first benchmark's time is multiplied by slowdown.
func writeGoResultFile(b *testing.B, lineCount, count int, slowdown float64) string {
	random := rand.New(rand.NewPCG(uint64(slowdown*10), 0))
	text := []byte("goos: linux\ngoarch: amd64\npkg: example.com/work\ncpu: Example CPU\n")
	for i := range lineCount {
		duration := 1000 * (1 + 0.02*random.NormFloat64())
		if i < count {
			duration *= slowdown
		}
		text = fmt.Appendf(text, "BenchmarkWork/case=%d-8   \t 1000000\t%10.1f ns/op\t      64 B/op\t       2 allocs/op\n", i/count, duration)
	}
	path := filepath.Join(b.TempDir(), "results.txt")
	if err := os.WriteFile(path, append(text, "PASS\n"...), 0o644); err != nil {
		b.Fatal(err)
	}
	return path
}
