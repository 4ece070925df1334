package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// ErrUnusable matches the permanent failures of a download: the artifact is
// deleted, corrupt or from an untrusted run.
var ErrUnusable = errors.New("the artifact is unusable")

func newUnusableError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnusable, fmt.Sprintf(format, args...))
}

// Download returns the files of a with the given names. If a was listed for a [Source], it first verifies the run of a.
func (c *Client) Download(ctx context.Context, a Artifact, names ...string) (Files, error) {
	files, err := c.downloadFiles(ctx, a, names)
	if hasStatus(err, http.StatusNotFound) || hasStatus(err, http.StatusGone) {
		return nil, newUnusableError("it has expired or been deleted")
	}
	return files, err
}

func (c *Client) downloadFiles(ctx context.Context, a Artifact, names []string) (Files, error) {
	if a.entry.GetSizeInBytes() > maxResponseBytes {
		return nil, newUnusableError("it is larger than %d MiB", maxResponseBytes>>20)
	}
	if err := c.verifySourceRun(ctx, a); err != nil {
		return nil, err
	}
	location, _, err := c.rest.Actions.DownloadArtifact(ctx, c.owner, c.repo, a.entry.GetID(), 1)
	if err != nil {
		return nil, simplifyError(err)
	}
	archive, err := c.sendRequest(ctx, http.MethodGet, location.String(), nil, http.Header{})
	if err != nil {
		return nil, err
	}
	if a.entry.GetDigest() != "" && a.entry.GetDigest() != computeDigest(archive) {
		return nil, newUnusableError("it does not match its digest")
	}
	files, err := extractFiles(archive, names)
	if err != nil {
		return nil, newUnusableError("%v", err)
	}
	return files, nil
}

// GetRunCreationTime returns when a run's first attempt was queued.
func (c *Client) GetRunCreationTime(ctx context.Context, id int64) (time.Time, error) {
	run, _, err := c.rest.Actions.GetWorkflowRunByID(ctx, c.owner, c.repo, id)
	return run.GetCreatedAt().Time, simplifyError(err)
}

// verifySourceRun rejects the runs that may have executed code from outside the branch.
func (c *Client) verifySourceRun(ctx context.Context, a Artifact) error {
	if a.source == nil {
		return nil
	}
	run, _, err := c.rest.Actions.GetWorkflowRunByID(ctx, c.owner, c.repo, a.entry.GetWorkflowRun().GetID())
	if err != nil {
		return simplifyError(err)
	}
	if !slices.Contains([]string{"push", "schedule", "workflow_dispatch"}, run.GetEvent()) {
		return newUnusableError("it comes from a %s run", run.GetEvent())
	}
	if workflow, _, _ := strings.Cut(run.GetPath(), "@"); a.source.Workflow != "" && workflow != a.source.Workflow {
		return newUnusableError("it comes from another workflow, %s", workflow)
	}
	return nil
}
