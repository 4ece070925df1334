package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/checkout"
)

// FetchBase fetches and returns the parent of change and the commit to compare with. They differ
// only if change.BaseOverride is set. testMerge is GitHub's test merge of change into targetBranch.
func (w *Workspace) FetchBase(ctx context.Context, change workflow.Change, testMerge, targetBranch string) (parent, base string, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	parent, err = w.fetchParent(ctx, change, testMerge, targetBranch)
	if base = parent; err == nil && change.BaseOverride != "" {
		base, err = w.fetchRevision(ctx, change.BaseOverride)
	}
	if err != nil {
		return "", "", err
	}
	// Fetch all objects before measured code runs: the pipeline has no credentials for the checkout.
	err = w.Repo.Prefetch(ctx, base)
	if _, ok := errors.AsType[*checkout.SubmoduleError](err); ok {
		err = fmt.Errorf("a private submodule needs `modules-token`, and the base needs %w", err)
	}
	return parent, base, err
}

// fetchParent returns the commit that differs from HEAD by change and nothing else.
// It returns "" for a commit that is only compared with change.BaseOverride.
//
// The event's base.sha is not used: it can lag behind targetBranch, and changes
// that were merged since would then be attributed to the pull request.
func (w *Workspace) fetchParent(ctx context.Context, change workflow.Change, testMerge, targetBranch string) (string, error) {
	checkedOut, err := w.Repo.ResolveCommit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	switch {
	case checkedOut == change.Head && change.Base != "":
		return change.Base, w.fetchCommit(ctx, change.Base)
	case checkedOut == change.Head && change.PullRequest == 0:
		return "", nil
	case checkedOut == change.Head:
		return w.fetchMergeBase(ctx, change.Head, testMerge, targetBranch)
	}
	if base, ok := w.findMergeTarget(ctx, checkedOut, change.Head); ok {
		return base, w.fetchCommit(ctx, base)
	}
	hint := "remove `ref` from actions/checkout, and commit nothing before this step"
	if checkedOut == testMerge && change.PullRequest != 0 {
		hint = fmt.Sprintf("give actions/checkout `ref: refs/pull/%d/head`", change.PullRequest)
	}
	return "", fmt.Errorf("the workspace holds commit %.12s, which is neither %.12s, the commit to check, nor its test merge; %s", checkedOut, change.Head, hint)
}

// findMergeTarget returns the first parent of merge, if its second parent is head.
func (w *Workspace) findMergeTarget(ctx context.Context, merge, head string) (string, bool) {
	parents, err := w.Repo.ListParents(ctx, merge)
	if err != nil || len(parents) != 2 || parents[1] != head {
		return "", false
	}
	return parents[0], true
}

func (w *Workspace) fetchMergeBase(ctx context.Context, head, testMerge, targetBranch string) (string, error) {
	// testMerge records the tip of targetBranch at the time of the event, even in a re-run after merging.
	tip, ok := "", false
	if w.fetchCommit(ctx, testMerge) == nil {
		tip, ok = w.findMergeTarget(ctx, testMerge, head)
	}
	if !ok {
		var err error
		if tip, err = w.Repo.ResolveRemoteCommit(ctx, "refs/heads/"+targetBranch); err != nil || tip == "" {
			return "", cmp.Or(err, fmt.Errorf("origin has no branch %q", targetBranch))
		}
	}
	base, err := w.Repo.FetchMergeBase(ctx, head, tip)
	if err == nil && base == head {
		return "", fmt.Errorf("commit %.12s is already part of %s, so there is no change to measure", head, targetBranch)
	}
	return base, err
}

// fetchRevision fetches and returns the commit of revision, which is a tag, a branch or a full hash.
func (w *Workspace) fetchRevision(ctx context.Context, revision string) (commit string, err error) {
	if commit = revision; !workflow.IsCommitHash(revision) {
		commit, err = w.Repo.ResolveRemoteCommit(ctx, "refs/tags/"+revision, "refs/heads/"+revision)
	}
	if err != nil || commit == "" {
		return "", cmp.Or(err, fmt.Errorf("input check-regression: the repository has no tag or branch %q", revision))
	}
	return commit, w.fetchCommit(ctx, commit)
}

func (w *Workspace) fetchCommit(ctx context.Context, commit string) error {
	if err := w.Repo.FetchCommit(ctx, commit); err != nil {
		return fmt.Errorf("the job needs the permission `contents: read`, and %w", err)
	}
	return nil
}
