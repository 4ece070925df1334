package actions

import (
	"context"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/redact"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/github"
)

// handleCommit measures the checkout, saves the results as the branch's baseline, and returns the exit code.
// If err is not nil, it reports err instead of measuring.
func (m *measurement) handleCommit(ctx context.Context, err error) int {
	var e artifacts.Envelope
	if err == nil {
		e, err = m.measureCommit(ctx)
	}
	if ctx.Err() != nil {
		return abortCanceledStep(ctx, m.step)
	}
	if err != nil {
		e.Results = &bench.Results{Schema: bench.Schema, Failures: convertErrors(err)}
	}
	if m.step.IsInContainer() && slices.ContainsFunc(e.Results.Failures, func(f bench.Failure) bool { return isProgramMissing(f.ReasonCode, f.Output) }) {
		e.Results.Notes = append(e.Results.Notes, missingProgramNote)
	}
	redactor := redact.New(m.step, m.workflowFiles)
	redactor.RedactResults(e.Results, m.step)
	e.Invocation, e.Filter = m.invocation, redactor.RedactText(e.Filter)

	if m.part == nil {
		artifact := artifacts.BaselineStore{Store: m.store, Event: m.event}.Save(ctx, e, e.Results)
		return reporter{job: m.job}.reportResults(ctx, e.Results, artifact)
	}
	artifact, uploadErr := m.store.UploadEnvelope(ctx, e, github.Upload{Name: artifacts.BuildPartName(m.invocation, *m.part)})
	exitCode := reporter{job: m.job}.reportResults(ctx, e.Results, artifact)
	return partCoordinator{m.job}.finishPart(ctx, partOutcome{envelope: e, exitCode: exitCode, uploadErr: uploadErr})
}

// measureCommit runs the benchmarks and labels the results with the commit HEAD.
func (m *measurement) measureCommit(ctx context.Context) (e artifacts.Envelope, err error) {
	commit, err := m.workspace.Repo.ResolveCommit(ctx, "HEAD")
	if err != nil {
		return e, err
	}
	run, err := m.configureRun(ctx, "")
	if err != nil {
		return e, err
	}
	if c := run.Config; m.event.Branch != "" && (c.Sampling.Shard.Count > 1 || c.HasKind(config.Agents) && c.Live.Paid()) {
		m.loadBaseline(ctx, &run, commit)
	}
	results, err := m.newPipeline(run).Bench(ctx)
	if err != nil {
		return e, err
	}
	e.Results, e.IsEdited = results, results.Commit == ""
	results.Commit = commit
	// Readers attribute an artifact to the commit that GitHub records for its run.
	if m.event.Branch == "" || commit != m.step.Getenv("GITHUB_SHA") {
		fmt.Fprintln(m.step, "No baseline is saved for a tag, or for a checkout of another commit than the run's.")
		return e, nil
	}
	e.Baseline = artifacts.BuildBaselineName(m.invocation, m.event.Branch, run.Config)
	if run.Config.Filter != nil {
		e.Filter = run.Config.Filter.String()
	}
	return e, nil
}
