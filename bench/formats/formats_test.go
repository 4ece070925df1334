package formats_test

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
)

var update = flag.Bool("update", false, "rewrite testdata/files.golden")

func readFixture(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func listFixtures(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/files/*")
	if err != nil || len(paths) == 0 {
		t.Fatal("no fixtures", err)
	}
	return paths
}

func parseString(text string) (*formats.File, error) {
	return formats.Read(strings.NewReader(text), "in", formats.Options{})
}

// describeParsedFile returns the parsed content of text as a string, or the parse error.
func describeParsedFile(text string) string {
	f, err := parseString(text)
	if err != nil {
		return err.Error()
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s on %q with %g cores\n", f.Format, f.Host.CPU, f.Host.Cores)
	for _, r := range f.Results.Results {
		fmt.Fprintf(&b, "%s | %s | %.6g %s, %s, %s, %d samples\n", r.Suite, r.Name, r.Value, r.Unit, r.Better, r.Kind, len(r.Samples))
	}
	for _, failure := range f.Failures {
		fmt.Fprintf(&b, "%s | %s | FAILURE %s\n", failure.Suite, failure.Name, failure.Reason)
	}
	return b.String()
}

func TestReadMatchesGoldenFile(t *testing.T) {
	var got strings.Builder
	for _, path := range listFixtures(t) {
		fmt.Fprintf(&got, "== %s: %s\n", filepath.Base(path), describeParsedFile(readFixture(t, path)))
	}
	const golden = "testdata/files.golden"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFixture(t, golden), got.String()); diff != "" {
		t.Error(diff)
	}
}

const buildLog = `$ make bench
[ 50%] Building CXX object bench.o
[{one}] step
{"level":"info","msg":"starting"}
{ unbalanced
-------------------------------------------------------------------------------
Benchmarks follow
Results: 
   Compiling parse v0.1.0
> node bench.js
`

func TestReadIgnoresEncodingAndSurroundingLogs(t *testing.T) {
	for name, transform := range map[string]func(string) string{
		"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"pasted": func(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") },
		"BOM":    func(s string) string { return "\ufeff" + s },
		"colour": func(s string) string {
			return regexp.MustCompile(`(?m)^.+$`).ReplaceAllString(s, "\x1b[1;32m$0\x1b[0m")
		},
		"logs":       func(s string) string { return buildLog + s + "\nDone in 3s.\n" },
		"no newline": func(s string) string { return strings.TrimRight(s, "\n") },
		"PowerShell": func(s string) string {
			s = strings.NewReplacer("\n", "\r\n", "µ", "┬╡", "±", "┬▒").Replace(s)
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		for _, path := range listFixtures(t) {
			clean := readFixture(t, path)
			if diff := cmp.Diff(describeParsedFile(clean), describeParsedFile(transform(clean))); diff != "" {
				t.Errorf("%s with %s: %s", path, name, diff)
			}
		}
	}
}

// Truncation between two results is not always detectable, but it must never produce a new value or metric.
func TestReadReturnsNoPartialValueFromTruncatedFile(t *testing.T) {
	for _, path := range listFixtures(t) {
		text := readFixture(t, path)
		complete, _ := parseString(text)
		known := map[string]bool{}
		for _, r := range complete.Results.Results {
			for _, sample := range r.Samples {
				known[fmt.Sprint(r.Unit, sample)] = true
			}
		}
		for end := 0; end < len(text); end += 1 + len(text)/400 {
			f, err := parseString(text[:end])
			if err != nil {
				continue
			}
			for _, r := range f.Results.Results {
				if last := r.Samples[len(r.Samples)-1]; !known[fmt.Sprint(r.Unit, last)] && r.Kind != bench.Info {
					t.Errorf("%s cut at byte %d gives %s %g %s", path, end, r.Name, last, r.Unit)
				}
			}
		}
	}
}

func TestReadReportsLineOfInvalidInput(t *testing.T) {
	catch2, _, _ := strings.Cut(readFixture(t, "testdata/files/catch2-no-analysis.txt"), "====")
	events := readFixture(t, "testdata/files/go-events.json")
	for text, expected := range map[string]string{
		"":          "in:1: the file is empty",
		"\ufeff \n": "in:1: the file is empty",
		"hello\n":   "in:1: no benchmark results in a known format",
		`{"a":1}`:   "in:1: no benchmark results in a known format",

		"goos: linux\nPASS\n":                              "in:2: this go test file holds no benchmark results",
		"\nBenchmarkA-2\t10\tNaN ns/op\n":                  `in:2: "BenchmarkA-2" has the value NaN`,
		"BenchmarkA 10 +Inf ns/op\n":                       "in:1: \"BenchmarkA\" has the value +Inf",
		"BenchmarkA 10 1e300 ns/op\n":                      "in:1: \"BenchmarkA\" has the value 1e+300",
		"BenchmarkA 10 -5 ns/op\n":                         `in:1: "BenchmarkA" has the negative value -5 ns/op`,
		"BenchmarkA 10 fast ns/op\n":                       `in:1: "BenchmarkA" has the value "fast"`,
		"BenchmarkA 10 5 ns/op\nBenchmarkB 10 5\nPASS\n":   `in:2: the result of "BenchmarkB" is not`,
		"BenchmarkA\t10\t5 ns/op\nBenchmarkB\t10\t5":       "in:2: the file is truncated",
		"BenchmarkA\t10\t5 ns/op\nBenchmarkB\t10\t5 ns/":   "in:2: the file is truncated",
		"BenchmarkA\t10\t5 ns/op\nBenchmarkB":              "in:2: the file is truncated",
		"BenchmarkA\t10\t5 ns/op\nBench":                   "in:2: the file is truncated",
		"BenchmarkA\tlog\nBenchmarkB\t10\t5 ns/op\nPASS\n": `in:1: "BenchmarkA" has no result`,
		"side: base\nBenchmarkA 1 5 ns/op\n":               "in:1: this is a comparison",
		"BenchmarkA 1 5 widgets\n":                         `in:1: cannot tell whether more or less "widgets" is better`,
		events[:strings.LastIndex(events, `{"Time"`)]:      `before the end of package "example.com/store/a"`,

		"running 2 tests\ntest a ... bench: 5 ns/iter (+/- 1)\n": "in:2: the file is truncated",
		"test a ... bench: 5 ns/it":                              `in:1: the result of "a" is truncated`,
		"test a ... bench: 1,5 ns/iter (+/- 1)\n":                `in:1: "a" has the value "1,5"`,
		"a time:   [1 ns NaN ns 3 ns]\n":                         `in:1: "a" has the value NaN`,
		"a time:   [1 ns 2 ns":                                   `in:1: the result of "a" is truncated`,
		"Benchmarking a: Warming up for 3.0000 s\n":              `in:1: the file is truncated: it ends before the result of "a"`,
		"a x -5 ops/sec ±1% (5 runs sampled)\n":                  `in:1: "a" has the negative value`,
		"a x 5 ops/sec ±1% (5 runs sampled)\nb x 1,2":            "in:2: the result is truncated",
		catch2: "the file is truncated: it ends before Catch2's summary",

		"[\n{\"name\":\"a\",\"unit\":\"ns\",\n\"value\":NaN}]":                            `in:3: "a" has the value NaN`,
		"[\n{\"name\":\"a\",\"unit\":\"ms\",\n\"value\":-1}]":                             `in:3: "a" has the negative value -1 ms`,
		"[\n{\"name\":\"a\",\"unit\":\"ms\"}]":                                            `in:2: "a" has nothing where its value should be`,
		"[\n{\"name\":\"a\",\"unit\":\"ms\",\n\"value\":1,}]":                             "in:3: the JSON is not valid",
		"log\n{\"results\":[{\"command\":\"a\",\n\"times\":[1,":                           "in:3: the file is truncated",
		"log\n{\"results\":[{\"command\":\"a\",\n\"times\":[null]}]}":                     `in:3: "a" has null where`,
		`{"machine_info":{},"benchmarks":[{"name":"a","stats":{"median":NaN,"mean":1}}]}`: `in:1: "a" has NaN where`,
		`{"machine_info":{},"benchmarks":[]}`:                                             "in:1: this pytest-benchmark file holds no benchmark results",
		`{"schema":2,"results":[]}`:                                                       "in:1: fathom result format 2 is newer than this fathom",
		`{"version":3,"schema":1,"results":[]}`:                                           "in:1: baseline format 3 is newer than this fathom",
		`{"schema":1,"rows":[]}`:                                                          "in:1: this is a comparison",
		strings.Repeat(`{"a":`, 20000):                                                    "in:1: the JSON is nested deeper than the 10,000 levels",
		strings.Repeat("[", 20000):                                                        "in:1: the JSON is nested deeper than the 10,000 levels",
	} {
		if got := describeParsedFile(text); !strings.Contains(got, expected) {
			t.Errorf("%.80q gives %q, expected %q", text, got, expected)
		}
	}
}

func TestReadRejectsOversizedFileWithoutReading(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "sparse"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := f.Truncate(formats.MaxBytes + 1); err != nil {
		t.Fatal(err)
	}
	_, err = formats.Read(f, "in", formats.Options{})
	if offset, _ := f.Seek(0, io.SeekCurrent); offset != 0 || err == nil || !strings.HasPrefix(err.Error(), "in: larger than the 256 MiB") {
		t.Errorf("read %d bytes, and got %v", offset, err)
	}
}

func TestReadDistinguishesBenchmarksWithEqualNames(t *testing.T) {
	const libtest = "running 2 tests\ntest a ... bench: %d ns/iter (+/- 1)\ntest %s ... ok\ntest %[2]s2 ... bench: 1 ns/iter (+/- 1)\ntest result: ok.\n"
	const criterion = "Running benches/%s.rs (target/release/deps/%[1]s-1)\na time:   [1 ns %d ns 9 ns]\n"
	const js = "a x %d ops/sec ±1%% (5 runs sampled)\nFastest is a\n"
	for text, expected := range map[string]string{
		fmt.Sprintf(libtest, 2, "x") + fmt.Sprintf(libtest, 4, "x"):     "a | 3 ns, lower, noisy, 2 samples",
		fmt.Sprintf(libtest, 2, "x") + fmt.Sprintf(libtest, 4, "y"):     "a #2 | 4 ns",
		fmt.Sprintf(criterion, "x", 2) + fmt.Sprintf(criterion, "x", 4): "a | 3 ns, lower, noisy, 2 samples",
		fmt.Sprintf(criterion, "x", 2) + fmt.Sprintf(criterion, "y", 4): "a #1 | 2 ns",
		fmt.Sprintf(js+js, 2, 4):                     "a | 3 ops/s, higher, noisy, 2 samples",
		fmt.Sprintf("Small\n"+js+"Large\n"+js, 2, 4): "a #2 | 4 ops/s",

		fmt.Sprintf(libtest, 2, "x") + "b time:   [1 ns 2 ns 9 ns]\n":                                    "b | 2 ns, lower, noisy, 1 samples\n | a | 2 ns",
		"test a b ... \nerror text\nbench: 5 cycles/iter (+/- 1)\n":                                      "a b | 5 cycles/iter, lower",
		"BenchmarkA 1 5 ns/op\nBenchmarkA-2 1 3 ns/op\n":                                                 "with 0 cores\n | BenchmarkA | 5 ns, lower, noisy, 1 samples\n | BenchmarkA-2 | 3 ns",
		"BenchmarkA/n-10 1 5 ns/op\nBenchmarkB 1 3 ns/op\nPASS\n":                                        "with 1 cores\n | BenchmarkA/n-10 | 5 ns",
		"BenchmarkA 1 5 hits\nUnit hits better=higher assume=exact\n":                                    "5 hits, higher, count",
		"pkg: a\nBenchmarkA 1 5 ns/op\nok  \ta\t1s\nFAIL\tb [build failed]\n":                            "b |  | FAILURE build failed",
		"pkg: a\nBenchmarkA 1 5 ns/op\nok  \ta\t1s\n--- FAIL: BenchmarkB\nFAIL\nFAIL\tb\t1s\nFAIL\n":     "samples\nb | BenchmarkB | FAILURE failed\n",
		"BenchmarkA\t1\t5 ns/op\nBenchmarkB\tsignal: killed\nFAIL\ta\t1s\n":                              "BenchmarkB | FAILURE did not finish",
		"Benchmarking a: Warming up for 3 s\nthread 'main' panicked at b.rs:1:1:\nerror: bench failed\n": "a | FAILURE bench failed",
	} {
		if got := describeParsedFile(text); !strings.Contains(got, expected) {
			t.Errorf("%q gives %q, expected %q", text, got, expected)
		}
	}
}

func TestReadTakesDirectionFromRule(t *testing.T) {
	const text = `[{"name":"free memory","unit":"MiB","value":2}]`
	_, err := parseString(text)
	if expected := "[[rule]]\n    match = \"free memory\"\n    metric = \"B\"\n    better = "; err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got %v", err)
	}
	opts := formats.Options{Suite: "app", Rules: bench.Rules{{Match: "free memory", Metric: "B", Better: bench.Higher}}}
	f, err := formats.Read(strings.NewReader(text), "in", opts)
	if err != nil {
		t.Fatal(err)
	}
	if r := f.Results.Results[0]; r.Suite != "app" || r.Better != bench.Higher || r.Value != 2<<20 {
		t.Errorf("got %+v", r)
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range listFixtures(f) {
		if text := readFixture(f, path); len(text) < 4000 {
			f.Add(text)
		}
	}
	locationPattern := regexp.MustCompile(`^in:\d+: `)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseString(text)
		if err != nil {
			if !locationPattern.MatchString(err.Error()) {
				t.Fatalf("no line in %q", err)
			}
			return
		}
		seen := map[bench.Key]bool{}
		for _, r := range file.Results.Results {
			if seen[r.Key()] || r.Name == "" || r.Better == "" || len(r.Samples) == 0 || math.IsNaN(r.Value) || (r.Unit == bench.Nanoseconds && r.Value < 0) {
				t.Fatalf("got %+v", r)
			}
			seen[r.Key()] = true
		}
		if c, err := formats.Compare(file, file, bench.DefaultOptions()); err == nil && c.Verdict == bench.Fail {
			t.Fatal("the file is slower than itself")
		}
	})
}
