package actions

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/acceptance"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/publish"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/report"
)

const (
	comparisonFile = "comparison.json"
	htmlReportFile = "report.html"
)

// A reporter applies acceptances to the result of a job, uploads it and publishes it.
type reporter struct {
	job
	// partCount and artifactSuffix are set if a part reports on the merged parts.
	// Several parts may do so, and artifactSuffix keeps their artifact names distinct.
	partCount      int
	artifactSuffix string
}

// reportResults writes results to the runner and returns the exit code.
func (r reporter) reportResults(ctx context.Context, results *bench.Results, artifact string) int {
	exitCode := pipeline.ExitPass
	if len(results.Failures) > 0 {
		first := results.Failures[0]
		r.step.Errorf("Could not measure everything. %s %s: %s", first.Suite, first.Name, first.Reason)
		exitCode = pipeline.ExitError
	}
	publish.WriteToRunner(ctx, r.step, r.invocation, publish.Report{Results: results, Artifact: artifact})
	return exitCode
}

// reportComparison publishes original to every destination and returns the exit code.
func (r reporter) reportComparison(ctx context.Context, original *bench.Comparison) int {
	c := r.applyAcceptances(ctx, original)
	artifact, uploadErr := r.uploadComparison(ctx, c, original)
	exitCode := r.writeComparison(ctx, c, artifact)
	r.postComparison(ctx, c, uploadErr)
	return exitCode
}

// reportPart is reportComparison without the comment and the check, which are posted for the merged parts.
func (r reporter) reportPart(ctx context.Context, original *bench.Comparison) partOutcome {
	c := r.applyAcceptances(ctx, original)
	artifact, uploadErr := r.uploadComparison(ctx, c, original)
	exitCode := r.writeComparison(ctx, c, artifact)
	return partOutcome{
		envelope: artifacts.Envelope{Invocation: r.invocation, Comparison: original},
		exitCode: exitCode, isBlocking: exitCode != pipeline.ExitPass || c.Verdict == bench.Fail, uploadErr: uploadErr,
	}
}

// applyAcceptances returns a copy of original with the pull request's current acceptances.
func (r reporter) applyAcceptances(ctx context.Context, original *bench.Comparison) *bench.Comparison {
	c, rejections, err := acceptance.Resolver{
		Client: r.client, PullRequest: cmp.Or(r.event.Change.PullRequest, r.event.Change.QueuedPullRequest),
		TriggeringActor: r.step.Getenv("GITHUB_TRIGGERING_ACTOR"),
	}.Apply(ctx, original)
	if err != nil {
		r.step.Warnf("Regressions stand whether or not they were accepted, because that could not be read: %v.", err)
	}
	if r.part != nil {
		return c // a command that matches no row here may match one in another part
	}
	for _, rejection := range rejections {
		if !slices.Contains(c.Notes, rejection) {
			c.Notes = append(slices.Clip(c.Notes), rejection)
		}
	}
	return c
}

// uploadComparison uploads c for users and original, which has no acceptances, for other jobs. It returns the artifact name.
func (r reporter) uploadComparison(ctx context.Context, c, original *bench.Comparison) (string, error) {
	upload := github.Upload{Name: artifacts.BuildComparisonName(r.invocation), Suffix: r.artifactSuffix, Files: artifacts.CollectProfiles(c.Rows)}
	if r.part != nil {
		upload.Name = artifacts.BuildPartName(r.invocation, *r.part)
	}
	for name, format := range map[string]report.Format{comparisonFile: report.JSON, htmlReportFile: report.HTML} {
		if content, err := (publish.Report{Comparison: c}).Render(report.Options{Format: format}); err != nil {
			fmt.Fprintf(r.step, "The artifact lacks %s: %v.\n", name, err)
		} else {
			upload.Files[name] = []byte(content)
		}
	}
	return r.store.UploadEnvelope(ctx, artifacts.Envelope{Invocation: r.invocation, Comparison: original, PullRequest: r.event.Change.PullRequest}, upload)
}

// writeComparison writes c to the runner and returns the exit code.
func (r reporter) writeComparison(ctx context.Context, c *bench.Comparison, artifact string) int {
	publish.WriteToRunner(ctx, r.step, r.invocation, publish.Report{Comparison: c, Artifact: artifact})
	exitCode := pipeline.GetExitCode(c.Verdict, r.invocation.FailOn)
	if i := slices.IndexFunc(c.Rows, func(row bench.Row) bool { return row.Suite == actionSuite && row.Verdict == verdict.Failed }); i >= 0 {
		r.step.Errorf("Could not measure this change: %s", c.Rows[i].Reason)
	} else if exitCode != pipeline.ExitPass {
		r.step.Errorf("%s", report.Headline(c))
	}
	return exitCode
}

// postComparison posts the comment and the check for c. It logs their errors and uploadErr in one annotation.
func (r reporter) postComparison(ctx context.Context, c *bench.Comparison, uploadErr error) {
	errs := r.buildTarget().PostComparison(ctx, c)
	if uploadErr != nil {
		errs = append(errs, &publish.DestinationError{Destination: "artifact", Err: uploadErr})
	}
	const format = "%s The verdict stands, and the report is in the job summary."
	if message, isExpected := publish.DescribeErrors(errs, r.event.Change.IsFork); isExpected {
		r.step.Noticef(format, message)
	} else if message != "" {
		r.step.Warnf(format, message)
	}
}

func (r reporter) buildTarget() publish.Target {
	return publish.Target{Step: r.step, Client: r.client, Invocation: r.invocation, Change: *r.event.Change, RunID: r.store.RunID, PartCount: r.partCount}
}
