package sections

import (
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// changedSlightly is the display verdict of an unchanged row with a small but statistically
// significant change.
const changedSlightly verdict.Verdict = "changed slightly"

// getDisplayVerdict returns the verdict under which r is listed and counted.
func getDisplayVerdict(r *bench.Row) verdict.Verdict {
	switch {
	case isSmallSignificantChange(r):
		return changedSlightly
	case r.Verdict != verdict.Info && getDisplayIndex(r.Verdict) == len(listDisplayOrder()):
		// List a verdict from a newer version as inconclusive, so that its row is not omitted.
		return verdict.Inconclusive
	}
	return r.Verdict
}

// listDisplayOrder returns the counted verdicts in the order in which a report lists them.
// Regressions come first because readers look for them; this order does not define severity.
func listDisplayOrder() []verdict.Verdict {
	return []verdict.Verdict{
		verdict.Regressed, verdict.Failed, verdict.Unmeasured, verdict.Broken, verdict.Accepted, verdict.Inconclusive,
		verdict.Removed, verdict.Improved, changedSlightly, verdict.Unchanged, verdict.Added, verdict.Skipped, verdict.Identical,
	}
}

// getDisplayIndex returns the index of v in the display order, or the length of that order if v is
// not counted.
func getDisplayIndex(v verdict.Verdict) int {
	all := listDisplayOrder()
	if i := slices.Index(all, v); i >= 0 {
		return i
	}
	return len(all)
}

// findMostSevereVerdict returns the display verdict of the metric with the highest
// [verdict.Verdict.Severity], or "" if all metrics are informational. Among unchanged
// metrics, one that changed slightly takes precedence.
func findMostSevereVerdict(metrics benchmark) verdict.Verdict {
	isAccepted := slices.ContainsFunc(metrics, func(r *bench.Row) bool { return r.Verdict == verdict.Accepted })
	var worst *bench.Row
	for _, r := range metrics {
		// A removed informational metric does not affect the outcome, so it must not hide an acceptance.
		if r.Verdict == verdict.Info || isSpeedupLimit(r) || isAccepted && r.Verdict == verdict.Removed && !r.IsMissing() {
			continue
		}
		if worst == nil || r.Verdict.Severity() > worst.Verdict.Severity() || r.Verdict == worst.Verdict && isSmallSignificantChange(r) {
			worst = r
		}
	}
	if worst == nil {
		return ""
	}
	return getDisplayVerdict(worst)
}

func getVerdictTone(v verdict.Verdict) doc.Tone {
	switch v {
	case verdict.Regressed, verdict.Failed, verdict.Unmeasured:
		return doc.Failure
	case verdict.Accepted, verdict.Inconclusive, verdict.Broken, verdict.Removed:
		return doc.Warning
	case verdict.Improved:
		return doc.Success
	}
	return doc.Normal
}
