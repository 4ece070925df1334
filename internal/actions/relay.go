package actions

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/org/fathom-bench/internal/actions/publish"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/pipeline"
)

const (
	// maxRelayedReports bounds the comments that one run of a fork can cause.
	maxRelayedReports    = 20
	maxReproduceCommands = 4
)

// relayReports handles workflow_run: it posts the reports of a run whose token was read-only, and returns the exit code.
// This job has a write token, so it runs no code from the fork, and takes the commit and the pull request only from GitHub.
func relayReports(ctx context.Context, j job) int {
	run := j.event.CompletedRun
	if run.Event != "pull_request" {
		fmt.Fprintf(j.step, "There is nothing to post for a %s run.\n", run.Event)
		return pipeline.ExitPass
	}
	j.store.RunID = run.ID
	reports, err := j.store.ListComparisons(ctx)
	var pullRequests []github.PullRequest
	if len(reports) > 0 {
		listCtx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
		defer cancel()
		pullRequests, err = j.client.ListPullRequestsByHead(listCtx, run.Repository.Owner.Login, run.Branch, run.Head)
	}
	switch {
	case err != nil:
		return abortStep(j.step, "Nothing was posted: %v. This job needs `actions: read` and `pull-requests: write`.", err)
	case len(reports) == 0:
		j.step.Noticef("Run %d left no report to post.", run.ID)
		return pipeline.ExitPass
	case len(pullRequests) == 0:
		fmt.Fprintf(j.step, "Nothing is posted, since %.12s is no longer the head of an open pull request.\n", run.Head)
		return pipeline.ExitPass
	case len(reports) > maxRelayedReports:
		return abortStep(j.step, "Nothing was posted: run %d left more than %d reports. Merge them with `collect`.", run.ID, maxRelayedReports)
	}

	var errs []error
	for _, artifact := range reports {
		errs = append(errs, relayReport(ctx, j, artifact, pullRequests))
	}
	if err := errors.Join(errs...); err != nil {
		return abortStep(j.step, "%v", err)
	}
	return pipeline.ExitPass
}

// relayReport posts the report in artifact on one of pullRequests.
func relayReport(ctx context.Context, j job, artifact github.Artifact, pullRequests []github.PullRequest) error {
	e, err := j.store.DownloadEnvelope(ctx, artifact)
	if err != nil {
		return err
	}
	// One branch may have pull requests to several targets. The envelope only selects among those.
	i := slices.IndexFunc(pullRequests, func(pr github.PullRequest) bool { return pr.Number == e.PullRequest })
	c := e.Comparison
	if i < 0 || c == nil || c.Head != pullRequests[i].Head {
		return fmt.Errorf("artifact %.200s is not a report on the pull request at %.12s", artifact.Name, pullRequests[0].Head)
	}
	// Users paste these commands into a shell, and the fork controls them.
	if len(c.Reproduce) > maxReproduceCommands || slices.ContainsFunc(c.Reproduce, func(command string) bool { return !isSafeCommand(command) }) {
		c.Reproduce = nil
	}
	j.invocation, j.event.Change = e.Invocation, &workflow.Change{Head: pullRequests[i].Head, PullRequest: pullRequests[i].Number}
	r := reporter{job: j}
	target := r.buildTarget()
	if message, _ := publish.DescribeErrors(target.PostComparison(ctx, r.applyAcceptances(ctx, c)), false); message != "" {
		return errors.New(message)
	}
	fmt.Fprintf(j.step, "Posted %s on pull request %d.\n", target.DisplayName(), pullRequests[i].Number)
	return nil
}

// isSafeCommand reports whether command has a form that fathom generates, with no shell metacharacters in its arguments.
func isSafeCommand(command string) bool {
	const commit, word = `[0-9a-f]+`, `[\w./,:=@%+-]+`
	return regexp.MustCompile(`^(git fetch origin( ` + commit + `)+|git switch --detach ` + commit + `( && git merge --no-edit ` + commit + `)?|` +
		`cd ` + word + `|fathom compare --base ` + commit + `( ` + word + `)*)$`).MatchString(command)
}
