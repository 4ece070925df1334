package bench

import (
	"slices"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

// newComparison returns a copy of metadata that owns rows, with the outcome and the
// resolution derived from them. Every Comparison is created here.
func newComparison(metadata Comparison, rows []Row) *Comparison {
	c := &metadata
	if rows == nil {
		rows = []Row{} // an array in JSON
	}
	c.Schema, c.Confidence, c.Notes = Schema, statistics.Confidence, slices.Clone(c.Notes)
	c.Rows, c.Verdict, c.Resolution = rows, computeOutcome(rows), computeResolution(rows)
	return c
}

func computeOutcome(rows []Row) Outcome {
	counts := map[verdict.Verdict]int{}
	hasBrokenSuite, hasMissingRow := false, false
	for i := range rows {
		row := &rows[i]
		counts[row.Verdict]++
		hasBrokenSuite = hasBrokenSuite || (row.Verdict == verdict.Broken && row.Name == "")
		hasMissingRow = hasMissingRow || row.IsMissing()
	}
	hasComparedRow := counts[verdict.Regressed]+counts[verdict.Improved]+counts[verdict.Unchanged]+counts[verdict.Identical]+counts[verdict.Accepted] > 0
	switch {
	case counts[verdict.Failed]+counts[verdict.Unmeasured] > 0, hasBrokenSuite && !hasComparedRow:
		return Error
	case counts[verdict.Regressed] > 0:
		return Fail
	case counts[verdict.Inconclusive]+counts[verdict.Broken] > 0, !hasComparedRow, hasMissingRow:
		return Neutral
	}
	return Pass
}

// computeResolution returns nil if no row has a confidence interval on time.
func computeResolution(rows []Row) *Resolution {
	var halfWidths []float64
	for i := range rows {
		if row := &rows[i]; row.Unit == Nanoseconds && row.Kind == Noisy && row.Change != nil && row.Low != nil && row.High != nil {
			halfWidths = append(halfWidths, (*row.High-*row.Low)/2/(1+*row.Change))
		}
	}
	if len(halfWidths) == 0 {
		return nil
	}
	return &Resolution{Median: *computeMedian(halfWidths), Worst: slices.Max(halfWidths)}
}

// NewFailedComparison returns the comparison of a run that ended with failures before it measured anything.
func NewFailedComparison(failures ...Failure) *Comparison {
	return Evaluate(Evidence{Failures: failures}, DefaultOptions())
}

// AppendRows returns a copy of c that also has the rows of others, and the outcome of all those rows.
func AppendRows(c *Comparison, others ...*Comparison) *Comparison {
	rows := slices.Clone(c.Rows)
	for _, other := range others {
		rows = append(rows, other.Rows...)
	}
	return newComparison(*c, rows)
}

// AttachCauses returns a copy of c in which each row that has an entry in causes has that Cause.
func AttachCauses(c *Comparison, causes map[Key]*Cause) *Comparison {
	rows := slices.Clone(c.Rows)
	for i := range rows {
		if cause := causes[rows[i].Key()]; cause != nil {
			rows[i].Cause = cause
		}
	}
	return newComparison(*c, rows)
}

// ApplyAcceptances returns a copy of c whose accepted rows are exactly those that need
// acceptance and have an entry in accepted. It first revokes the acceptances that c
// already has, because those of a stored comparison may be stale or forged.
func ApplyAcceptances(c *Comparison, accepted map[Key]Acceptance) *Comparison {
	rows := slices.Clone(c.Rows)
	for i := range rows {
		row := &rows[i]
		row.revokeAcceptance()
		if acceptance, found := accepted[row.Key()]; found && row.NeedsAcceptance() {
			row.Verdict, row.Acceptance = verdict.Accepted, &acceptance
		}
	}
	return newComparison(*c, rows)
}

// NeedsAcceptance reports whether r is a regression or a removal, which a maintainer can accept.
func (r Row) NeedsAcceptance() bool { return r.Verdict == verdict.Regressed || r.IsMissing() }

func (r *Row) revokeAcceptance() {
	switch {
	case r.Verdict != verdict.Accepted:
	case r.Acceptance == nil: // a row that predates the field has the acceptance in Reason
		r.setVerdict(verdict.Regressed, "", "")
	case r.ReasonCode == ReasonMissing || r.ReasonCode == ReasonIntermittent:
		r.Verdict = verdict.Removed
	default:
		r.Verdict = verdict.Regressed
	}
	r.Acceptance = nil
}
