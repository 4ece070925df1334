package command

import (
	"regexp"
	"strings"

	"github.com/org/fathom-bench/bench/formats"
	"github.com/org/fathom-bench/internal/process"
)

// placeholder expands to nameVariable, so the shell never parses a benchmark's name as code.
const (
	placeholder  = "{name}"
	nameVariable = "FATHOM_NAME"
)

func substitutePlaceholder(line string) string {
	return process.SubstitutePlaceholder(line, placeholder, nameVariable)
}

// getListingCommands returns the variants of line that may run every benchmark, in the order to try. Most filters
// match everything when empty, Go's needs ".", and an exact-match filter must be omitted.
func getListingCommands(line string) []string {
	if !strings.Contains(line, placeholder) {
		return []string{line}
	}
	return []string{substitutePlaceholder(line), strings.ReplaceAll(line, placeholder, "."), strings.ReplaceAll(line, placeholder, "")}
}

// listSelectors returns the filter values that may select benchmark name in a harness of the given format, most
// likely first.
func listSelectors(format formats.Format, name string) []string {
	// Benchmarks that share a name can only be run together.
	if before, number, ok := strings.CutLast(name, " #"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		return append(listSelectors(format, before), name)
	}
	anchored := "^" + regexp.QuoteMeta(name) + "$"
	switch format {
	case formats.Google:
		return []string{anchored}
	case formats.Criterion:
		if start, cut := strings.CutSuffix(name, "..."); cut {
			anchored = "^" + regexp.QuoteMeta(start)
		}
		return []string{anchored, name}
	case formats.Go:
		return []string{strings.ReplaceAll(anchored, "/", "$/^")}
	case formats.Pytest: // a node id, or for -k the test's own name
		test, _, _ := strings.Cut(name, "[")
		if _, function, found := strings.CutLast(test, "::"); found {
			test = function
		}
		return []string{name, test}
	case formats.Libtest: // Criterion can write this format too
		return []string{name, anchored}
	}
	return []string{name}
}
