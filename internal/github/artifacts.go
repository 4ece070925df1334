package github

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"
)

const (
	// maxNamedPages bounds the search among artifacts of one name, and maxPages that among all.
	maxNamedPages = 4
	maxPages      = 30
)

// A Source selects trusted artifacts: those from runs of one workflow on one branch
// of the repository itself.
type Source struct {
	// Name is the artifacts' name. Empty accepts any.
	Name   string
	Branch string
	// Workflow is the path of the workflow's file. Empty accepts any.
	Workflow string
}

// An Artifact is an unexpired entry of a listing.
type Artifact struct {
	Name string
	// Commit is the head commit of the run that uploaded the artifact.
	Commit  string
	Created time.Time

	entry *api.Artifact
	// source is the Source that Download must verify. It is nil for an artifact listed by run.
	source *Source
}

// ListArtifacts lists the recent artifacts of source, newest first. It stops
// paging once it has found an artifact for any of commits.
func (c *Client) ListArtifacts(ctx context.Context, source Source, commits ...string) ([]Artifact, error) {
	if source.Name == "" {
		return c.searchArtifacts(ctx, source, nil, maxPages, commits)
	}
	found, err := c.searchArtifacts(ctx, source, &source.Name, maxNamedPages, commits)
	if err != nil {
		return nil, err
	}
	retried, err := c.searchArtifacts(ctx, source, new(source.Name+retrySuffix), 1, commits)
	if err != nil {
		return nil, err
	}
	found = append(found, retried...)
	slices.SortFunc(found, compareNewestFirst)
	// An upload whose response was lost exists under both names.
	return slices.CompactFunc(found, func(a, b Artifact) bool {
		return a.entry.GetName() != b.entry.GetName() && a.entry.GetDigest() != "" && a.entry.GetDigest() == b.entry.GetDigest()
	}), nil
}

func (c *Client) searchArtifacts(ctx context.Context, source Source, name *string, pageLimit int, commits []string) ([]Artifact, error) {
	var found []Artifact
	page, step := 1, 1
	for range pageLimit {
		response, resp, err := c.rest.Actions.ListArtifacts(ctx, c.owner, c.repo, &api.ListArtifactsOptions{Name: name, Page: page, PerPage: pageSize})
		if err != nil {
			return nil, simplifyError(err)
		}
		list := convertArtifacts(response)
		for _, a := range list {
			if a.source = &source; source.matchesListing(a) {
				found = append(found, a)
			}
		}
		// The order is not documented, so detect it from the first page.
		if page == 1 && resp.LastPage > 1 && len(list) > 0 && compareNewestFirst(list[0], list[len(list)-1]) > 0 {
			page, step = resp.LastPage+1, -1
		} else if slices.ContainsFunc(found, func(a Artifact) bool { return slices.Contains(commits, a.Commit) }) {
			break
		}
		if page += step; page == 1 || step > 0 && resp.NextPage == 0 {
			break
		}
	}
	slices.SortFunc(found, compareNewestFirst)
	return found, nil
}

func (s Source) matchesListing(a Artifact) bool {
	// A fork's pull request can use the same branch name and artifact name.
	run := a.entry.GetWorkflowRun()
	isSameRepository := run.GetRepositoryID() != 0 && run.GetRepositoryID() == run.GetHeadRepositoryID()
	return isSameRepository && run.GetHeadBranch() == s.Branch && (s.Name == "" || a.Name == s.Name) && !a.entry.GetExpired()
}

// ListRunArtifacts lists the artifacts of run whose names begin with prefix, sorted by name.
// Re-running failed jobs leaves several with one name; only the newest is returned.
func (c *Client) ListRunArtifacts(ctx context.Context, run int64, prefix string) ([]Artifact, error) {
	var found []Artifact
	for page := 1; page <= maxPages; page++ {
		response, resp, err := c.rest.Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.repo, run, &api.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, simplifyError(err)
		}
		for _, a := range convertArtifacts(response) {
			if strings.HasPrefix(a.Name, prefix) && !a.entry.GetExpired() {
				found = append(found, a)
			}
		}
		if resp.NextPage == 0 {
			break
		}
	}
	slices.SortFunc(found, func(a, b Artifact) int { return cmp.Or(cmp.Compare(a.Name, b.Name), compareNewestFirst(a, b)) })
	return slices.CompactFunc(found, func(a, b Artifact) bool { return a.Name == b.Name }), nil
}

func compareNewestFirst(a, b Artifact) int {
	return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.entry.GetID(), a.entry.GetID()))
}

func convertArtifacts(list *api.ArtifactList) (artifacts []Artifact) {
	for _, a := range list.GetArtifacts() {
		name, _, _ := strings.Cut(a.GetName(), suffixSeparator)
		artifacts = append(artifacts, Artifact{Name: name, Commit: a.GetWorkflowRun().GetHeadSHA(), Created: a.GetCreatedAt().Time, entry: a})
	}
	return artifacts
}
