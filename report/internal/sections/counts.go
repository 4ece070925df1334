package sections

import (
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// verdictCounts counts each benchmark once, under the most severe verdict of its metrics.
type verdictCounts map[verdict.Verdict]benchmarkCount

func countVerdicts(benchmarks []benchmark) verdictCounts {
	t := verdictCounts{}
	for _, metrics := range benchmarks {
		if v := findMostSevereVerdict(metrics); v != "" {
			t[v] = t[v].addBenchmark(metrics[0].Name)
		}
	}
	return t
}

func (t verdictCounts) sumVerdicts(verdicts ...verdict.Verdict) benchmarkCount {
	var sum benchmarkCount
	for _, v := range verdicts {
		sum.benchmarks += t[v].benchmarks
		sum.suites += t[v].suites
	}
	return sum
}

// formatSummary returns text such as "2 regressed · 38 unchanged · 3 suites identical".
func (t verdictCounts) formatSummary() doc.Text {
	var parts []doc.Text
	for _, v := range listDisplayOrder() {
		if n := t[v]; n.suites > 0 {
			parts = append(parts, doc.NewLiteralf("%s %s", n, v))
		} else if n.benchmarks > 0 {
			parts = append(parts, doc.NewLiteralf("%s %s", doc.FormatInteger(n.benchmarks), v))
		}
	}
	return doc.Join(" · ", parts...)
}

// benchmarkCount counts whole suites separately from benchmarks, because the number of benchmarks
// in such a suite is unknown.
type benchmarkCount struct{ benchmarks, suites int }

// addBenchmark returns n with one more benchmark, or with one more suite if name is empty.
func (n benchmarkCount) addBenchmark(name string) benchmarkCount {
	if name == "" {
		n.suites++
	} else {
		n.benchmarks++
	}
	return n
}

func (n benchmarkCount) sumCounts() int { return n.benchmarks + n.suites }

func (n benchmarkCount) String() string {
	switch {
	case n.suites == 0:
		return doc.FormatCount(n.benchmarks, "benchmark")
	case n.benchmarks == 0:
		return doc.FormatCount(n.suites, "suite")
	}
	return doc.FormatCount(n.benchmarks, "benchmark") + " and " + doc.FormatCount(n.suites, "suite")
}

func (n benchmarkCount) formatOutOf(all benchmarkCount) string {
	if n == all || all.suites > 0 {
		return n.String()
	}
	return doc.FormatInteger(n.benchmarks) + " of " + all.String()
}

func (n benchmarkCount) selectVerb() string {
	if n.sumCounts() == 1 {
		return "is"
	}
	return "are"
}
