package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
)

func compareStrings(older, newer string) (*bench.Comparison, error) {
	before, err := formats.Read(strings.NewReader(older), "old", formats.Options{})
	if err != nil {
		return nil, err
	}
	after, err := formats.Read(strings.NewReader(newer), "new", formats.Options{})
	if err != nil {
		return nil, err
	}
	return formats.Compare(before, after, bench.DefaultOptions())
}

func TestCompareGivesExpectedExitCodeForFixturePairs(t *testing.T) {
	for _, line := range strings.Split(strings.TrimSpace(readFixture(t, "testdata/pairs/expected.tsv")), "\n")[1:] {
		fields := strings.Split(line, "\t")
		dir, exit := "testdata/pairs/"+fields[0], "2"
		c, err := compareStrings(readFixture(t, dir+"/base.txt"), readFixture(t, dir+"/head.txt"))
		if err == nil {
			exit = map[bench.Outcome]string{bench.Pass: "0", bench.Neutral: "0", bench.Fail: "1", bench.Error: "2"}[c.Verdict]
			if neutral := strings.HasPrefix(fields[0], "other-"); neutral != (c.Verdict == bench.Neutral) || (neutral && len(c.Rows) != 1) {
				t.Errorf("%s is %s in %d rows, but %s", fields[0], c.Verdict, len(c.Rows), fields[2])
			}
		}
		if exit != fields[1] {
			t.Errorf("%s gives exit code %s (%v), but %s", fields[0], exit, err, fields[2])
		}
	}
}

func TestCompareAlignsNamesAcrossFiles(t *testing.T) {
	const a, b = "goos: linux\nBenchmarkA-4\t1\t5 ns/op\n", "BenchmarkB-4\t1\t5 ns/op\n"
	const js = " x 5 ops/sec ±1% (5 runs sampled)\n"
	for _, test := range []struct{ name, older, newer, expected string }{
		{"a size is not a core count", "BenchmarkA/n-10 1 5 ns/op\n", "BenchmarkA/n-10 1 9 ns/op\nBenchmarkB 1 1 ns/op\n", "fail: regressed added"},
		{"one core is a core count", "BenchmarkA 1 1 ns/op\n", a, "neutral: inconclusive"},
		{"-cpu gains a count", a, "BenchmarkA 1 20 ns/op\n" + a, "pass: added unchanged"},
		{"one file lost its heading", a, "pkg: p\n" + a, "pass: unchanged"},
		{"a benchmark is removed", a + b + "PASS\n", a + "PASS\n", "neutral: unchanged removed"},
		{"the new file is truncated", a + b + "PASS\n", a, "new:2: the file is truncated"},
		{"the old file is truncated", a, a + b + "PASS\n", "old:2: the file is truncated"},
		{"the old file is an excerpt", "BenchmarkA-4 1 5 ns/op\n", a + b + "PASS\n", "pass: unchanged added"},
		{"a failure is fixed", a + "--- FAIL: BenchmarkB\nFAIL\n", a + b + "PASS\n", "neutral: unchanged inconclusive"},
		{"a failure looks like a heading", "a" + js + "b" + js, "Results:\na: \nb" + js, "error: unchanged failed"},
		{"a failure is in both files", a + "--- FAIL: BenchmarkB\nFAIL\n", a + "--- FAIL: BenchmarkB\nFAIL\n", "error: unchanged failed"},
		{"an extra metric is unchanged", "BenchmarkA 1 5 ns/op 3 hits\n", "BenchmarkA 1 5 ns/op 3.1 hits\n", "pass: unchanged info"},
		{"an extra metric changes", "BenchmarkA 1 5 ns/op 3 hits\n", "BenchmarkA 1 5 ns/op 2 hits\n", "new:1: the value went from 3 to 2, and fathom cannot tell"},
		{"a rate changes its unit", `[{"name":"a","unit":"GB/s","value":1}]`, `[{"name":"a","unit":"MB/s","value":850}]`, "fail: regressed"},
		{"the harness changes", "test a ... bench: 1,000 ns/iter (+/- 1)\n", "a time:   [1.0 µs 1.0 µs 1.0 µs]\n", "pass: unchanged"},
	} {
		c, err := compareStrings(test.older, test.newer)
		got := fmt.Sprint(err)
		if err == nil {
			got = string(c.Verdict) + ":"
			for _, row := range c.Rows {
				got += " " + string(row.Verdict)
			}
		}
		if got != test.expected && (err == nil || !strings.HasPrefix(got, test.expected)) {
			t.Errorf("%s: got %q, expected %q", test.name, got, test.expected)
		}
	}
}
