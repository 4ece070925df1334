package checkout

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// tryCredentials calls request with each set of credentials until one succeeds.
// If none does, it returns the first error.
func (r *Repo) tryCredentials(request func(env []string) error) (firstErr error) {
	for _, env := range append(slices.Clone(r.credentials), nil) {
		err := request(env)
		if err == nil {
			return nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// runRemoteGit is [Repo.runGitWithInput] for a command that makes requests to a remote.
func (r *Repo) runRemoteGit(ctx context.Context, stdin string, args ...string) (output string, err error) {
	err = r.tryCredentials(func(env []string) (err error) {
		output, err = r.runGitWithInput(ctx, env, stdin, args...)
		return err
	})
	return output, err
}

// buildFetchArgs returns a git fetch command that only adds objects.
func buildFetchArgs(args ...string) []string {
	return append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"}, args...)
}

// fetchCommits fetches commits from remote, a name or a URL. A shallow clone gets
// depth commits of history, and a full one stays full.
func (r *Repo) fetchCommits(ctx context.Context, remote string, depth int, commits ...string) error {
	isShallow, err := r.runGit(ctx, nil, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return err
	}
	args := buildFetchArgs()
	if _, err := r.ResolveCommit(ctx, "HEAD"); isShallow == "true" || err != nil {
		args = append(args, "--depth="+strconv.Itoa(depth))
	}
	_, err = r.runRemoteGit(ctx, "", slices.Concat(args, []string{"--end-of-options", remote}, commits)...)
	return err
}

// ResolveRemoteCommit asks origin for the commit of the first of refs that it has, such
// as refs/tags/v1. It is empty if there is none.
func (r *Repo) ResolveRemoteCommit(ctx context.Context, refs ...string) (string, error) {
	var patterns []string
	for _, ref := range refs {
		patterns = append(patterns, ref+"^{}", ref) // an annotated tag is listed with its commit
	}
	list, err := r.runRemoteGit(ctx, "", append([]string{"ls-remote", "origin"}, patterns...)...)
	for _, ref := range patterns {
		for line := range strings.SplitSeq(list, "\n") {
			if commit, ok := strings.CutSuffix(line, "\t"+ref); ok {
				return commit, nil
			}
		}
	}
	return "", err
}

// FetchCommit fetches commit from origin, with one retry, unless the repository has it.
func (r *Repo) FetchCommit(ctx context.Context, commit string) error {
	return r.fetchCommitFrom(ctx, commit, "origin", "origin")
}

// fetchCommitFrom tries remotes in order, unless the repository has commit.
func (r *Repo) fetchCommitFrom(ctx context.Context, commit string, remotes ...string) (err error) {
	if _, err := r.ResolveCommit(ctx, commit); err == nil {
		return nil
	}
	for _, remote := range remotes {
		if err = r.fetchCommits(ctx, remote, 1, commit); err == nil {
			return nil
		}
	}
	return fmt.Errorf("could not fetch commit %.12s: %w", commit, err)
}

// FetchMergeBase is [Repo.FindMergeBase] for a clone that may be shallow. It fetches
// until the missing history cannot contain a later common ancestor.
func (r *Repo) FetchMergeBase(ctx context.Context, a, b string) (string, error) {
	for _, depth := range []int{32, 512, math.MaxInt32} {
		if base, err := r.FindMergeBase(ctx, a, b); err == nil {
			// At the boundary of a shallow clone, a commit appears to have no parents.
			if boundary, err := r.runGit(ctx, nil, "rev-list", "--max-parents=0", "--end-of-options", a, b, "^"+base, "--"); err == nil && boundary == "" {
				return base, nil
			}
		}
		if err := r.fetchCommits(ctx, "origin", depth, a, b); err != nil {
			return "", err
		}
	}
	return r.FindMergeBase(ctx, a, b)
}
