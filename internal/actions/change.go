package actions

import (
	"context"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/redact"
	"github.com/org/fathom-bench/internal/pipeline"
)

// handleChange compares the change with its base, publishes the result, and returns the exit code.
// If err is not nil, it publishes err as a failed comparison, which replaces any earlier passing report.
func (m *measurement) handleChange(ctx context.Context, err error) int {
	var c *bench.Comparison
	if err == nil {
		c, err = m.compareWithBase(ctx)
	}
	if ctx.Err() != nil {
		return abortCanceledStep(ctx, m.step)
	}
	if err != nil {
		c = bench.NewFailedComparison(convertErrors(err)...)
	}
	c.Head = m.event.Change.Head // users do not see the hash of the test merge
	if m.step.IsInContainer() && slices.ContainsFunc(c.Rows, func(row bench.Row) bool {
		return (row.Verdict == verdict.Failed || row.Verdict == verdict.Broken) && isProgramMissing(row.ReasonCode, row.Output)
	}) {
		c.Notes = append(c.Notes, missingProgramNote)
	}
	artifacts.TrimTrends(c.Rows)
	redact.New(m.step, m.workflowFiles).RedactComparison(c, m.step)

	if m.part == nil {
		return reporter{job: m.job}.reportComparison(ctx, c)
	}
	return partCoordinator{m.job}.finishPart(ctx, reporter{job: m.job}.reportPart(ctx, c))
}

func (m *measurement) compareWithBase(ctx context.Context) (*bench.Comparison, error) {
	change := *m.event.Change
	parent, baseCommit, err := m.workspace.FetchBase(ctx, change, m.step.Getenv("GITHUB_SHA"), m.event.Branch)
	if err != nil {
		return nil, err
	}
	configCommit := ""
	if change.IsFork {
		configCommit = parent
	}
	run, err := m.configureRun(ctx, configCommit)
	if err != nil {
		return nil, err
	}

	base := pipeline.Base{Commit: baseCommit}
	var notes []string
	if change.BaseOverride == "" {
		fmt.Fprintf(m.step, "Comparing with %.12s of %s.\n", baseCommit, m.event.Branch)
		base.Stored, notes = m.loadBaseline(ctx, &run, baseCommit)
	} else {
		notes = []string{"The base is " + change.BaseOverride + "."}
	}
	c, err := m.newPipeline(run).Compare(ctx, base)
	if err != nil {
		return nil, err
	}
	c.Notes = append(c.Notes, notes...)
	if checkedOut, _ := m.workspace.Repo.ResolveCommit(ctx, "HEAD"); checkedOut == change.Head {
		parent = ""
	} else {
		m.workspace.MapLinesToHead(ctx, c.Rows, change.Head)
	}
	c.Reproduce = append(buildCheckoutCommands(baseCommit, parent, change.Head), c.Reproduce...)
	return c, nil
}

// buildCheckoutCommands returns git commands that recreate the measured tree in any clone: head, merged
// into parent if parent is not empty. They avoid the test merge, which GitHub replaces when the target branch moves.
func buildCheckoutCommands(base, parent, head string) []string {
	fetch := "git fetch origin " + base + " " + head
	if parent == "" {
		return []string{fetch, fmt.Sprintf("git switch --detach %.12s", head)}
	}
	if parent != base {
		fetch += " " + parent
	}
	return []string{fetch, fmt.Sprintf("git switch --detach %.12s && git merge --no-edit %.12s", parent, head)}
}
