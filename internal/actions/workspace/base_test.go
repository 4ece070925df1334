package workspace

import (
	"io"
	"testing"

	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func TestFetchBaseReturnsParentOfTestMergeUnlessOverridden(t *testing.T) {
	repo := githubtest.New(t).NewRepo(githubtest.Repository)
	tagged := repo.Commit("main", "a", "1")
	repo.RunGit("tag", "v1")
	head := repo.Commit("change", "b", "1")
	tip := repo.Commit("main", "c", "1")
	job := repo.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change"})
	w, err := Open(t.Context(), workflow.NewStep(job.Env(), io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	for override, expectedBase := range map[string]string{"": tip, "v1": tagged} {
		change := workflow.Change{Head: head, PullRequest: 7, BaseOverride: override}
		if parent, base, err := w.FetchBase(t.Context(), change, job.Vars["GITHUB_SHA"], "main"); err != nil || parent != tip || base != expectedBase {
			t.Errorf("override %q: parent %s, base %s, error %v", override, parent, base, err)
		}
	}
}
