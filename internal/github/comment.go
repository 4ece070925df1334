package github

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

	api "github.com/google/go-github/v93/github"
)

const (
	// MaxReportBytes is the size of Markdown that fits both a comment and a check.
	MaxReportBytes = 65000

	// actionsBot is the author of comments posted with the workflow token.
	actionsBot      = "github-actions[bot]"
	maxCommentPages = 30
	maxPostAttempts = 3
)

// ErrSuperseded means that the existing comment reports on a later push.
var ErrSuperseded = errors.New("a later push has already been reported")

// ErrMorePartsReported means that the existing comment covers more parts of the same run attempt.
var ErrMorePartsReported = errors.New("another job has already reported on more parts")

// A Comment is the single comment that one invocation of the Action maintains on a pull request.
type Comment struct {
	PullRequest int
	// Name distinguishes the comment from those of other invocations.
	Name string
	// Commit is the pull request's head, and RunID the run that reports on it.
	// Runs are numbered in the order of their pushes and keep their number when
	// run again, which orders reports even across force pushes.
	Commit string
	RunID  int64
	// PartCount, if not 0, is how many parts of the run's Attempt the report covers.
	Attempt, PartCount int
	Body               string
	// OnlyEdit updates an existing comment but never creates one.
	OnlyEdit bool
}

// A comment starts with an HTML comment that identifies the invocation, the run and the commit.
// A header of another version is overwritten, because a comment stores no data and its verdict would be stale.
const (
	markerPrefix = "<!-- fathom-bench:"
	headerFormat = "v1 run=%d commit=%s -->\n"
	// partsFormat is an optional second line.
	partsFormat = "<!-- fathom-bench parts attempt=%d count=%d -->\n"
)

func (c Comment) formatMarker() string {
	sum := sha256.Sum256([]byte(c.Name))
	return fmt.Sprintf("%s%x ", markerPrefix, sum[:8])
}

func (c Comment) buildRequest() api.IssueCommentRequest {
	header := c.formatMarker() + fmt.Sprintf(headerFormat, c.RunID, c.Commit)
	if c.PartCount > 0 {
		header += fmt.Sprintf(partsFormat, c.Attempt, c.PartCount)
	}
	return api.IssueCommentRequest{Body: header + c.Body}
}

// PutComment updates the comment with comment.Name, or creates it if there is none.
func (c *Client) PutComment(ctx context.Context, comment Comment) error {
	var postErr error
	for attempt := range maxPostAttempts + 1 {
		// After a failed POST, this also detects a comment whose response was lost.
		existing, err := c.findComment(ctx, comment)
		switch {
		case err != nil:
			return err
		case existing != nil:
			if err := c.editComment(ctx, existing, comment); !hasStatus(err, http.StatusNotFound) {
				return err
			}
		}
		if attempt == maxPostAttempts || comment.OnlyEdit {
			break
		}

		posted, resp, err := c.rest.Issues.CreateComment(markNonIdempotent(ctx), c.owner, c.repo, comment.PullRequest, comment.buildRequest())
		if err == nil {
			return c.removeDuplicateComment(ctx, posted, comment)
		}
		postErr = simplifyError(err)
		if resp != nil && resp.StatusCode >= http.StatusBadRequest && !isTransientStatus(resp.StatusCode) || !waitForRetry(ctx, c.config.Backoff<<attempt) {
			break
		}
	}
	return postErr
}

// removeDuplicateComment handles two runs that created the comment concurrently:
// it moves the report to the earlier comment and deletes posted.
func (c *Client) removeDuplicateComment(ctx context.Context, posted *api.IssueComment, comment Comment) error {
	first, err := c.findComment(ctx, comment)
	if err != nil || first == nil || first.GetID() == posted.GetID() {
		return nil //nolint:nilerr // the report is posted, whether or not a race can be ruled out
	}
	editErr := c.editComment(ctx, first, comment)
	if editErr != nil && !errors.Is(editErr, ErrSuperseded) && !errors.Is(editErr, ErrMorePartsReported) {
		return editErr
	}
	if _, err := c.rest.Issues.DeleteComment(ctx, c.owner, c.repo, posted.GetID()); err != nil {
		return simplifyError(err)
	}
	return editErr
}

func (c *Client) editComment(ctx context.Context, existing *api.IssueComment, comment Comment) error {
	var posted Comment
	// The fields of a line that is absent or of another version stay zero.
	_, _ = fmt.Sscanf(existing.GetBody(), comment.formatMarker()+headerFormat+strings.TrimSpace(partsFormat), &posted.RunID, &posted.Commit, &posted.Attempt, &posted.PartCount)
	switch {
	case posted.RunID > comment.RunID && posted.Commit != comment.Commit:
		return ErrSuperseded
	case posted.RunID == comment.RunID && posted.Attempt == comment.Attempt && comment.PartCount > 0 && posted.PartCount > comment.PartCount:
		return ErrMorePartsReported
	}
	comment.RunID = max(comment.RunID, posted.RunID)
	_, _, err := c.rest.Issues.UpdateComment(ctx, c.owner, c.repo, existing.GetID(), comment.buildRequest())
	return simplifyError(err)
}

// findComment returns the Action's first comment with the marker of comment, or nil.
// It checks the author, because anyone can copy a marker and a write token can edit any comment.
func (c *Client) findComment(ctx context.Context, comment Comment) (*api.IssueComment, error) {
	viewerLogin := ""
	for candidate, err := range c.iterateComments(ctx, comment.PullRequest) {
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(candidate.GetBody(), comment.formatMarker()) {
			continue
		}
		author := candidate.GetUser().GetLogin()
		if author != actionsBot && viewerLogin == "" {
			viewerLogin = c.getViewerLogin(ctx)
		}
		if author == actionsBot || author == viewerLogin {
			return candidate, nil
		}
	}
	return nil, nil
}

// iterateComments yields a pull request's comments, oldest first.
func (c *Client) iterateComments(ctx context.Context, pullRequest int) iter.Seq2[*api.IssueComment, error] {
	return func(yield func(*api.IssueComment, error) bool) {
		options := &api.IssueListCommentsOptions{PerPage: pageSize}
		for range maxCommentPages {
			list, resp, err := c.rest.Issues.ListComments(ctx, c.owner, c.repo, pullRequest, options)
			if err != nil {
				yield(nil, simplifyError(err))
				return
			}
			for _, comment := range list {
				if !yield(comment, nil) {
					return
				}
			}
			if options.Page = resp.NextPage; options.Page == 0 {
				return
			}
		}
		yield(nil, fmt.Errorf("the pull request has more than %d comments", maxCommentPages*pageSize))
	}
}

// getViewerLogin returns the login of the token's owner, or actionsBot if the query fails.
// It uses GraphQL, because the REST API does not identify an app.
func (c *Client) getViewerLogin(ctx context.Context) string {
	var response struct {
		Data struct{ Viewer struct{ Login string } }
	}
	req, err := c.rest.NewRequest(ctx, http.MethodPost, c.config.GraphQLURL, map[string]string{"query": "query { viewer { login } }"})
	if err == nil {
		_, err = c.rest.Do(req, &response)
	}
	if err != nil || response.Data.Viewer.Login == "" {
		return actionsBot
	}
	return response.Data.Viewer.Login
}
