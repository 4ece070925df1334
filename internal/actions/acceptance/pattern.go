package acceptance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/matrix"
)

// metricSuffixPattern matches what a report prints after a name to identify one metric, or a whole suite.
var metricSuffixPattern = regexp.MustCompile(`^(.+?) (?:\(([^()]+)\)|(\S+))$`)

// variantLabelPattern matches the variant label in a suite name that a user copied from a report.
var variantLabelPattern = regexp.MustCompile(`(.)\[[^\[]*\]$`)

// matchesPattern reports whether pattern selects row. pattern is a rule pattern, or a
// name as Go or the report prints it. It applies to every variant of a matrix.
func matchesPattern(pattern string, row bench.Row) bool {
	key := row.Key()
	key.Suite = matrix.GetUnlabeledSuite(row)
	// Text copied from the comment's Markdown includes markup.
	pattern = strings.NewReplacer("`", "", "<wbr>", "", "\u200b", "", `\|`, "|").Replace(strings.Trim(pattern, `"`))
	key.Suite, key.Name = strings.ReplaceAll(key.Suite, "`", ""), strings.ReplaceAll(key.Name, "`", "")
	if matchesName(pattern, key) {
		return true
	}
	groups := metricSuffixPattern.FindStringSubmatch(pattern)
	if groups == nil {
		return false
	}
	suffix := groups[2] + groups[3]
	unit := map[string]string{"time": bench.Nanoseconds, "memory": "B/op", "allocations": "allocs/op"}[suffix]
	return (suffix == "whole suite" || suffix == key.Unit || unit != "" && unit == key.Unit) && matchesName(groups[1], key)
}

func matchesName(pattern string, key bench.Key) bool {
	// The report shortens a suite to the end of its path, and Go's prefix is optional.
	suites := []string{key.Suite}
	for i, b := range []byte(suites[0]) {
		if b == '/' && !strings.Contains(suites[0], " ") {
			suites = append(suites, suites[0][i+1:])
		}
	}
	names := []string{key.Name}
	if name, ok := strings.CutPrefix(key.Name, "Benchmark"); ok && name != "" {
		names = append(names, name)
	} else if key.Name != "" {
		names = append(names, "Benchmark"+key.Name)
	}
	matchesSuite := func(pattern string) bool {
		unlabeled := variantLabelPattern.ReplaceAllString(pattern, "$1")
		return slices.ContainsFunc(suites, func(suite string) bool { return matchesText(pattern, suite) || matchesText(unlabeled, suite) })
	}
	matchesBenchmark := func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return matchesText(pattern, name) || matchesText(pattern+"/*", name) })
	}
	if suite, name, ok := strings.Cut(pattern, " › "); ok && matchesSuite(suite) && matchesBenchmark(name) {
		return true
	}
	if matchesSuite(pattern) || matchesBenchmark(pattern) {
		return true
	}
	for _, name := range names {
		for i, suite := range suites {
			// Below a shortened suite, only a benchmark's name may follow, and no other package.
			if (i == 0 || strings.HasPrefix(pattern, suite+"/")) && (bench.Key{Suite: suite, Name: name}).Matches(pattern) {
				return true
			}
		}
	}
	return false
}

// matchesText reports whether pattern is text itself, or text as the report
// shortens it, with an ellipsis in the middle, or a wildcard pattern for all of it.
func matchesText(pattern, text string) bool {
	const maxSteps = 100 // for each character, so that no pattern takes exponential time
	pattern = strings.NewReplacer("…", "*", `\`, `\\`, "?", `\?`).Replace(strings.Join(strings.Fields(pattern), " "))
	matches, _ := match.MatchLimit(strings.Join(strings.Fields(text), " "), pattern, maxSteps)
	return matches && pattern != ""
}
