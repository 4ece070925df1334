package pipeline

import (
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
)

// judgeEvidence evaluates evidence, and adds the description of the run to the comparison.
func judgeEvidence(s *session, evidence bench.Evidence, opts bench.Options, against Base) (*bench.Comparison, error) {
	c := bench.Evaluate(evidence, opts)
	if s.workspace.Repo != nil && !s.hasSetup() && hasFailedCommand(s.head, c.Rows) {
		c.Notes = append(c.Notes, "Each side runs in a copy without node_modules, target and other installed directories. Install or build them with setup.")
	}
	c.Live, c.Notes = s.getModelUsage(c.Notes)
	hasUnlistedCases := slices.ContainsFunc(c.Rows, func(row bench.Row) bool { return row.Unit == "" })
	c.Notes = append(c.Notes, describeUnusedRules(s.Config, listKeys(c.Rows), hasUnlistedCases)...)
	if len(c.Rows) == 0 && !hasShardedCases(c.Shard) {
		if err := checkFilterUnset(s.Config); err != nil {
			return nil, err
		}
		c.Notes = append(c.Notes, nothingToMeasureNote)
	}
	c.Base, c.Head, c.Host = against.Commit, s.workspace.HeadCommit, s.head.describeHost(c.Host)
	c.Host.Toolchain = s.head.getToolchain()
	if stored := against.Stored; stored != nil {
		stored.History.AddTrends(c.Rows, opts)
		if stored.HistoryErr != nil {
			c.Notes = append(c.Notes, fmt.Sprintf("This was judged without history. %v.", stored.HistoryErr))
		}
	}
	return c, nil
}

// hasFailedCommand reports whether one of rows has the output of a failure, and belongs to a suite of head that runs a shell command.
func hasFailedCommand(head *side, rows []bench.Row) bool {
	return slices.ContainsFunc(rows, func(row bench.Row) bool {
		return row.Output != "" && slices.ContainsFunc(head.suites, func(s suite) bool { return s.Name == row.Suite && s.command != "" })
	})
}
