package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	api "github.com/google/go-github/v93/github"
)

// GetDefaultBranch returns the repository's default branch.
func (c *Client) GetDefaultBranch(ctx context.Context) (string, error) {
	repository, _, err := c.rest.Repositories.Get(ctx, c.owner, c.repo)
	return repository.GetDefaultBranch(), simplifyError(err)
}

// ListFirstParents returns commit and its first-parent ancestors, nearest first. It searches the 100 latest ancestors.
func (c *Client) ListFirstParents(ctx context.Context, commit string) ([]string, error) {
	list, _, err := c.rest.Repositories.ListCommits(ctx, c.owner, c.repo, &api.CommitsListOptions{
		SHA: commit, PerPage: pageSize,
	})
	if err != nil {
		return nil, simplifyError(err)
	}
	parents := map[string]string{}
	for _, listed := range list {
		if len(listed.Parents) > 0 {
			parents[listed.GetSHA()] = listed.Parents[0].GetSHA()
		}
	}
	var commits []string
	for ; commit != "" && len(commits) <= pageSize; commit = parents[commit] {
		commits = append(commits, commit)
	}
	return commits, nil
}

// A PullRequest asks to merge the commit Head into the branch Target.
type PullRequest struct {
	Number       int
	Head, Target string
	// IsFork reports whether Head comes from another repository, which may have been deleted.
	IsFork bool
}

func convertPullRequest(pr *api.PullRequest) PullRequest {
	from := pr.GetHead().GetRepo().GetFullName()
	return PullRequest{
		Number: pr.GetNumber(), Head: pr.GetHead().GetSHA(), Target: pr.GetBase().GetRef(),
		IsFork: from == "" || from != pr.GetBase().GetRepo().GetFullName(),
	}
}

// GetPullRequest returns the current state of the pull request with the given number.
func (c *Client) GetPullRequest(ctx context.Context, number int) (PullRequest, error) {
	pr, _, err := c.rest.PullRequests.Get(ctx, c.owner, c.repo, number)
	return convertPullRequest(pr), simplifyError(err)
}

// ListPullRequestsByHead returns the open pull requests from owner:branch whose head is commit.
func (c *Client) ListPullRequestsByHead(ctx context.Context, owner, branch, commit string) ([]PullRequest, error) {
	list, _, err := c.rest.PullRequests.List(ctx, c.owner, c.repo, &api.PullRequestListOptions{
		State: "open", Head: owner + ":" + branch, PerPage: pageSize,
	})
	var found []PullRequest
	for _, pr := range list {
		if pr.GetHead().GetSHA() == commit {
			found = append(found, convertPullRequest(pr))
		}
	}
	return found, simplifyError(err)
}

// A PullRequestComment is a user's comment on a pull request.
type PullRequestComment struct {
	Author, Body string
	// HasRepositoryAssociation reports whether GitHub shows Author as an owner, member
	// or collaborator. It neither implies nor excludes write access.
	HasRepositoryAssociation bool
}

// ListComments returns the comments on pullRequest, oldest first. It omits the Action's
// reports, which quote measured code and may be posted with a user's token.
func (c *Client) ListComments(ctx context.Context, pullRequest int) (comments []PullRequestComment, err error) {
	for comment, err := range c.iterateComments(ctx, pullRequest) {
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(comment.GetBody(), markerPrefix) {
			isAssociated := slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, comment.GetAuthorAssociation())
			comments = append(comments, PullRequestComment{comment.GetUser().GetLogin(), comment.GetBody(), isAssociated})
		}
	}
	return comments, nil
}

// CanWrite reports whether a user may push to the repository.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, c.owner, c.repo, url.PathEscape(login))
	if err = simplifyError(err); hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return slices.Contains([]string{"write", "admin"}, level.GetPermission()), err
}
