package sections

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// suiteLabels maps each suite of a report to the shortest path suffix that is unique among them.
type suiteLabels map[string]string

func listSuites[T keyed](metrics []T) []string {
	suites := make([]string, len(metrics))
	for i, m := range metrics {
		suites[i] = m.Key().Suite
	}
	return slices.Compact(suites)
}

func labelSuites(suites []string) suiteLabels {
	labels, suffixCounts := suiteLabels{}, map[string]int{}
	for _, suite := range suites {
		if _, seen := labels[suite]; !seen {
			labels[suite] = suite
			for _, suffix := range listPathSuffixes(suite) {
				suffixCounts[suffix]++
			}
		}
	}
	for suite := range labels {
		for _, suffix := range listPathSuffixes(suite) {
			if suffixCounts[suffix] == 1 {
				labels[suite] = suffix
				break
			}
		}
	}
	return labels
}

// listPathSuffixes returns the suffixes of the import path suite that can serve as its label,
// shortest first.
func listPathSuffixes(suite string) []string {
	var suffixes []string
	// A suite name with spaces is a command line, not an import path.
	if strings.Contains(suite, " ") || len(suite) > doc.MaxNameLength {
		return []string{suite}
	}
	for i := len(suite) - 2; i > 0; i-- {
		// A major version suffix alone, such as "v2", does not identify a package.
		if suffix := suite[i+1:]; suite[i] == '/' && strings.TrimRight(suffix, "0123456789") != "v" {
			suffixes = append(suffixes, suffix)
		}
	}
	return append(suffixes, suite)
}

// formatName returns the label of a benchmark, or of the whole suite if name is empty. If the
// report has one suite, the label omits it; see [suiteLabels.formatSingleSuite].
func (l suiteLabels) formatName(suite, name string) doc.Text {
	switch {
	case name == "":
		return doc.Join(" ", doc.NewCode(l[suite]), doc.NewLiteral("(whole suite)").WithTone(doc.Muted))
	case len(l) == 1 || suite == "" || suite == name:
		return doc.NewCode(name)
	}
	return doc.Concat(doc.NewCode(l[suite]).WithTone(doc.Muted), doc.NewLiteral(" › ").WithTone(doc.Muted), doc.NewCode(name))
}

// formatSingleSuite returns the name of the report's suite if there is exactly one, and nil
// otherwise.
func (l suiteLabels) formatSingleSuite() doc.Text {
	if len(l) == 1 {
		for suite := range l {
			return doc.NewCode(suite)
		}
	}
	return nil
}

// keyed is implemented by bench.Row and bench.Result.
type keyed interface{ Key() bench.Key }

// GroupByBenchmark groups metrics by suite and name, in order of first appearance.
func GroupByBenchmark[T keyed](metrics []T) [][]*T {
	groups := make([][]*T, 0, len(metrics)/2)
	index := make(map[benchmarkID]int, len(metrics)/2)
	for n := range metrics {
		key := metrics[n].Key()
		i, seen := index[benchmarkID{key.Suite, key.Name}]
		if !seen {
			i = len(groups)
			index[benchmarkID{key.Suite, key.Name}] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], &metrics[n])
	}
	return groups
}

// formatMetric returns the label of the benchmark of key, followed by the metric unless that is
// time.
func (l suiteLabels) formatMetric(key bench.Key) doc.Text {
	if key.Unit == bench.Nanoseconds {
		return l.formatName(key.Suite, key.Name)
	}
	return doc.Join(" ", l.formatName(key.Suite, key.Name), doc.NewProse(cmp.Or(describeUnit(key.Unit), key.Unit)).WithTone(doc.Muted))
}

// formatContinuationLabel returns the first cell of a continuation line for a metric in unit.
func formatContinuationLabel(unit string) doc.Text {
	return doc.NewLiteral(strings.TrimSpace("↳ " + describeUnit(unit))).WithTone(doc.Muted)
}

// describeUnit returns the quantity that a standard Go benchmark unit measures, or "" for any
// other unit.
func describeUnit(unit string) string {
	switch unit {
	case bench.Nanoseconds:
		return "time"
	case "B/op":
		return "memory"
	case "allocs/op":
		return "allocations"
	}
	return ""
}
