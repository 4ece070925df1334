//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// A compareOutcome holds the results that must be equal for compare OLD NEW and --results.
type compareOutcome struct {
	ExitCode int
	Rows     []string
}

// runCompareForOutcome runs fathom with args in directory. It omits the row with which
// --results reports an invalid file, because compare OLD NEW prints no rows in that case.
func runCompareForOutcome(t *testing.T, directory string, args ...string) (outcome compareOutcome) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "fathom", append(args, "--output", "json", "--fail-on", "inconclusive")...)
	command.Dir = directory
	output, _ := command.Output() // the exit code is compared
	outcome.ExitCode = command.ProcessState.ExitCode()
	var c bench.Comparison
	if err := json.Unmarshal(output, &c); err != nil && len(output) > 0 {
		t.Fatal(err)
	}
	for _, row := range c.Rows {
		suite := strings.TrimPrefix(strings.TrimPrefix(row.Suite, "results"), "/")
		if suite != "" || row.Name != "" || row.Verdict != verdict.Failed {
			outcome.Rows = append(outcome.Rows, fmt.Sprintf("%s %s %s: %s by %s; %s", suite, row.Name, row.Unit, row.Verdict, row.Method, row.Reason))
		}
	}
	return outcome
}

func TestResultsFlagAndTwoFilesAgree(t *testing.T) {
	const (
		header  = "goos: linux\npkg: p\n"
		a       = "BenchmarkA-4\t1\t5 ns/op\n"
		b       = "BenchmarkB-4\t1\t5 ns/op\n"
		failedB = "--- FAIL: BenchmarkB\nFAIL\n"
		rustA   = "test a ... bench: 5 ns/iter (+/- 1)\n"
		rustB   = "test b ... bench: 5 ns/iter (+/- 1)\n"
		rustEnd = "test result: ok. 0 passed\n"
	)
	for name, test := range map[string]struct {
		base, head       string
		expectedExitCode int
	}{
		"unchanged":            {header + a + "PASS\n", header + a + "PASS\n", 0},
		"slower":               {a, "BenchmarkA-4\t1\t9 ns/op\n", 1},
		"added":                {a, a + b, 0},
		"removed":              {header + a + b + "PASS\n", header + a + "PASS\n", 1},
		"fails on base":        {header + a + failedB, header + a + b + "PASS\n", 1},
		"fails on head":        {header + a + b + "PASS\n", header + a + failedB, 2},
		"fails in both":        {header + a + failedB, header + a + failedB, 2},
		"head truncated":       {header + a + b + "PASS\n", header + a, 2},
		"base truncated":       {header + a, header + a + b + "PASS\n", 2},
		"libtest truncated":    {rustA + rustB + rustEnd, rustA, 2},
		"no closing line":      {"a time:   [1 ns 1 ns 1 ns]\nb time:   [1 ns 1 ns 1 ns]\n", "a time:   [1 ns 1 ns 1 ns]\n", 1},
		"nothing in common":    {a, b, 2},
		"package line lost":    {header + a, a, 0},
		"size like core count": {"BenchmarkA/n-10 1 5 ns/op\n", "BenchmarkA/n-10 1 9 ns/op\nBenchmarkB 1 1 ns/op\n", 1},
		"other CPU":            {"cpu: one\n" + a, "cpu: two\n" + a, 1},
		"unknown direction":    {"BenchmarkA 1 5 ns/op 3 hits\n", "BenchmarkA 1 5 ns/op 2 hits\n", 2},
		"fathom's own JSON":    {`{"schema":1,"results":[{"suite":"run","name":"a","unit":"ns","value":5}]}`, rustA, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			for file, content := range map[string]string{"base.txt": test.base, "head.txt": test.head} {
				if err := os.WriteFile(filepath.Join(directory, file), []byte(content), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			setup := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q; cp base.txt side.txt; git add .
				git -c user.name=test -c user.email=test@example.com commit -qm base; cp head.txt side.txt`)
			setup.Dir = directory
			if output, err := setup.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			twoFiles := runCompareForOutcome(t, directory, "compare", "base.txt", "head.txt")
			if twoFiles.ExitCode != test.expectedExitCode {
				t.Errorf("got %+v, expected exit code %d", twoFiles, test.expectedExitCode)
			}
			results := runCompareForOutcome(t, directory, "compare", "--base", "HEAD", "--setup", "cp side.txt out.txt", "--results", "out.txt")
			if diff := cmp.Diff(twoFiles, results); diff != "" {
				t.Errorf("compare OLD NEW (-) and --results (+) differ:\n%s", diff)
			}
		})
	}
}
