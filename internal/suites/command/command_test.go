//go:build unix

package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
)

// measureSuite returns each result as "NAME UNIT VALUE", and each failure as "NAME: REASON".
func measureSuite(t *testing.T, suite bench.Suite) (lines []string) {
	t.Helper()
	defer suite.Close()
	opts := bench.DefaultOptions()
	opts.Iterations = 1
	results, err := bench.Measure(t.Context(), []bench.Named{{Name: "suite", Suite: suite}}, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results.Results {
		lines = append(lines, fmt.Sprint(r.Name, " ", r.Unit, " ", r.Value))
	}
	for _, f := range results.Failures {
		lines = append(lines, strings.TrimSpace(f.Name+": "+f.Reason+"\n"+f.Output))
	}
	return lines
}

func assertLinesMatch(t *testing.T, got []string, patterns ...string) {
	t.Helper()
	if !slices.EqualFunc(got, patterns, func(line, pattern string) bool { return regexp.MustCompile("^" + pattern).MatchString(line) }) {
		t.Errorf("got %q, expected %q", got, patterns)
	}
}

func createDirectory(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestBeforeStepPrecedesEveryRun(t *testing.T) {
	temp := t.TempDir()
	got := measureSuite(t, NewTimedSuite(Options{Command: "rmdir made", Before: "mkdir made", Dir: t.TempDir(), Temp: temp}))
	assertLinesMatch(t, got, "wall ns [1-9]", "cpu ns [1-9]", "peak-memory B [1-9]")
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestFailingCommandYieldsNoSample(t *testing.T) {
	for expected, opts := range map[string]Options{
		": the command ended with exit status 3\nwhy":   {Command: "echo why; exit 3"},
		": the before step ended with exit status 1":    {Command: "true", Before: "false"},
		"wall: the command ended with exit status 1\n.": {Command: "mkdir only-once"},
	} {
		opts.Dir = t.TempDir()
		assertLinesMatch(t, measureSuite(t, NewTimedSuite(opts)), expected)
	}
	_, err := NewTimedSuite(Options{Command: "sleep 600"}).Cases(t.Context(), 50*time.Millisecond)
	if run, ok := errors.AsType[*bench.RunError](err); !ok || run.Reason != "the command timed out after 50ms" {
		t.Errorf("got %v", err)
	}
}

func TestFailuresHaveReasonCodes(t *testing.T) {
	for _, test := range []struct {
		command  string
		timeout  time.Duration
		expected bench.ReasonCode
	}{
		{"exit 3", time.Minute, bench.ReasonRunFailed},
		{"fathom-no-such-program", time.Minute, bench.ReasonProgramNotFound},
		{"sleep 600", 50 * time.Millisecond, bench.ReasonTimeout},
		{"echo unknown format", time.Minute, bench.ReasonInvalidFile},
		{`printf 'FAIL\tpkg [build failed]\n'`, time.Minute, bench.ReasonBuildFailed},
		{`printf 'running 0 tests\ntest result: ok.\nerror: could not compile x\n'`, time.Minute, bench.ReasonBuildFailed},
	} {
		_, err := NewHarnessSuite(Options{Command: test.command}, Results{}).Cases(t.Context(), test.timeout)
		if runErr, ok := errors.AsType[*bench.RunError](err); !ok || runErr.ReasonCode != test.expected {
			t.Errorf("%s: got %#v, expected code %s", test.command, err, test.expected)
		}
	}
}

const repeatedResults = `pkg: lib
BenchmarkA 1 10 ns/op
BenchmarkA 1 20 ns/op
BenchmarkA 1 90 ns/op
BenchmarkB 1 5 ns/op 3 allocs/op
PASS
`

func TestHarnessRunYieldsOneSamplePerBenchmark(t *testing.T) {
	opts := Options{Command: "echo building; cat out", Dir: createDirectory(t, map[string]string{"out": repeatedResults})}
	assertLinesMatch(t, measureSuite(t, NewHarnessSuite(opts, Results{})), "lib/BenchmarkA ns 20$", "lib/BenchmarkB ns 5$", "lib/BenchmarkB allocs/op 3$")
	onlyA := func(name string) bool { return name == "lib/BenchmarkA" }
	assertLinesMatch(t, measureSuite(t, NewHarnessSuite(opts, Results{Filter: onlyA})), "lib/BenchmarkA ns 20$")
	assertLinesMatch(t, measureSuite(t, NewHarnessSuite(opts, Results{Filter: func(string) bool { return false }})))
}

func TestHarnessIgnoresAndRestoresExistingResultsFile(t *testing.T) {
	const stale = "BenchmarkStale 1 1 ns/op\nPASS\n"
	for command, expected := range map[string]string{
		"echo lazy": ": the command did not write out\nlazy",
		"printf 'BenchmarkNew 1 2 ns/op\\nPASS\\n' >> out": "BenchmarkNew ns 2$",
		"echo nonsense > out":                              ": out:1: no benchmark results",
		"echo half > out; exit 1":                          ": the command ended with exit status 1",
	} {
		dir := createDirectory(t, map[string]string{"out": stale})
		assertLinesMatch(t, measureSuite(t, NewHarnessSuite(Options{Command: command, Dir: dir}, Results{File: "out"})), expected)
		content, _ := os.ReadFile(filepath.Join(dir, "out"))
		if files, _ := os.ReadDir(dir); string(content) != stale || len(files) != 1 {
			t.Errorf("%s left %v, with %q", command, files, content)
		}
	}
	assertLinesMatch(t, measureSuite(t, NewHarnessSuite(Options{Command: "true", Dir: t.TempDir()}, Results{File: "."})), ": results: .: it is not a regular file")
}

// googleHarnessScript is a harness that filters by a regular expression, and logs what it ran.
const googleHarnessScript = `echo '{"context":{},"benchmarks":['
grep -E -e "$1" names | tee -a ran | sed 's/"/\\"/g; s/.*/{"name":"&","real_time":7}/' | paste -sd, -
echo ']}'; echo >> ran`

func TestPlaceholderSelectsBenchmarksWithSpecialCharacters(t *testing.T) {
	names := []string{"sort", "sort/8", "sort<int, 2>(a+b)*", `it's "$(touch x)"; touch x`}
	for _, command := range []string{"sh harness {name}", "sh harness '{name}'", `sh harness "{name}"`} {
		dir := createDirectory(t, map[string]string{"harness": googleHarnessScript, "names": strings.Join(names, "\n")})
		var expected []string
		for _, name := range names {
			expected = append(expected, regexp.QuoteMeta(name)+" ns 7$")
		}
		assertLinesMatch(t, measureSuite(t, NewHarnessSuite(Options{Command: command, Dir: dir}, Results{})), expected...)
		runLog, _ := os.ReadFile(filepath.Join(dir, "ran"))
		if runs := slices.Compact(strings.Split(strings.TrimSpace(string(runLog)), "\n\n")); !slices.Equal(runs[1:], names) {
			t.Errorf("%s ran %q", command, runs)
		}
		if _, err := os.Stat(filepath.Join(dir, "x")); err == nil {
			t.Errorf("%s ran a name as code", command)
		}
	}
}

func TestHarnessHandlesSelectorMatchingSeveralOrNoBenchmarks(t *testing.T) {
	dir := createDirectory(t, map[string]string{"out": "test a ... bench: 1 ns/iter (+/- 0)\ntest ab ... bench: 2 ns/iter (+/- 0)\n"})
	const end = "; echo 'test result: ok. 0 passed; 0 failed; 0 ignored; 2 measured'"
	// This harness requires a non-empty filter, and matches substrings.
	got := measureSuite(t, NewHarnessSuite(Options{Command: "test -n {name} || exit 2; grep -e {name} out" + end, Dir: dir}, Results{}))
	assertLinesMatch(t, got, "a ns 1$", "ab ns 2$")
	got = measureSuite(t, NewHarnessSuite(Options{Command: "if test -z {name}; then cat out; else head -1 out; fi" + end, Dir: dir}, Results{}))
	assertLinesMatch(t, got, "a ns 1$", "ab: the command did not report it with {name} as ab")
}

func TestHarnessIsolatesBenchmarkError(t *testing.T) {
	const out = `{"context":{},"benchmarks":[{"name":"bad","error_occurred":true,"error_message":"no disk"},{"name":"good","real_time":1}]}`
	for _, command := range []string{"cat out", "cat out # {name}"} {
		got := measureSuite(t, NewHarnessSuite(Options{Command: command, Dir: createDirectory(t, map[string]string{"out": out})}, Results{}))
		assertLinesMatch(t, got, "good ns 1$", "bad: no disk")
	}
}

func TestListSelectorsMatchesFilterSyntax(t *testing.T) {
	for _, c := range []struct {
		format   formats.Format
		name     string
		expected []string
	}{
		{formats.Go, "BenchmarkA/n=1.5", []string{`^BenchmarkA$/^n=1\.5$`}},
		{formats.Google, "BM_a #2", []string{"^BM_a$", "BM_a #2"}},
		{formats.Criterion, "long (name...", []string{`^long \(name`, "long (name..."}},
		{formats.Pytest, "t.py::C::test_a[x::y]", []string{"t.py::C::test_a[x::y]", "test_a"}},
	} {
		if got := listSelectors(c.format, c.name); !slices.Equal(got, c.expected) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
