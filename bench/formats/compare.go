package formats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

// NewStoredFile wraps results, which [File.Qualify] has already qualified, as the base file for [Compare]. name
// identifies them in errors, and history is as in [bench.CompareStored].
func NewStoredFile(name string, results bench.Results, history func(bench.Key) []float64) *File {
	return &File{Results: results, name: name, isQualified: true, history: history}
}

// Qualify prefixes every other suite name with [Options.Suite], if that is set, so that the results of several
// files can share a report. It is idempotent.
func (f *File) Qualify() {
	if !f.isQualified && f.defaultSuite != "" {
		f.renameKeys(func(k bench.Key) bench.Key { k.Suite = QualifySuite(f.defaultSuite, k.Suite); return k })
	}
	f.isQualified = true
}

// QualifySuite returns the name that [File.Qualify] gives suite in a file whose [Options.Suite] is defaultSuite.
func QualifySuite(defaultSuite, suite string) string {
	if defaultSuite == "" || suite == defaultSuite {
		return suite
	}
	return defaultSuite + "/" + suite
}

// Compare aligns before and after with [Align], which modifies them, and evaluates
// them with [bench.CompareFiles]. It returns an error if the files cannot be
// compared. If a benchmark failed in after, the comparison's verdict is [bench.Error].
func Compare(before, after *File, opts bench.Options) (*bench.Comparison, error) {
	alignment, err := Align(before, after)
	if err != nil {
		return nil, err
	}
	c := bench.CompareFiles(alignment.Base, alignment.Head, alignment.History, opts)
	if err := alignment.Validate(c, opts); err != nil {
		return nil, err
	}
	return c, nil
}

// Validate returns an error if c, the comparison of a.Base and a.Head under opts,
// must not be reported: a metric of unknown direction changed, the files have no
// benchmark in common, or the base file is truncated. It does not modify c.
func (a *Alignment) Validate(c *bench.Comparison, opts bench.Options) error {
	hasCommonBenchmark := false
	for i := range c.Rows {
		row := &c.Rows[i]
		hasCommonBenchmark = hasCommonBenchmark || (row.Base != nil && row.Head != nil)
		if row.Verdict != verdict.Info {
			continue
		}
		if offset, ok := a.after.undirectedOffsets[row.Key()]; ok && exceedsTolerance(row, opts) {
			return a.after.formatError(offset, "the value went from %g to %g, and fathom %s", *row.Base, *row.Head, formatDirectionHint(row.Key()))
		}
	}
	switch {
	case c.Verdict == bench.Error, len(c.Rows) == 0:
		return nil
	case !hasCommonBenchmark:
		return fmt.Errorf("%s and %s have no benchmark in common: %s, and %s", a.before.name, a.after.name, a.before.describeFirstResult(), a.after.describeFirstResult())
	}
	return a.before.checkGoTruncation(a.after)
}

// exceedsTolerance reports whether row changed by more than its tolerance in either direction.
func exceedsTolerance(row *bench.Row, opts bench.Options) bool {
	if row.Base == nil {
		return false
	}
	tolerance := opts.Tolerance
	if ruleTolerance := opts.Rules.For(row.Key()).Tolerance; ruleTolerance != nil {
		tolerance = *ruleTolerance
	}
	return math.Abs(*row.Head-*row.Base) > tolerance*min(math.Abs(*row.Base), math.Abs(*row.Head))
}

// checkGoTruncation returns an error if the base file f is go test output that lacks both the closing line and the
// last result of other. An excerpt without headers is valid as a base file.
func (f *File) checkGoTruncation(other *File) error {
	if !f.isGoTestOutput || !other.isGoTestOutput || !f.Termination.IsLessComplete(other.Termination) {
		return nil
	}
	last := other.Results.Results[len(other.Results.Results)-1].Key()
	if slices.ContainsFunc(f.Results.Results, func(r bench.Result) bool { return r.Key() == last }) {
		return nil
	}
	return f.formatError(f.unterminatedOffset, `the file is truncated: it lacks the "PASS" that ends %s, and its last results`, other.name)
}

func (f *File) describeFirstResult() string {
	if len(f.Results.Results) == 0 {
		return f.name + " has no result"
	}
	r := f.Results.Results[0]
	return fmt.Sprintf("%s starts with %.200q in %s", f.name, strings.TrimPrefix(r.Suite+" "+r.Name, " "), r.Unit)
}
