// Package verdict defines the verdicts that a row of a comparison can have, and their order of severity.
package verdict

import "slices"

// A Verdict is the classification of one row.
type Verdict string

// The verdicts. The first four are results of a statistical test; the others say why there was none.
const (
	Regressed    Verdict = "regressed"    // costs more than the tolerance allows
	Improved     Verdict = "improved"     // costs less, by more than the tolerance
	Unchanged    Verdict = "unchanged"    // a regression above the tolerance is ruled out
	Inconclusive Verdict = "inconclusive" // too noisy to classify, or the sides are not comparable

	Identical  Verdict = "identical"  // not run, because nothing it depends on differs
	Accepted   Verdict = "accepted"   // regressed, and a maintainer accepted it
	Added      Verdict = "added"      // on head only
	Removed    Verdict = "removed"    // on base, and missing from some or all runs of head
	Broken     Verdict = "broken"     // failing on both sides
	Failed     Verdict = "failed"     // failing on head alone
	Unmeasured Verdict = "unmeasured" // the budget ended before its first sample
	Skipped    Verdict = "skipped"    // does not apply to head, and did not run on base
	Info       Verdict = "info"       // reported without a test
)

// Severity ranks v among the verdicts; a higher value is worse. An unknown verdict ranks as [Inconclusive].
func (v Verdict) Severity() int {
	order := []Verdict{Info, Identical, Skipped, Added, Unchanged, Improved, Accepted, Removed, Broken, Inconclusive, Regressed, Unmeasured, Failed}
	if index := slices.Index(order, v); index >= 0 {
		return index
	}
	return slices.Index(order, Inconclusive)
}
