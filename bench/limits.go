package bench

import (
	"fmt"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

func (r Rule) hasLimit() bool { return r.Max != nil || r.Min != nil }

// applyLimits tests head's samples in each row against the row's limits, dividing alpha
// equally among the tests. It also records the tolerance that a rule gives the row.
func (rules Rules) applyLimits(rows []Row, alpha float64) {
	var tests []limitTest
	for i := range rows {
		row := &rows[i]
		if len(row.HeadSamples) == 0 {
			continue
		}
		rule := rules.For(row.Key())
		row.Tolerance = rule.Tolerance
		if rule.Ignore != nil && *rule.Ignore {
			continue
		}
		if rule.Max != nil {
			tests = append(tests, limitTest{row: row, bound: *rule.Max})
		}
		if rule.Min != nil {
			tests = append(tests, limitTest{row: row, bound: *rule.Min, isMinimum: true})
		}
	}
	for _, test := range tests {
		test.updateRow(alpha / float64(len(tests)))
	}
}

// A limitTest is one bound on one row.
type limitTest struct {
	row       *Row
	bound     Bound
	isMinimum bool
}

// updateRow makes the row regressed if head is significantly beyond the bound, and
// inconclusive if only its mean is. A row that has already regressed is left as it is.
func (t limitTest) updateRow(alpha float64) {
	if t.row.Verdict == verdict.Regressed {
		return
	}
	reason := "above its limit of " + t.bound.Text
	if t.isMinimum {
		reason = "below its limit of " + t.bound.Text
	}
	switch statistics.ClassifyAgainstLimit(t.row.HeadSamples, t.bound.Value, t.isMinimum, alpha) {
	case verdict.Regressed:
		if len(t.row.BaseSamples) > 0 && statistics.ClassifyAgainstLimit(t.row.BaseSamples, t.bound.Value, t.isMinimum, alpha) == verdict.Regressed {
			reason += ", as base is"
		}
		t.row.setVerdict(verdict.Regressed, ReasonLimitExceeded, reason)
	case verdict.Inconclusive:
		t.row.setVerdict(verdict.Inconclusive, ReasonLimitWithinNoise, reason+", but within its noise")
	}
}

// ListLimitViolations returns a sentence for each result that is significantly beyond a limit.
func (rules Rules) ListLimitViolations(results []Result) (sentences []string) {
	rows := make([]Row, len(results))
	for i, r := range results {
		rows[i] = Row{Suite: r.Suite, Metric: r.Metric, HeadSamples: r.Samples}
	}
	rules.applyLimits(rows, statistics.FamilywiseAlpha)
	for _, row := range rows {
		if row.ReasonCode == ReasonLimitExceeded {
			sentences = append(sentences, fmt.Sprintf("%s/%s (%s) is %s.", row.Suite, row.Name, row.Unit, row.Reason))
		}
	}
	return sentences
}
