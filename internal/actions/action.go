// Package actions is the entry point of the GitHub Action. It dispatches the workflow's event
// to a handler, which runs the pipeline and passes the result to the packages below this one.
//
// The verdict depends only on the checkout. A failed GitHub request can lose
// history or a report destination, and is logged once.
package actions

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/publish"
	"github.com/org/fathom-bench/internal/actions/redact"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/pipeline"
)

// An Action is one execution of the step.
type Action struct {
	step *workflow.Step
	// Tests replace newPipeline and backoff.
	newPipeline func(pipeline.Run) benchmarkPipeline
	backoff     time.Duration
}

// benchmarkPipeline is the subset of [pipeline.Run] that the Action uses.
type benchmarkPipeline interface {
	Bench(context.Context) (*bench.Results, error)
	Compare(context.Context, pipeline.Base) (*bench.Comparison, error)
}

// New returns the Action for a step with the environment env. It writes all output to
// log, because the runner does not preserve the order of stdout and stderr.
func New(env []string, log io.Writer) *Action {
	return &Action{step: workflow.NewStep(env, log), newPipeline: func(run pipeline.Run) benchmarkPipeline { return &run }}
}

// Log returns a writer for text that must not be interpreted as workflow commands.
func (a *Action) Log() io.Writer { return a.step }

// Run executes the step and returns its exit code. It reports errors in the log.
func (a *Action) Run(ctx context.Context, progress func(bench.Progress)) int {
	defer a.step.Close()
	redact.MaskTokens(a.step)
	j, err := newJob(ctx, a.step, a.backoff)
	if err != nil {
		return abortStep(a.step, "%v", err)
	}
	if j.event.CompletedRun != nil {
		return relayReports(ctx, j)
	}
	var inputErr error
	j.invocation, j.part, inputErr = workflow.ReadInvocation(a.step, j.event)
	if a.step.GetInput("collect") != "" {
		return collectParts(ctx, j, inputErr)
	}
	m := &measurement{job: j, newPipeline: a.newPipeline, progress: progress}
	err = m.openWorkspace(ctx)
	defer m.restoreOwner(ctx)
	if j.event.Change == nil {
		return m.handleCommit(ctx, cmp.Or(inputErr, err))
	}
	return m.handleChange(ctx, cmp.Or(inputErr, err))
}

// A job holds the state that every event handler needs.
type job struct {
	step       *workflow.Step
	client     *github.Client
	store      artifacts.Store
	event      workflow.Event
	invocation workflow.Invocation
	// part is nil unless the result is merged with those of other jobs.
	part *workflow.Part
	// backoff is the first delay between retries. Zero selects the default.
	backoff time.Duration
}

// newJob reads the event and creates the GitHub client. Its errors can be reported only in the log.
func newJob(ctx context.Context, step *workflow.Step, backoff time.Duration) (job, error) {
	event, err := workflow.ReadEvent(step)
	if err != nil {
		return job{}, err
	}
	client, err := github.New(github.Config{
		APIURL: step.Getenv("GITHUB_API_URL"), GraphQLURL: step.Getenv("GITHUB_GRAPHQL_URL"),
		Repository: step.Getenv("GITHUB_REPOSITORY"), Token: step.Token(),
		ResultsURL: step.Getenv("ACTIONS_RESULTS_URL"), RuntimeToken: step.Getenv("ACTIONS_RUNTIME_TOKEN"),
		Backoff: backoff,
	})
	if err != nil {
		return job{}, fmt.Errorf("GITHUB_REPOSITORY or GITHUB_API_URL: %w", err)
	}
	if input := step.GetInput("pull-request"); input != "" {
		if event, err = targetPullRequest(ctx, client, event, input); err != nil {
			return job{}, fmt.Errorf("input pull-request: %w", err)
		}
	}
	// The target branch is not an override: its tip includes changes merged after the base.
	if revision := step.GetInput("check-regression"); revision != "" && revision != event.Branch {
		event.Change = cmp.Or(event.Change, &workflow.Change{Head: step.Getenv("GITHUB_SHA")})
		event.Change.BaseOverride = revision
	}
	runID, _ := strconv.ParseInt(step.Getenv("GITHUB_RUN_ID"), 10, 64)
	store := artifacts.Store{Step: step, Client: client, RunID: runID}
	return job{step: step, client: client, store: store, event: event, backoff: backoff}, nil
}

// targetPullRequest returns event with the branch and change of the pull request whose number is input.
func targetPullRequest(ctx context.Context, client *github.Client, event workflow.Event, input string) (workflow.Event, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(input, "#"))
	if err != nil || number < 1 {
		return event, fmt.Errorf("%q is not the number of a pull request", input)
	}
	if event.Name != "workflow_dispatch" {
		return event, fmt.Errorf("it is for workflow_dispatch, and this is a %s run", event.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	pr, err := client.GetPullRequest(ctx, number)
	if err != nil {
		return event, fmt.Errorf("could not read pull request %d: %w", number, err)
	}
	if pr.IsFork {
		return event, fmt.Errorf("pull request %d comes from a fork, whose code must not run with this job's secrets; review it, and push it to a branch here", number)
	}
	event.Branch, event.Change = pr.Target, &workflow.Change{Head: pr.Head, PullRequest: number}
	return event, nil
}

// abortStep logs an error for a step that has no report, and returns the exit code.
func abortStep(step *workflow.Step, format string, args ...any) int {
	step.Errorf(format, args...)
	if err := publish.SetErrorOutputs(step); err != nil {
		step.Warnf("The step has no outputs: %v", err)
	}
	return pipeline.ExitError
}

// abortCanceledStep posts nothing: a later run usually caused the cancellation, and the runner kills the step within seconds.
func abortCanceledStep(ctx context.Context, step *workflow.Step) int {
	return abortStep(step, "Stopped before there was a result: %v", context.Cause(ctx))
}
