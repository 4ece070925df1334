package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
)

// BenchmarkSizes measures fathom's overhead in each command, on a typical input and on one ten times as large.
func BenchmarkSizes(b *testing.B) {
	for _, c := range []struct {
		name        string
		typicalSize int
		// writeInput creates an input of size n, and returns text that the output must contain.
		writeInput func(b *testing.B, n int) string
		args       string
	}{
		{"files", 3000, writeLargeRepository, "compare --base HEAD"},
		{"harness-rows", 300, writeHarnessScript, "compare --base HEAD --run ./report.sh"},
		{"series", 150, writeLongHistory, "history --output html"},
		{"turns", 5, writeChainWorkload, "bench --provider scripted --workload chain.json --output csv"},
	} {
		for _, n := range []int{c.typicalSize, 10 * c.typicalSize} {
			b.Run(fmt.Sprint(n, "-", c.name), func(b *testing.B) {
				b.Chdir(b.TempDir())
				expected := c.writeInput(b, n)
				for b.Loop() {
					timeCommand(b, 0, expected, strings.Fields("fathom "+c.args)...)
				}
			})
		}
	}
}

func writeInputFile(b *testing.B, name string, content []byte) {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(name, content, 0o755); err != nil {
		b.Fatal(err)
	}
}

func commitInputFiles(b *testing.B) {
	for _, args := range []string{"init", "add --all", "-c user.name=test -c user.email=test@example.com -c gc.auto=0 commit --message=all"} {
		if out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
}

// writeLargeRepository creates a repository of 6 kB files whose change touches no benchmark.
func writeLargeRepository(b *testing.B, fileCount int) string {
	for i := range fileCount {
		writeInputFile(b, fmt.Sprintf("d%d/e%d/f%d.txt", i%97, i%13, i), bytes.Repeat(fmt.Appendf(nil, "%6d", i), 1000))
	}
	writeInputFile(b, "go.mod", []byte("module example.com/tree\n\ngo 1.24\n"))
	writeInputFile(b, "p/p_test.go", []byte("package p\n\nimport \"testing\"\n\nfunc BenchmarkNothing(b *testing.B) {}\n"))
	commitInputFiles(b)
	writeInputFile(b, "README.md", nil)
	return "identical"
}

func writeHarnessScript(b *testing.B, rowCount int) string {
	script := []byte("#!/bin/sh\ncat <<END\n")
	for i := range rowCount {
		script = fmt.Appendf(script, "BenchmarkWork/case=%d 1000 %d ns/op 64 B/op 2 allocs/op\n", i, 100+i)
	}
	writeInputFile(b, "report.sh", append(script, "PASS\nEND\n"...))
	commitInputFiles(b)
	return "unchanged"
}

// writeLongHistory saves 200 runs, with a step in every tenth series.
func writeLongHistory(b *testing.B, seriesCount int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var saved *baseline.Baseline
	for run := range 200 {
		r := &bench.Results{Commit: fmt.Sprintf("%040d", run)}
		for i := range seriesCount {
			value := 100 * (1 + 0.03*random.NormFloat64())
			if i%10 == 0 && run > 100 {
				value *= 1.3
			}
			metric := bench.Metric{Name: fmt.Sprint("Work", i), Unit: bench.Nanoseconds}
			r.Results = append(r.Results, bench.Result{Metric: metric, Value: value, Samples: []float64{value}})
		}
		saved = baseline.New(r, saved)
		saved.History.Runs[run].Saved = time.Unix(int64(run), 0)
	}
	if err := (baseline.Store{Dir: ".fathom/baselines"}).Save("main", saved); err != nil {
		b.Fatal(err)
	}
	return "change points in main"
}

func writeChainWorkload(b *testing.B, turnCount int) string {
	tools := map[string]any{}
	for i := range turnCount - 1 {
		tools[fmt.Sprintf("step_%03d", i)] = map[string]any{"parameters": map[string]any{"type": "object"}}
	}
	content, _ := json.Marshal(map[string]any{
		"name": "chain", "expectedTurns": turnCount,
		"agent": map[string]any{"instructions": "Take each step in turn.", "userMessage": "Begin.", "tools": tools},
	})
	writeInputFile(b, "chain.json", content)
	return fmt.Sprint("chain,turns,turns,lower,", turnCount, ",")
}
