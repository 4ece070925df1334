package bench

import (
	"cmp"
	"errors"
	"slices"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

// buildRows returns the rows of a sampled suite. alpha applies to each
// candidate metric, and isBaseNotRun is as in [Evidence.BaseNotRun].
func (sub *subject) buildRows(alpha float64, isBaseNotRun bool) (rows []Row) {
	switch {
	case sub.errs[head] != nil && sub.errs[base] != nil && !isBaseNotRun:
		return []Row{NewFailure(sub.name, "", sub.errs[head]).Row(verdict.Broken, Paired)}
	case sub.errs[head] != nil:
		return []Row{NewFailure(sub.name, "", sub.errs[head]).Row(verdict.Failed, Paired)}
	case sub.errs[base] != nil && sub.suites[head] != nil:
		rows = append(rows, UncomparedSuite{sub.name, sub.errs[base], Paired}.buildRow())
	case sub.errs[base] != nil:
		return []Row{{Suite: sub.name, Verdict: verdict.Removed, ReasonCode: ReasonMissing, Method: Paired}}
	}
	for _, t := range sub.trials {
		rows = append(rows, t.buildRows(alpha, isBaseNotRun)...)
	}
	return sub.attributeToFailures(rows)
}

// attributeToFailures corrects the rows that only one side has because the other side
// failed. A harness that runs as one case reports each failing benchmark as a separate case.
func (sub *subject) attributeToFailures(rows []Row) []Row {
	var failures [2][]Failure
	var termination [2]Termination
	for _, t := range sub.trials {
		for _, s := range []side{base, head} {
			if t.fails(s) && t.name != "" && t.cases[1-s] == nil {
				failures[s] = append(failures[s], NewFailure(sub.name, t.name, t.errs[s]))
			}
			termination[s] = cmp.Or(termination[s], t.termination[s])
		}
	}
	baseFailures, headFailures := indexFailures(failures[base]), indexFailures(failures[head])
	measuredOnHead := map[string]bool{}
	for i := range rows {
		if f, found := baseFailures.findFailure(sub.name, rows[i].Name); found && rows[i].Verdict == verdict.Added {
			rows[i].markBaseFailure(f.Reason)
			measuredOnHead[f.Name] = true
		} else if termination[base].IsLessComplete(termination[head]) {
			rows[i].markBaseFailure(baseTruncatedMessage)
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool {
		_, failsOnHead := headFailures.findFailure(sub.name, row.Name)
		return row.Verdict == verdict.Removed && (failsOnHead || measuredOnHead[row.Name])
	})
}

// buildRows returns a row for each metric of the case, or one row that describes why it has none.
func (t *trial) buildRows(alpha float64, isBaseNotRun bool) (rows []Row) {
	switch {
	case t.fails(head) && t.fails(base) && !isBaseNotRun:
		return []Row{NewFailure(t.suite, t.name, t.errs[head]).Row(verdict.Broken, Paired)}
	case t.fails(head):
		return []Row{NewFailure(t.suite, t.name, t.errs[head]).Row(verdict.Failed, Paired)}
	case t.cases[head] == nil && errors.Is(t.errs[base], ErrSkipped):
		return []Row{newSkip(t.suite, t.name, t.errs[base]).Row(verdict.Skipped, Paired)}
	case t.cases[head] == nil:
		return []Row{{Suite: t.suite, Name: t.name, Verdict: verdict.Removed, ReasonCode: ReasonMissing, Method: Paired}}
	case !t.works(head) && t.works(base):
		row := NewFailure(t.suite, t.name, t.errs[head]).Row(verdict.Inconclusive, Paired)
		row.Reason = "it runs on base, but is now " + row.Reason
		return []Row{row}
	case !t.works(head):
		return []Row{newSkip(t.suite, t.name, t.errs[head]).Row(verdict.Skipped, Paired)}
	case t.termination[head].IsLessComplete(t.termination[base]):
		return []Row{newTruncationFailure(t.suite, t.name).Row(verdict.Failed, Paired)}
	}
	if f := t.getInterruption(); f != nil {
		rows = append(rows, f.Row(verdict.Unmeasured, Paired))
	}
	for _, s := range t.series {
		rows = append(rows, t.buildRow(s, alpha))
	}
	return rows
}

func (t *trial) buildRow(s *series, alpha float64) Row {
	row := Row{
		Suite: t.suite, Metric: s.Metric, Method: Paired,
		Base: computeMedian(s.values[base]), Head: computeMedian(s.values[head]), BaseSamples: s.values[base], HeadSamples: s.values[head],
	}
	switch {
	case len(s.screen) > 0:
		v, rounds := s.classifyChange(alpha)
		row.setEstimate(statistics.EstimatePairedChange(rounds, s.getScale()))
		row.Rounds = len(rounds)
		row.setVerdict(t.explainVerdict(s, v))
	case s.Kind == Info:
		row.Verdict = verdict.Info
	case row.Head == nil:
		row.setVerdict(verdict.Removed, ReasonMissing, "")
	case row.Base != nil:
		row.setVerdict(verdict.Inconclusive, ReasonNoPairedRound, "no round measured it on both sides")
	default:
		row.Verdict = verdict.Added
		if t.errs[base] != nil {
			row.markBaseFailure(NewFailure(t.suite, t.name, t.errs[base]).Reason)
		} else if len(t.void[base]) > 0 {
			row.markBaseFailure(t.void[base][0])
		}
	}
	row.markVoidSamples(len(t.void[base]), len(t.void[head]))
	if t.intermittent[row.Key()] {
		row.markIntermittent()
	}
	return row
}

// classifyChange applies the test that belongs to the stage at which sampling of s stopped.
// It returns the verdict and the rounds that the verdict is based on.
func (s *series) classifyChange(alpha float64) (verdict.Verdict, []statistics.Round) {
	estimate, v := s.evidence(), verdict.Inconclusive
	switch s.stop {
	case notStopped:
	case stoppedAtScreening:
		v = estimate.ClassifyUnconfirmed(s.tolerance)
	case stoppedAtSampleCount:
		v = estimate.ClassifyFinal(s.tolerance, alpha)
	case stoppedAtInterim:
		v = estimate.ClassifyInterim(s.tolerance, alpha)
	case stoppedAtBudget:
		if v = estimate.ClassifyUnconfirmed(s.tolerance); len(s.confirm) >= statistics.MinRounds {
			v = estimate.ClassifyFinal(s.tolerance, alpha)
		}
	}
	// The screening rounds of a candidate have selection bias, so the
	// pooled estimate may yield Unchanged but never Regressed or Improved.
	if v == verdict.Inconclusive && (s.stop == stoppedAtInterim || s.stop == stoppedAtBudget) && !s.masked() {
		if pooled := slices.Concat(s.screen, s.confirm); statistics.EstimatePairedChange(pooled, s.getScale()).ClassifyUnconfirmed(s.tolerance) == verdict.Unchanged {
			return verdict.Unchanged, pooled
		}
	}
	return v, s.rounds()
}

// explainVerdict returns the row's verdict and reason, given the statistical verdict v of s.
func (t *trial) explainVerdict(s *series, v verdict.Verdict) (verdict.Verdict, ReasonCode, string) {
	switch {
	case s.Kind == Info:
		return verdict.Info, "", ""
	case s.stop == notStopped:
		return verdict.Inconclusive, ReasonBaseFailed, "base stopped working partway: " + NewFailure("", "", t.errs[base]).Reason
	case v == verdict.Regressed && t.cases[base].Source != t.cases[head].Source:
		return verdict.Inconclusive, ReasonBenchmarkEdited, benchmarkEditedMessage
	case v != verdict.Inconclusive:
		return v, "", ""
	case t.exact():
		return v, ReasonNoise, "too few iterations for its noise"
	case len(s.confirm) < statistics.MinRounds:
		return v, ReasonBudgetExhausted, "the budget ran out before it could be confirmed"
	}
	return v, ReasonNoise, "too close to the tolerance for its noise, within its share of the budget"
}

// getInterruption returns why a working case lacks samples, or nil if it has them all.
func (t *trial) getInterruption() *Failure {
	switch {
	case t.halted != nil:
		return new(NewFailure(t.suite, t.name, t.halted))
	case len(t.series) == 0:
		return &Failure{Suite: t.suite, Name: t.name, Reason: "the budget ran out before its first sample", ReasonCode: ReasonBudgetExhausted}
	}
	return nil
}
