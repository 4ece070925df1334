package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/report"
)

// A Target identifies the comment and the check of one invocation on one change.
type Target struct {
	Step       *workflow.Step
	Client     *github.Client
	Invocation workflow.Invocation
	Change     workflow.Change
	// RunID is the run that measured.
	RunID int64
	// PartCount is the number of parts that the report covers, if one of those parts posts it.
	PartCount int
}

// PostComparison publishes c as the comment and the check of t, and returns an error for each that failed.
func (t Target) PostComparison(ctx context.Context, c *bench.Comparison) []error {
	r, footer := Report{Comparison: c}, t.buildFooter(c)
	markdown, err := r.Render(report.Options{
		Format: report.Markdown, MaxBytes: github.MaxReportBytes - len(footer), Rest: "the job summary and the artifact",
	})
	if err != nil {
		return []error{&DestinationError{Destination: "comment or check", Err: err}}
	}
	// The comment comes first, because only it can detect a stale report.
	return publishAll(ctx, r, commentPublisher{t, markdown + footer}, checkPublisher{t, markdown + footer})
}

// buildFooter identifies the invocation, the commit and the run of a report.
func (t Target) buildFooter(c *bench.Comparison) string {
	footer := fmt.Sprintf("fathom: `%s` at %.12s · [Full report and job log](%s/%s/actions/runs/%d)",
		t.DisplayName(), t.Change.Head, t.Step.Getenv("GITHUB_SERVER_URL"), t.Step.Getenv("GITHUB_REPOSITORY"), t.RunID)
	if c.Verdict != bench.Error && slices.ContainsFunc(c.Rows, bench.Row.NeedsAcceptance) {
		footer += " · If this is intended, a maintainer can comment `/fathom accept NAME: reason` and run the job again."
	}
	return "\n<sub>" + footer + "</sub>\n"
}

// DisplayName returns the invocation's title in a form that fits a one-line Markdown code span.
func (t Target) DisplayName() string {
	const maxLength = 120
	name := strings.Join(strings.Fields(strings.ReplaceAll(t.Invocation.Title(), "`", "'")), " ")
	if len(name) > maxLength {
		return workflow.BuildSlug(name)
	}
	return name
}

func (t Target) isFailing(c *bench.Comparison) bool {
	return pipeline.GetExitCode(c.Verdict, t.Invocation.FailOn) != pipeline.ExitPass
}

type commentPublisher struct {
	Target
	markdown string
}

func (p commentPublisher) Publish(ctx context.Context, r Report) error {
	if p.Change.PullRequest == 0 || p.Invocation.Comment == workflow.CommentNever {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	attempt, _ := strconv.Atoi(p.Step.Getenv("GITHUB_RUN_ATTEMPT")) // 0 if it is not set
	err := p.Client.PutComment(ctx, github.Comment{
		PullRequest: p.Change.PullRequest, Name: p.Invocation.Title(), Commit: p.Change.Head,
		RunID: p.RunID, Attempt: attempt, PartCount: p.PartCount, Body: p.markdown,
		OnlyEdit: p.Invocation.Comment == workflow.CommentOnChanges && !p.isFailing(r.Comparison) && !hasChanges(r.Comparison),
	})
	switch {
	case errors.Is(err, github.ErrSuperseded):
		fmt.Fprintf(p.Step, "The comment stays as it is: %v.\n", err)
	case errors.Is(err, github.ErrMorePartsReported):
		fmt.Fprintf(p.Step, "The comment and the check stay as they are: %v.\n", err)
		return errStaleReport
	case err != nil:
		return &DestinationError{"comment", "pull-requests: write", err}
	}
	return nil
}

func hasChanges(c *bench.Comparison) bool {
	changeVerdicts := []verdict.Verdict{verdict.Regressed, verdict.Improved, verdict.Accepted, verdict.Added, verdict.Removed, verdict.Broken}
	return slices.ContainsFunc(c.Rows, func(row bench.Row) bool { return slices.Contains(changeVerdicts, row.Verdict) })
}

type checkPublisher struct {
	Target
	markdown string
}

func (p checkPublisher) Publish(ctx context.Context, r Report) error {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	conclusion := github.Neutral
	if p.isFailing(r.Comparison) {
		conclusion = github.Failure
	} else if r.Comparison.Verdict == bench.Pass {
		conclusion = github.Success
	}
	err := p.Client.CreateCheck(ctx, github.Check{
		Name: "fathom: " + p.DisplayName(), Commit: p.Change.Head, Conclusion: conclusion,
		Title: report.Headline(r.Comparison), Summary: p.markdown, Annotations: buildAnnotations(r.Comparison.Rows),
	})
	if err != nil {
		return &DestinationError{"check", "checks: write", err}
	}
	return nil
}

// buildAnnotations returns one annotation for each source line that a regression in rows is attributed to.
func buildAnnotations(rows []bench.Row) (annotations []github.Annotation) {
	isAnnotated := map[bench.Line]bool{}
	for _, row := range rows {
		if row.Verdict != verdict.Regressed || row.Cause == nil {
			continue
		}
		for _, line := range row.Cause.Lines {
			// GitHub rejects the whole check if one annotation is invalid.
			position := bench.Line{File: line.File, Line: line.Line}
			if !isAnnotated[position] && fs.ValidPath(line.File) && line.Line > 0 && line.Message != "" {
				isAnnotated[position] = true
				annotations = append(annotations, github.Annotation{File: line.File, Line: line.Line, Title: row.Name + " regressed", Message: line.Message})
			}
		}
	}
	return annotations
}
