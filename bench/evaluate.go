package bench

import (
	"slices"

	"github.com/org/fathom-bench/bench/verdict"
)

// Evidence is everything that is known about a change. Every field is optional.
// The rows of the comparison follow the order of the fields.
type Evidence struct {
	// Samples holds the suites that were sampled in alternation.
	Samples *SampleSet
	// Stored holds the suites whose base is represented by results of an earlier run.
	Stored []StoredResults
	// Identical names the suites that were not run because nothing they depend on differs.
	Identical []string
	// Uncompared lists the suites that were not run because base could not be.
	Uncompared []UncomparedSuite
	// Files holds the result files that the user's own harnesses wrote.
	Files []FileResults
	// Missing holds the stored results of suites that head does not have.
	Missing []Result
	// Deleted lists the suites that head's configuration no longer declares.
	Deleted []Failure
	// Failures lists errors that occurred outside sampling, such as that of a whole CI job.
	Failures []Failure
	// Pending lists the parts of the comparison that have not reported yet.
	Pending []Failure

	// BaseNotRun is true for each suite of Samples whose base was never started. An error
	// on its head is then [verdict.Failed], because nothing shows that base fails too.
	BaseNotRun map[string]bool
	// IsolationFaults holds the faults of suites in Samples and Stored, by suite name.
	IsolationFaults map[string]IsolationFault
}

// StoredResults are the results of two separate runs.
type StoredResults struct {
	Base, Head *Results
	// History returns a metric's values in successive earlier runs on Base's kind of
	// machine, from which the noise between runs is estimated. It may be nil.
	History func(Key) []float64
	// IsAncestor is set if Base was not measured on the base commit itself. Any difference
	// may then come from other changes, so no row is regressed, improved or unchanged by it.
	IsAncestor bool
}

// FileResults are the contents of one result file on each side.
//
// A metric with one value on each side is compared by [Threshold]. The machines differ only in
// the fields that both files state. With a nil History, the noise between the runs is estimated
// from the files themselves. A benchmark that fails in both files is [verdict.Failed].
type FileResults struct {
	StoredResults
	// Name is the suite of the row that reports BaseErr or Err.
	Name string
	// BaseErr, if set, is why there is no Base. Its message continues "base ...".
	BaseErr error
	// Err, if set, is why the files cannot be compared. Base and Head are then ignored.
	Err error
}

// An UncomparedSuite is a suite for which base has no measurements.
type UncomparedSuite struct {
	Suite string
	// BaseErr is the cause. Its message continues "base ...".
	BaseErr error
	Method  Method
}

// An IsolationFault is evidence that both sides of a suite ran part of the same version of the
// code. That can hide a regression but not create one, so it affects only passing verdicts.
type IsolationFault struct {
	// Reason continues "base ...".
	Reason string
	// AffectsHead is set if head too may have run code other than its own,
	// so that a comparison with stored results is affected as well.
	AffectsHead bool
}

// Evaluate turns evidence into a comparison. It is the only source of verdicts, and does not
// modify evidence. opts must be the options that evidence.Samples was collected with.
//
// All tests together have a false-positive probability of at most [statistics.FamilywiseAlpha]; see [Options.Tests].
func Evaluate(evidence Evidence, opts Options) *Comparison {
	alpha := opts.allocateAlpha(evidence.listTests())
	var rows []Row
	if set := evidence.Samples; set != nil {
		for _, suite := range set.suites {
			rows = append(rows, suite.buildRows(alpha.paired/float64(max(1, set.candidateCount)), evidence.BaseNotRun[suite.name])...)
		}
	}
	for _, stored := range evidence.Stored {
		rows = appendStoredRows(rows, stored, opts, alpha.stored/float64(len(evidence.Stored)))
	}
	applyIsolationFaults(rows, evidence.IsolationFaults)
	for _, suite := range evidence.Identical {
		rows = append(rows, Row{Suite: suite, Verdict: verdict.Identical, Method: Paired})
	}
	for _, suite := range evidence.Uncompared {
		rows = append(rows, suite.buildRow())
	}
	for _, file := range evidence.Files {
		rows = appendFileRows(rows, file, opts, alpha.perFile)
	}
	rows = appendStoredRows(rows, StoredResults{Base: &Results{Results: evidence.Missing}, Head: &Results{}}, opts, 0)
	rows = appendFailureRows(rows, evidence.Deleted, verdict.Removed, ReasonMissing)
	rows = appendFailureRows(rows, evidence.Failures, verdict.Failed, ReasonRunFailed)
	rows = appendFailureRows(rows, evidence.Pending, verdict.Inconclusive, ReasonPending)
	opts.Rules.applyLimits(rows, alpha.limit)
	return newComparison(evidence.collectMetadata(opts), rows)
}

// listTests returns the kinds of test that e has data for.
func (e Evidence) listTests() TestPlan {
	plan := TestPlan{HasPaired: e.Samples.hasPairedCases(), HasStored: len(e.Stored) > 0}
	for _, file := range e.Files {
		if file.BaseErr == nil && file.Err == nil {
			plan.FileCount++
		}
	}
	return plan
}

// collectMetadata returns a comparison with the fields that describe the run, and no rows.
func (e Evidence) collectMetadata(opts Options) Comparison {
	c := Comparison{Tolerance: opts.Tolerance}
	if set := e.Samples; set != nil {
		c.Host, c.Shard, c.Notes, c.Timing.Measure = set.Host, set.Shard, slices.Clone(set.Notes), set.Duration
	}
	for _, stored := range e.Stored {
		c.Shard, c.Notes = c.Shard.concatCases(stored.Head.Shard), append(c.Notes, stored.Head.Notes...)
		c.Timing.Measure += stored.Head.Timing.Measure
		if c.Host.Noise == 0 {
			c.Host = stored.Head.Host
		}
	}
	for _, file := range e.Files {
		if file.Err == nil {
			c.Notes = append(c.Notes, file.Head.Notes...)
		}
	}
	return c
}

func (s UncomparedSuite) buildRow() Row {
	row := NewFailure(s.Suite, "", s.BaseErr).Row(verdict.Inconclusive, s.Method)
	row.ReasonCode, row.Reason = ReasonBaseUnavailable, "nothing to compare with: base "+row.Reason
	return row
}

func appendFailureRows(rows []Row, failures []Failure, v verdict.Verdict, defaultCode ReasonCode) []Row {
	for _, f := range failures {
		rows = append(rows, f.withDefaultCode(defaultCode).Row(v, Paired))
	}
	return rows
}

// applyIsolationFaults makes inconclusive each row that a fault of its suite could have made pass.
func applyIsolationFaults(rows []Row, faults map[string]IsolationFault) {
	for i := range rows {
		row := &rows[i]
		if fault, found := faults[row.Suite]; found && (row.Method == Paired || fault.AffectsHead) && row.isPassing() {
			row.setVerdict(verdict.Inconclusive, ReasonIsolationFault, "base "+fault.Reason)
		}
	}
}
