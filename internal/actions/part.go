package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/matrix"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/pipeline"
)

// maxListAttempts bounds the wait for GitHub to list the job's own part.
const maxListAttempts = 4

// A partOutcome is the result of the job's own part.
type partOutcome struct {
	envelope artifacts.Envelope
	exitCode int
	// isBlocking reports whether the part's comparison failed or regressed.
	isBlocking bool
	uploadErr  error
}

// A partCoordinator decides whether a job that has uploaded its part also merges all parts. Its job.part is not nil.
type partCoordinator struct{ job }

// finishPart merges the parts if all have been uploaded, and returns the exit code of the step.
// If some are missing and own.isBlocking is set, it posts a partial report, because they may never arrive.
func (p partCoordinator) finishPart(ctx context.Context, own partOutcome) int {
	if errors.Is(own.uploadErr, github.ErrNameTaken) {
		return abortStep(p.step, "Another job or step of this run has already measured this part. Give each job its own `shard`, or each use of the Action its own `name`.")
	}
	var parts []artifacts.Envelope
	err := own.uploadErr
	if err == nil {
		parts, err = p.loadParts(ctx, own.isBlocking, 0)
	}
	if err != nil {
		p.step.Warnf("The parts may not be merged in a comment, check or baseline: %v. This job's verdict stands, and its report is in the job summary.", err)
		if own.isBlocking {
			p.mergeParts(ctx, []artifacts.Envelope{own.envelope})
		}
		return own.exitCode
	}
	// Checks cannot be updated conditionally. If a part arrives while a partial
	// report is being posted, that report may be the last write, so post again.
	for own.isBlocking && parts != nil && !p.isComplete(parts) {
		p.mergeParts(ctx, parts)
		if parts, err = p.loadParts(ctx, true, len(parts)); err != nil {
			p.step.Warnf("The partial report may be out of date: %v.", err)
		}
	}
	if !p.isComplete(parts) {
		p.logPendingParts()
		return own.exitCode
	}
	// A failed part has already failed its own job. A missing shard has no job, so this one fails for it.
	if failures := p.mergeParts(ctx, parts); len(failures) > 0 && own.exitCode == pipeline.ExitPass && !slices.ContainsFunc(parts, artifacts.Envelope.HasFailed) {
		hint := "The matrix needs a job for each shard."
		if p.invocation.JobCount == 1 {
			hint = "Shards in separate jobs, or in a called workflow, must all set the same `name`."
		}
		first := failures[0]
		return abortStep(p.step, "The parts do not add up (%s: %s). %s", strings.TrimSpace(first.Suite+" "+first.Name), first.Reason, hint)
	}
	return own.exitCode
}

// loadParts downloads the parts if there are more than knownCount and, unless allowPartial is set, all that are expected.
func (p partCoordinator) loadParts(ctx context.Context, allowPartial bool, knownCount int) ([]artifacts.Envelope, error) {
	listed, err := p.waitForOwnPart(ctx)
	if err != nil || len(listed) <= knownCount || !allowPartial && len(listed) < p.part.ExpectedCount {
		return nil, err
	}
	parts, err := p.store.DownloadEnvelopes(ctx, listed)
	if err != nil {
		return nil, err
	}
	return parts, nil
}

func (p partCoordinator) isComplete(parts []artifacts.Envelope) bool {
	return len(parts) > 0 && len(parts) >= p.part.ExpectedCount && matrix.FormatMissingJobs(parts) == ""
}

// waitForOwnPart lists the parts until the list includes this job's upload.
// Of two jobs that finish concurrently, at least one then sees the other's part.
func (p partCoordinator) waitForOwnPart(ctx context.Context) ([]github.Artifact, error) {
	ownName := artifacts.BuildPartName(p.invocation, *p.part)
	for attempt := range maxListAttempts {
		listed, err := p.store.ListParts(ctx, p.invocation.Name)
		if err != nil || slices.ContainsFunc(listed, func(a github.Artifact) bool { return a.Name == ownName }) {
			return listed, err
		}
		select {
		case <-time.After(cmp.Or(p.backoff, time.Second) << attempt):
		case <-ctx.Done():
		}
	}
	return nil, errors.New("GitHub does not list this job's artifact")
}

func (p partCoordinator) logPendingParts() {
	text := fmt.Sprintf("This is one part of %d. The last to finish merges them all, in one comment and check or in a baseline. "+
		"To get an error there if one never reports, add a job with `needs: %[2]s` and `if: always()` that uses this Action with `collect: %[2]s`.\n",
		p.part.ExpectedCount, p.step.Getenv("GITHUB_JOB"))
	fmt.Fprint(p.step, text)
	_ = p.step.AppendSummary("\n" + text) // writing the report has already logged any error
}

// mergeParts posts or saves the merged result of parts, and returns its failures.
// The job summary and the outputs keep the result of the job's own part.
func (p partCoordinator) mergeParts(ctx context.Context, parts []artifacts.Envelope) []bench.Failure {
	variants, errs := matrix.GroupByVariant(parts, p.event.Change)
	if p.event.Change == nil {
		results, _ := saveVariants(ctx, p.job, variants, convertErrors(errs...))
		return results.Failures
	}
	isComplete := p.isComplete(parts)
	for _, part := range parts {
		if !isComplete && part.Comparison != nil {
			part.Comparison.Shard = nil // a shard that is still running is not an error
		}
	}
	original := matrix.MergeComparisons(p.event.Change.Head, variants, convertErrors(errs...))
	if !isComplete {
		original = p.markPartial(original, parts)
	}
	r := reporter{job: p.job, partCount: len(parts), artifactSuffix: workflow.BuildSlug(p.invocation.Variant, p.part.Shard, strconv.Itoa(len(parts)))}
	r.invocation, r.part = matrix.MergeInvocations(p.invocation, parts), nil
	c := r.applyAcceptances(ctx, original)
	_, uploadErr := r.uploadComparison(ctx, c, original)
	r.postComparison(ctx, c, uploadErr)
	return listFailures(c)
}

// markPartial returns c with an inconclusive row for the jobs that parts lacks, so that it cannot pass.
func (p partCoordinator) markPartial(c *bench.Comparison, parts []artifacts.Envelope) *bench.Comparison {
	reason := fmt.Sprintf("only %d of %d parts have reported", len(parts), p.part.ExpectedCount)
	if missing := matrix.FormatMissingJobs(parts); missing != "" {
		reason = fmt.Sprintf("of the %d jobs in the matrix, these have not reported: %s", p.invocation.JobCount, missing)
	}
	hint := "The last job to finish replaces it."
	if p.part.FailFast {
		hint = `GitHub cancels a matrix when one job fails; set "fail-fast: false" under "strategy".`
	}
	pending := bench.Evidence{Pending: []bench.Failure{{Suite: "other jobs", Reason: reason}}}
	c = bench.AppendRows(c, bench.Evaluate(pending, bench.DefaultOptions()))
	c.Notes = append(c.Notes, "This report is partial: "+reason+". "+hint)
	return c
}

func listFailures(c *bench.Comparison) (failures []bench.Failure) {
	for _, row := range c.Rows {
		if row.Verdict == verdict.Failed || row.Verdict == verdict.Unmeasured {
			failures = append(failures, bench.Failure{Suite: row.Suite, Name: row.Name, Reason: row.Reason, ReasonCode: row.ReasonCode})
		}
	}
	return failures
}
