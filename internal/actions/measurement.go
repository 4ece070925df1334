package actions

import (
	"context"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/workspace"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/pipeline"
)

// A measurement is a job that runs the pipeline in the checkout. commit.go and change.go have its event handlers.
type measurement struct {
	job
	newPipeline func(pipeline.Run) benchmarkPipeline
	progress    func(bench.Progress)

	workspace *workspace.Workspace
	// workflowFiles holds the contents of the repository's workflow files, which are not redacted.
	workflowFiles []string
}

func (m *measurement) openWorkspace(ctx context.Context) (err error) {
	if m.workspace, err = workspace.Open(ctx, m.step); err == nil {
		m.workflowFiles, err = m.workspace.ReadWorkflowFiles(ctx)
	}
	return err
}

func (m *measurement) restoreOwner(ctx context.Context) {
	if m.workspace == nil {
		return
	}
	if err := m.workspace.Repo.RestoreOwner(context.WithoutCancel(ctx)); err != nil {
		m.step.Warnf("Some files in .git now belong to root: %v", err)
	}
}

// configureRun builds the pipeline run from the inputs and the configuration file, and sets m.invocation.FailOn.
// It reads the file from configCommit, or from the working tree if configCommit is empty.
func (m *measurement) configureRun(ctx context.Context, configCommit string) (pipeline.Run, error) {
	settings, err := config.ParseInputs(m.step.GetInput)
	if err == nil {
		settings, err = m.workspace.LoadConfig(ctx, settings, configCommit)
	}
	if err != nil {
		return pipeline.Run{}, err
	}
	// Only a manual or scheduled run may use a paid provider that the configuration does not name.
	if m.event.Name != "workflow_dispatch" && m.event.Name != "schedule" {
		settings.DefaultToScripted()
	}
	settings.Sampling.Shares = m.invocation.JobCount / max(1, settings.Sampling.Shard.Count)
	m.invocation.FailOn = settings.FailOn
	return pipeline.Run{
		Dir: m.workspace.Directory, Env: m.workspace.Env, FetchEnv: m.workspace.FetchEnv, Config: settings,
		Progress: m.progress, MeasuresRunner: true, CommitOnly: true, UsesBaseRules: configCommit != "",
	}, nil
}

// loadBaseline returns the nearest usable baseline of commit, or nil. It also copies to run the
// baseline's durations, which balance the shards, and its token counts, which give the cost estimate.
func (m *measurement) loadBaseline(ctx context.Context, run *pipeline.Run, commit string) (stored *baseline.Baseline, notes []string) {
	name := artifacts.BuildBaselineName(m.invocation, m.event.Branch, run.Config)
	stored, notes = artifacts.BaselineStore{Store: m.store, Event: m.event}.Load(ctx, name, commit, run.Config)
	if stored != nil {
		run.ModelCalls = &pipeline.ModelCalls{Earlier: &stored.Results}
		if stored.Shard != nil {
			run.Config.Sampling.Shard.Earlier = stored.Shard.Cases
		}
	}
	return stored, notes
}
