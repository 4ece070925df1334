package bench

import (
	"slices"

	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/statistics"
)

// anyHostDrift is the relative standard deviation between runs that is assumed of a [Metric.AnyHost].
const anyHostDrift = 0.03

// An unpairedTest is a metric that both of two separate runs have, and that is to be tested.
type unpairedTest struct {
	row        *Row
	tolerance  float64
	base, head *Result
}

// appendStoredRows appends the rows of stored, dividing alpha equally among its metrics.
func appendStoredRows(rows []Row, stored StoredResults, opts Options, alpha float64) []Row {
	hostDifference, _ := stored.Base.Host.Comparable(stored.Head.Host)
	return appendUnpairedRows(rows, stored, opts, hostDifference, func(tests []unpairedTest) {
		for _, test := range tests {
			test.updateRow(test.estimateChange(stored.History), alpha/float64(len(tests)))
		}
	})
}

// appendFileRows appends the rows of file, dividing alpha equally among its metrics.
func appendFileRows(rows []Row, file FileResults, opts Options, alpha float64) []Row {
	if file.Err != nil {
		row := NewFailure(file.Name, "", file.Err).Row(verdict.Failed, Stored)
		row.ReasonCode = ReasonInvalidFile
		return append(rows, row)
	}
	if file.BaseErr != nil {
		file.Base = &Results{}
	}
	start := len(rows)
	rows = appendUnpairedRows(rows, file.StoredResults, opts, describeStatedDifference(file.Base.Host, file.Head.Host), func(tests []unpairedTest) {
		runFileTests(tests, file.History, alpha/float64(len(tests)))
	})
	for i := start; i < len(rows); i++ {
		// Nothing ran here, so nothing shows that the two failures have the same cause.
		if row := &rows[i]; row.Verdict == verdict.Broken {
			row.setVerdict(verdict.Failed, row.ReasonCode, row.Reason+", in both files")
		}
	}
	if file.BaseErr != nil && len(rows) > start { // the filter may select nothing of this file
		rows = append(rows, UncomparedSuite{file.Name, file.BaseErr, Stored}.buildRow())
	}
	return rows
}

// runFileTests updates the row of each test. alpha applies to each test.
func runFileTests(tests []unpairedTest, history func(Key) []float64, alpha float64) {
	var jointTests []unpairedTest
	var jointSamples []statistics.Samples
	for _, test := range tests {
		switch row := test.row; {
		case len(row.BaseSamples) == 1 && len(row.HeadSamples) == 1:
			const epsilon = 1e-9 // a change equal to the tolerance is within it
			test.tolerance *= 1 + epsilon
			test.updateRow(statistics.EstimateUnpairedChange(row.BaseSamples, row.HeadSamples, row.getScale(), 0), alpha)
			row.Method, row.Low, row.High = Threshold, nil, nil
		case history == nil && row.dependsOnHost():
			jointTests = append(jointTests, test)
			jointSamples = append(jointSamples, statistics.Samples{Base: row.BaseSamples, Head: row.HeadSamples, Scale: row.getScale()})
		default:
			test.updateRow(test.estimateChange(history), alpha)
		}
	}
	for i, estimate := range statistics.EstimateChangesJointly(jointSamples) {
		jointTests[i].updateRow(estimate, alpha)
	}
}

// appendUnpairedRows appends a row for each result and failure of either run, and calls runTests
// with the metrics that can be compared. hostDifference describes how the machines differ, if they do.
func appendUnpairedRows(rows []Row, runs StoredResults, opts Options, hostDifference string, runTests func([]unpairedTest)) []Row {
	before, after, start := runs.Base, runs.Head, len(rows)
	rows = append(rows, make([]Row, len(after.Results))...)
	findResult, isMatched := newResultFinder(before.Results), make([]bool, len(before.Results))
	unmeasuredOnBase := indexFailures(before.Skipped, before.Failures)
	var tests []unpairedTest
	for i := range after.Results {
		result, row := &after.Results[i], &rows[start+i]
		rule := opts.Rules.For(result.Key())
		*row = Row{Suite: result.Suite, Metric: rule.applyToMetric(result.Metric), Head: new(result.Value), HeadSamples: result.Samples, Verdict: verdict.Added, Method: Stored}
		index, found := findResult(result.Key())
		if found {
			isMatched[index], row.Base, row.BaseSamples = true, new(before.Results[index].Value), before.Results[index].Samples
		}
		switch {
		case opts.Rules.Excludes(*result) || row.Kind == Info:
			row.Verdict = verdict.Info
		case !found:
			if f, failed := unmeasuredOnBase.findFailure(result.Suite, result.CaseName()); failed {
				row.markBaseFailure(f.Reason)
			}
		case hostDifference != "" && row.dependsOnHost():
			row.setVerdict(verdict.Inconclusive, ReasonDifferentHost, hostDifference)
		default:
			tests = append(tests, unpairedTest{row, rule.getTolerance(opts.Tolerance), &before.Results[index], result})
		}
	}
	runTests(tests)
	for i := range after.Results {
		row := &rows[start+i]
		if after.Results[i].Intermittent {
			row.markIntermittent()
		}
		if runs.IsAncestor && (row.isPassing() || row.Verdict == verdict.Regressed) {
			row.setVerdict(verdict.Inconclusive, ReasonAncestorBaseline, "the stored numbers are those of an earlier commit than base")
		}
	}
	rows = append(rows, buildHeadFailureRows(before, after, opts.Rules)...)
	return append(rows, buildBaseOnlyRows(before, after, isMatched, opts.Rules)...)
}

