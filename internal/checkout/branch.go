package checkout

import (
	"context"
	"strings"
	"time"
)

// FindDefaultBranch returns the branch that pull requests are merged into: origin's
// if that can be had, and otherwise the likeliest local one.
func (r *Repo) FindDefaultBranch(ctx context.Context) string {
	if ref, err := r.runGit(ctx, nil, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"); err == nil {
		return strings.TrimPrefix(ref, "refs/remotes/origin/")
	}
	// Only a clone records it; a repository that was made here and pushed does not.
	timeoutCtx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	refs, _ := r.runGit(timeoutCtx, nil, "ls-remote", "--symref", "origin", "HEAD")
	if ref, ok := strings.CutPrefix(refs, "ref: refs/heads/"); ok {
		return strings.Fields(ref)[0]
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if _, err := r.ResolveCommit(ctx, "refs/heads/"+name); err == nil {
			return name
		}
	}
	if name, _ := r.runGit(ctx, nil, "branch", "--show-current"); name != "" {
		return name
	}
	return "main"
}
