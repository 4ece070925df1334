package sections

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// FormatHeadline returns the title of the report of c as unescaped plain text.
func FormatHeadline(c *bench.Comparison) string {
	benchmarks := GroupByBenchmark(c.Rows)
	return buildHeadline(c, labelSuites(listSuites(c.Rows)), benchmarks, countVerdicts(benchmarks)).String()
}

func buildHeadline(c *bench.Comparison, labels suiteLabels, benchmarks []benchmark, counts verdictCounts) doc.Text {
	uncompared := describeMissing(labels, benchmarks)
	if c.Verdict == bench.Neutral {
		uncompared = doc.Join("; ", uncompared, describeBroken(labels, benchmarks))
		if len(uncompared) > 0 && counts.sumVerdicts(verdict.Inconclusive).sumCounts() == 0 {
			return doc.Concat(doc.NewLiteral("No verdict: "), uncompared)
		}
	}
	return doc.Join("; ", doc.NewLiteral(summarizeCounts(c, benchmarks, counts)), uncompared)
}

// summarizeCounts returns the outcome of c with benchmark counts. The result contains no user
// input.
func summarizeCounts(c *bench.Comparison, benchmarks []benchmark, counts verdictCounts) string {
	judged := counts.sumVerdicts(verdict.Regressed, verdict.Accepted, verdict.Inconclusive, verdict.Improved, changedSlightly, verdict.Unchanged)
	regressed, inconclusive := counts.sumVerdicts(verdict.Regressed), counts.sumVerdicts(verdict.Inconclusive)
	accepted := counts.sumVerdicts(verdict.Accepted).sumCounts()
	acceptedNoun := "regression"
	if slices.ContainsFunc(c.Rows, func(r bench.Row) bool { return r.Verdict == verdict.Accepted && r.Head == nil }) {
		acceptedNoun = "change" // a removal is not a regression
	}
	switch c.Verdict {
	case bench.Fail:
		if regressed.sumCounts() == 0 {
			return "Something regressed"
		}
		return summarizeRegressions(c, filterByVerdict(benchmarks, verdict.Regressed), regressed, judged)
	case bench.Pass:
		if len(counts) == 1 && counts.sumVerdicts(verdict.Identical).sumCounts() > 0 {
			return "No benchmark is affected by this change"
		} else if judged.sumCounts() == 0 {
			return "No regression found"
		}
		line := fmt.Sprintf("No regression above %s in %s", doc.FormatPercent(c.Tolerance), judged)
		if accepted > 0 {
			line = fmt.Sprintf("%s accepted, and no other in %s", doc.FormatCount(accepted, acceptedNoun), judged)
		} else if hasRowTolerances(c) {
			line = fmt.Sprintf("No regression above its tolerance in %s", judged)
		}
		if improved := counts.sumVerdicts(verdict.Improved).sumCounts(); improved > 0 {
			line += "; " + doc.FormatInteger(improved) + " improved"
		}
		return line
	case bench.Neutral:
		switch {
		case inconclusive.sumCounts() == 0 && judged.sumCounts() == 0:
			return "No verdict: nothing could be compared"
		case inconclusive.sumCounts() == 0:
			return "No verdict"
		case inconclusive == judged:
			return fmt.Sprintf("No verdict: %s %s inconclusive", inconclusive, inconclusive.selectVerb())
		case accepted > 0:
			return fmt.Sprintf("%s accepted, but %s %s inconclusive", doc.FormatCount(accepted, acceptedNoun), inconclusive.formatOutOf(judged), inconclusive.selectVerb())
		}
		return fmt.Sprintf("No regression found, but %s %s inconclusive", inconclusive.formatOutOf(judged), inconclusive.selectVerb())
	}
	line := "Could not measure this change"
	if unmeasured := counts.sumVerdicts(verdict.Failed, verdict.Unmeasured); unmeasured.sumCounts() > 0 {
		line = "Could not measure " + unmeasured.String()
	}
	if regressed.sumCounts() > 0 {
		line += "; " + doc.FormatInteger(regressed.sumCounts()) + " regressed"
	}
	return line
}

func hasRowTolerances(c *bench.Comparison) bool {
	return slices.ContainsFunc(c.Rows, func(r bench.Row) bool { return getTolerance(&r, c.Tolerance) != c.Tolerance })
}

// summarizeRegressions returns the headline of a failing comparison. It says "slower" only if
// every regression is in time.
func summarizeRegressions(c *bench.Comparison, regressions []benchmark, regressed, judged benchmarkCount) string {
	subject := regressed.formatOutOf(judged)
	changed := filterRows(regressions, func(r *bench.Row) bool { return !exceedsLimit(r, c.Tolerance) })
	if len(changed) == 0 {
		return fmt.Sprintf("%s %s beyond a set limit", subject, regressed.selectVerb())
	}
	times := filterRows(changed, func(r *bench.Row) bool { return r.Unit == bench.Nanoseconds })
	isOnlyTime := len(times) == len(regressions)
	if isOnlyTime {
		changed = times
	}
	row := slices.MaxFunc(slices.Concat(changed...), func(a, b *bench.Row) int { return cmp.Compare(getCostChange(a), getCostChange(b)) })
	if isHigherBetterCount(row) && row.Base != nil && row.Head != nil {
		// Omit the unit, which is user input, because the caller treats this string as trusted.
		return fmt.Sprintf("%s regressed; a count fell from %s to %s", subject, doc.FormatNumber(*row.Base), doc.FormatNumber(*row.Head))
	}
	magnitude := doc.FormatPercent(getCostChange(row))
	if row.Change == nil {
		magnitude = "more than " + doc.FormatPercent(getTolerance(row, c.Tolerance))
	} else if regressed.sumCounts() > 1 {
		magnitude = "up to " + magnitude
	}
	if len(changed) < len(regressions) {
		magnitude += ", or beyond a set limit"
	}
	if isOnlyTime {
		return fmt.Sprintf("%s %s %s slower", subject, regressed.selectVerb(), magnitude)
	}
	return fmt.Sprintf("%s regressed by %s", subject, magnitude)
}