// buildHeadFailureRows returns a row for each failure and each truncated suite of after.
func buildHeadFailureRows(before, after *Results, rules Rules) (rows []Row) {
	for _, suite := range findTruncatedSuites(before.Results, after.Results) {
		rows = append(rows, newTruncationFailure(suite, "").Row(verdict.Failed, Stored))
	}
	failedOnBase := indexFailures(before.Failures)
	for _, f := range after.Failures {
		v := verdict.Failed
		switch _, failsOnBase := failedOnBase[Key{Suite: f.Suite, Name: f.Name}]; {
		case f.ReasonCode == ReasonBudgetExhausted:
			v = verdict.Unmeasured
		case f.Name != "" && rules.getSkipError(f.Suite, f.Name) != nil:
			v = verdict.Skipped
		case failsOnBase:
			v = verdict.Broken
		}
		rows = append(rows, f.withDefaultCode(ReasonRunFailed).Row(v, Stored))
	}
	return rows
}

// buildBaseOnlyRows returns a row for each result of before that is not
// matched, unless after reports it as a failure or leaves it to another shard.
func buildBaseOnlyRows(before, after *Results, isMatched []bool, rules Rules) (rows []Row) {
	failedOnHead, skippedOnHead := indexFailures(after.Failures), indexFailures(after.Skipped)
	for i, result := range before.Results {
		if isMatched[i] {
			continue
		}
		if _, failed := failedOnHead.findFailure(result.Suite, result.CaseName()); failed || after.Shard.IsAssignedElsewhere(result) {
			continue
		}
		row := Row{Suite: result.Suite, Metric: rules.For(result.Key()).applyToMetric(result.Metric), Base: new(result.Value), Method: Stored}
		if rules.Excludes(result) || row.Kind == Info {
			row.Verdict = verdict.Info
		} else if f, skipped := skippedOnHead.findFailure(result.Suite, result.CaseName()); skipped {
			row.setVerdict(verdict.Removed, ReasonMissing, "skipped on head: "+f.Reason)
		} else {
			row.setVerdict(verdict.Removed, ReasonMissing, "")
		}
		rows = append(rows, row)
	}
	return rows
}

// newResultFinder returns a function that finds the index of a key in results. Two runs
// usually list the same keys in the same order, so it builds a map only when they do not.
func newResultFinder(results []Result) func(Key) (index int, found bool) {
	var indexes map[Key]int
	next := 0
	return func(key Key) (index int, found bool) {
		if index, found = next, next < len(results) && results[next].Key() == key; !found {
			if indexes == nil {
				indexes = make(map[Key]int, len(results))
				for i := range results {
					indexes[results[i].Key()] = i
				}
			}
			index, found = indexes[key]
		}
		if found {
			next = index + 1
		}
		return index, found
	}
}

func (m Metric) dependsOnHost() bool { return m.Kind != Count && !m.AnyHost }

// estimateChange estimates the row's change. history is as in [StoredResults].
func (t unpairedTest) estimateChange(history func(Key) []float64) statistics.ChangeEstimate {
	var drift float64
	switch {
	case t.row.Kind == Count:
	case t.row.AnyHost:
		drift = anyHostDrift
	case history == nil:
		drift = statistics.EstimateDrift(nil)
	default:
		drift = statistics.EstimateDrift(history(t.row.Key()))
	}
	return statistics.EstimateUnpairedChange(collapseEqualSamples(t.row.BaseSamples), collapseEqualSamples(t.row.HeadSamples), t.row.getScale(), drift)
}

// collapseEqualSamples returns one sample if all are equal, as counts usually are, which avoids sorting them.
func collapseEqualSamples(samples []float64) []float64 {
	if slices.ContainsFunc(samples, func(v float64) bool { return v != samples[0] }) {
		return samples
	}
	return samples[:1]
}

// updateRow sets the row's change and verdict from estimate.
func (t unpairedTest) updateRow(estimate statistics.ChangeEstimate, alpha float64) {
	t.row.setEstimate(estimate)
	switch v := estimate.ClassifyFinal(t.tolerance, alpha); {
	case v == verdict.Inconclusive:
		t.row.setVerdict(v, ReasonNoise, "within what separate runs differ by anyway")
	case v == verdict.Regressed && t.base.Source != t.head.Source:
		t.row.setVerdict(verdict.Inconclusive, ReasonBenchmarkEdited, benchmarkEditedMessage)
	default:
		t.row.Verdict = v
	}
	t.row.markVoidSamples(t.base.VoidCount, t.head.VoidCount)
}

// describeStatedDifference describes how a and b differ in the fields that both state, or returns "" if they do not.
func describeStatedDifference(a, b host.Record) string {
	if a.OS == "" || b.OS == "" {
		a.OS = b.OS
	}
	if a.Arch == "" || b.Arch == "" {
		a.Arch = b.Arch
	}
	if a.CPU == "" || b.CPU == "" {
		a.CPU, b.CPU = "unstated", "unstated"
	}
	if a.Cores == 0 || b.Cores == 0 {
		a.Cores = b.Cores
	}
	reason, _ := a.Comparable(b)
	return reason
}
