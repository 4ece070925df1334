package github

import (
	"context"
	"fmt"

	api "github.com/google/go-github/v93/github"
)

// A Conclusion is the final state of a check run.
type Conclusion string

// The conclusions. Only Failure blocks a merge.
const (
	Success Conclusion = "success"
	Neutral Conclusion = "neutral"
	Failure Conclusion = "failure"
)

// A Check is a completed check run. GitHub uses the latest check with each Name
// on a Commit, so creating one is idempotent.
type Check struct {
	Name, Commit string
	Conclusion   Conclusion
	// Title is plain text, and Summary is Markdown.
	Title, Summary string
	// Annotations come most important first. Only the first 50 are sent.
	Annotations []Annotation
}

// An Annotation is a plain-text message attached to a line of the check's commit.
type Annotation struct {
	File           string
	Line           int
	Title, Message string
}

// maxAnnotations is GitHub's limit for one request.
const maxAnnotations = 50

// CreateCheck adds check to its commit.
func (c *Client) CreateCheck(ctx context.Context, check Check) error {
	output := &api.CheckRunOutput{Title: &check.Title, Summary: &check.Summary}
	for _, a := range check.Annotations[:min(maxAnnotations, len(check.Annotations))] {
		output.Annotations = append(output.Annotations, &api.CheckRunAnnotation{
			Path: &a.File, StartLine: &a.Line, EndLine: &a.Line, AnnotationLevel: new("warning"),
			Title: new(fmt.Sprintf("%.255s", a.Title)), Message: new(fmt.Sprintf("%.4096s", a.Message)),
		})
	}
	_, _, err := c.rest.Checks.CreateCheckRun(ctx, c.owner, c.repo, api.CreateCheckRunOptions{
		Name:       check.Name,
		HeadSHA:    check.Commit,
		Status:     new("completed"),
		Conclusion: new(string(check.Conclusion)),
		Output:     output,
	})
	return simplifyError(err)
}
