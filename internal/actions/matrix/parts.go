// Package matrix merges the results of the jobs of a matrix. Each result is a part.
// Parts with the same variant are shards of one run; different variants, such as
// operating systems, are reported side by side. The package performs no I/O.
package matrix

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/config"
)

// A Variant is the shards that measured one combination of matrix values.
type Variant struct {
	Name   string
	Shards []artifacts.Envelope
}

// GroupByVariant returns the variants of parts, sorted by name. It returns an error for each
// part that did not measure change, which is nil if the parts measured a commit.
func GroupByVariant(parts []artifacts.Envelope, change *workflow.Change) (variants []Variant, errs []error) {
	shards := map[string][]artifacts.Envelope{}
	for _, part := range parts {
		if c := part.Comparison; (c == nil) != (change == nil) || (c != nil && c.Head != change.Head) {
			errs = append(errs, fmt.Errorf("job %d of the matrix measured something else; run all jobs again", part.Invocation.JobIndex+1))
			continue
		}
		shards[part.Invocation.Variant] = append(shards[part.Invocation.Variant], part)
	}
	for _, name := range slices.Sorted(maps.Keys(shards)) {
		variants = append(variants, Variant{name, shards[name]})
	}
	return variants, errs
}

// MergeInvocations returns the invocation that reports on all parts: own without its
// variant, and with the strictest FailOn of parts, so that no job can pass another's regression.
func MergeInvocations(own workflow.Invocation, parts []artifacts.Envelope) workflow.Invocation {
	own.Variant = ""
	if len(parts) > 0 {
		own.FailOn = parts[0].Invocation.FailOn
	}
	for _, failOn := range []config.FailOn{config.FailOnRegression, config.FailOnInconclusive} {
		if slices.ContainsFunc(parts, func(e artifacts.Envelope) bool { return e.Invocation.FailOn == failOn }) {
			own.FailOn = failOn
		}
	}
	return own
}

// FormatMissingJobs returns the comma-separated, one-based numbers of the jobs that have
// fewer parts than another job. A job has several parts if it measures several directories.
func FormatMissingJobs(parts []artifacts.Envelope) string {
	jobCount, maxPartCount, partCounts := 0, 0, map[int]int{}
	for _, part := range parts {
		index := part.Invocation.JobIndex
		partCounts[index]++
		jobCount, maxPartCount = max(jobCount, part.Invocation.JobCount), max(maxPartCount, partCounts[index])
	}
	var missing []string
	for index := range jobCount {
		if partCounts[index] < maxPartCount {
			missing = append(missing, strconv.Itoa(index+1))
		}
	}
	return strings.Join(missing, ", ")
}

// formatLabel returns the suffix for the suite names of variant. It contains no
// space or slash, so that the report still shortens an import path.
func formatLabel(variant string) string {
	return "[" + strings.NewReplacer(", ", ",", " ", "-", "/", ":", "[", "(", "]", ")").Replace(variant) + "]"
}

// GetUnlabeledSuite returns row.Suite without the label of row.Variant.
func GetUnlabeledSuite(row bench.Row) string {
	return strings.TrimSuffix(row.Suite, formatLabel(row.Variant))
}
