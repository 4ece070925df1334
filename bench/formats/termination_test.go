package formats_test

import (
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
)

// A file with fewer results than the complete file must give an error or a verdict other than pass.
func TestTruncatedFileNeverPasses(t *testing.T) {
	for _, path := range listFixtures(t) {
		text := readFixture(t, path)
		complete, _ := parseString(text)
		end := 0
		for line := range strings.Lines(text) {
			end += len(line)
			c, err := compareStrings(text, text[:end])
			if err != nil || c.Verdict != bench.Pass {
				continue
			}
			if prefix, _ := parseString(text[:end]); len(prefix.Results.Results) < len(complete.Results.Results) {
				t.Errorf("%s passes when truncated at byte %d", path, end)
			}
		}
	}
}

func TestCompareRequiresClosingLinePerPackageOrBinary(t *testing.T) {
	const (
		goA, goB = "goos: linux\npkg: a\nBenchmarkA 1 5 ns/op\n", "goos: linux\npkg: b\nBenchmarkB 1 5 ns/op\n"
		goEnd    = "PASS\n"
		rustA    = "running 1 test\ntest a ... bench: 5 ns/iter (+/- 1)\n"
		rustB    = "running 1 test\ntest b ... bench: 5 ns/iter (+/- 1)\n"
		rustEnd  = "test result: ok. 0 passed\n"
	)
	catch2 := readFixture(t, "testdata/files/catch2-no-analysis.txt")
	crashedCatch2, _, _ := strings.Cut(catch2, "====")
	for name, test := range map[string]struct {
		older, newer string
		isTruncated  bool
	}{
		"first Go package":      {goA + goEnd + goB + goEnd, goA + goB + goEnd, true},
		"last Go package":       {goA + goEnd + goB + goEnd, goA + goEnd + goB, true},
		"only a header":         {goA + goEnd + goB + goEnd, goA + goEnd + "goos: linux\npkg: b\n", true},
		"only a first header":   {goA + goEnd + goB + goEnd, "goos: linux\npkg: a\n" + goB + goEnd, true},
		"an appended run":       {goA + goEnd + goA + goEnd, goA + goA + goEnd, true},
		"one line for all":      {goA + goB + goEnd, goA + goB + goEnd, false},
		"two excerpts":          {goA + goB, goA + goB, false},
		"a removed package":     {goA + goEnd + goB + goEnd, goA + goEnd, false},
		"first libtest binary":  {rustA + rustEnd + rustB + rustEnd, rustA + rustB + rustEnd, true},
		"first Catch2 binary":   {catch2 + catch2, crashedCatch2 + catch2, true},
		"whole Catch2 binaries": {catch2 + catch2, catch2 + catch2, false},
	} {
		_, err := compareStrings(test.older, test.newer)
		if (err != nil) != test.isTruncated || (err != nil && !strings.Contains(err.Error(), "truncated")) {
			t.Errorf("%s: got error %v, expected truncation: %v", name, err, test.isTruncated)
		}
	}
}
