package gobench

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseLineClassifiesOutput(t *testing.T) {
	createResult := func(kind Kind, name string) Line {
		return Line{Kind: kind, Name: name, Iterations: 10, Values: []Value{{5.5, "ns/op"}}}
	}
	var parser Parser // shared, so that each case also checks recovery from the previous one
	for _, test := range []struct {
		text, pendingName string
		expected          Line
	}{
		{"BenchmarkA-2 \t10\t5.5 ns/op\n", "", createResult(Result, "BenchmarkA-2")},
		{"BenchmarkA 1 1,200 B/op", "", Line{Kind: Result, Name: "BenchmarkA", Iterations: 1, Values: []Value{{1200, "B/op"}}}},
		{"logBenchmarkA/BenchmarkB\t10\t5.5 ns/op", "", createResult(Result, "BenchmarkA/BenchmarkB")},
		{"in BenchmarkA: BenchmarkA-2\t10\t5.5 ns/op", "", createResult(Result, "BenchmarkA-2")},
		{"BenchmarkA\t10\tfast ns/op", "", Line{Kind: Invalid, Name: "BenchmarkA", Rest: "fast"}},
		{"log10\t5.5 ns/op", "BenchmarkA", createResult(DetachedResult, "BenchmarkA")},
		{"10\t5.5 ns/op", "", Line{}},
		{"3 open files", "BenchmarkA", Line{}},
		{"BenchmarkA\n", "", Line{Kind: Start, Name: "BenchmarkA"}},
		{"BenchmarkA  \t\n", "", Line{Kind: Pending, Name: "BenchmarkA"}},
		{"BenchmarkA\tlog\n", "", Line{Kind: Pending, Name: "BenchmarkA", Rest: "log"}},
		{"BenchmarkA 10 5\n", "", Line{Kind: Incomplete, Name: "BenchmarkA", Rest: "10 5"}},
		{"Benchmarking\n", "", Line{}},
		{"    --- FAIL: BenchmarkA/b (0.1s)\n", "", Line{Kind: Fail, Name: "BenchmarkA/b"}},
		{"log--- SKIP: BenchmarkA\n", "BenchmarkA", Line{Kind: Skip, Name: "BenchmarkA"}},
	} {
		if diff := cmp.Diff(test.expected, parser.ParseLine(test.text, test.pendingName)); diff != "" {
			t.Errorf("%.60q: %s", test.text, diff)
		}
	}
}
