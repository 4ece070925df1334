package actions

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

// assertBase also checks that the objects of the base commit were fetched.
func (p project) assertBase(job *githubtest.Job, expected string) {
	p.t.Helper()
	s := newUnchangedPipeline()
	p.runStep(job, s, 0)
	if s.base.Commit != expected {
		p.t.Fatalf("base is %s, expected %s\n%s", s.base.Commit, expected, p.RunGit("log", "--graph", "--oneline", "--decorate", "--all"))
	}
	job.RunGit("ls-tree", "-r", expected)
	if status := job.RunGit("status", "--porcelain"); status != "" {
		p.t.Errorf("the working tree changed:\n%s", status)
	}
}

func TestBaseIsTheTestMergesFirstParent(t *testing.T) {
	p := newProject(t)
	tip := p.Commit("main", "a", "2")
	bare, persisted := p.newPullRequestJob(), p.newPullRequestJob()
	persisted.PersistCredentials()
	p.Commit("main", "a", "3")
	p.assertBase(bare, tip)
	p.assertBase(persisted, tip)
	if config := bare.RunGit("config", "--list", "--local"); strings.Contains(config, "extraheader") {
		t.Errorf("credentials were left behind:\n%s", config)
	}
}

func TestHeadCheckoutIsComparedWithMergeBase(t *testing.T) {
	p := newProject(t)
	merged := p.Commit("main", "a", "2")
	p.RunGit("checkout", "--quiet", "change")
	p.RunGit("merge", "--quiet", "--no-edit", "main")
	head := p.Commit("change", "b", "2")
	p.Commit("main", "a", "3")

	job := p.newPullRequestJob()
	job.Checkout(head)
	p.assertBase(job, merged)

	// The test merge is gone, so the tip of the target branch is used.
	job.Checkout(head)
	job.Vars["GITHUB_SHA"] = strings.Repeat("1", 40)
	p.assertBase(job, merged)
}

func TestShallowCloneFindsNearestMergeBase(t *testing.T) {
	p := newProject(t)
	p.RunGit("branch", "old", p.first)
	p.Commit("old", "c", "1")
	parted := p.Commit("main", "a", "2")
	head := p.Commit("late", "b", "2")
	// The merge base is deep in the history of main, while the branch old makes the first commit shallow.
	p.RunGit("checkout", "--quiet", "main")
	for range 35 {
		p.RunGit("commit", "--quiet", "--allow-empty", "--message", "More")
	}
	p.RunGit("merge", "--quiet", "--no-edit", "old")

	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "late"})
	job.Checkout(head)
	p.assertBase(job, parted)
}

func TestMergeGroupGetsACheckAndNoComment(t *testing.T) {
	p := newProject(t)
	tip := p.pushCommit()
	job := p.NewMergeGroupJob(githubtest.PullRequest{Number: 7, Branch: "change"})
	p.DrainRequests()
	p.assertBase(job, tip)
	requests := strings.Join(p.DrainRequests(), "\n")
	if p.getLastCheck().HeadSHA != job.Vars["GITHUB_SHA"] || strings.Contains(requests, "comments") || !strings.Contains(requests, "/zip") {
		t.Errorf("check on %s after:\n%s", p.getLastCheck().HeadSHA, requests)
	}
}

func TestReproducingCommandsRebuildTheMeasuredTree(t *testing.T) {
	p := newProject(t)
	p.Commit("main", "a", "2")
	job := p.newPullRequestJob()
	p.runStep(job, newUnchangedPipeline(), 0)
	_, block, _ := strings.Cut(p.getOnlyComment(), "```sh\n")
	commands, _, _ := strings.Cut(block, "```")

	shell := exec.Command("sh", "-ec", "git clone --quiet --single-branch --branch main \"file://$0\" .\n"+commands+"git rev-parse HEAD^{tree}", p.Dir)
	shell.Dir = t.TempDir()
	shell.Env = append(job.Env(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A", "EMAIL=a@example.com")
	out, err := shell.CombinedOutput()
	if expected := job.RunGit("rev-parse", "HEAD^{tree}"); err != nil || !strings.HasSuffix(string(out), expected+"\n") {
		t.Errorf("%v: expected the tree %s from\n%s\n%s", err, expected, commands, out)
	}
}

func TestCheckRegressionInputSelectsTagAsBase(t *testing.T) {
	p := newProject(t)
	p.RunGit("tag", "--annotate", "--message", "First", "v1.0.0", p.first)
	tip := p.Commit("main", "a", "2")
	against := func(job *githubtest.Job, name string) *githubtest.Job {
		job.SetInput("check-regression", name)
		return job
	}
	p.assertBase(against(p.NewPushJob("main"), "v1.0.0"), p.first)
	if check := p.getLastCheck(); check.HeadSHA != tip || check.Name != "fathom: Benchmarks / bench (against v1.0.0)" || p.listHistoryCommits() != nil {
		t.Errorf("check %s on %s, history %q", check.Name, check.HeadSHA, p.listHistoryCommits())
	}
	p.assertBase(against(p.newPullRequestJob(), "v1.0.0"), p.first)
	assertContains(t, p.getOnlyComment(), "The base is v1.0.0", fmt.Sprintf("git switch --detach %.12s && git merge", tip))

	usual := against(p.newPullRequestJob(), "main")
	p.Commit("main", "a", "3")
	p.assertBase(usual, tip)
	assertSingleMessage(t, p.runStep(against(p.NewPushJob("main"), "v9"), newUnchangedPipeline(), 2).commands["error"], `no tag or branch "v9"`)
}

func TestBasesSubmoduleIsFetched(t *testing.T) {
	p := newProject(t)
	lib := p.NewRepo("octo/lib")
	pin := func(branch, commit string) {
		p.Commit(branch, ".gitmodules", "[submodule \"third/lib\"]\npath = third/lib\nurl = ../lib\n")
		p.RunGit("update-index", "--add", "--cacheinfo", "160000,"+commit+",third/lib")
		p.RunGit("commit", "--quiet", "--message", "Pin")
		p.RunGit("reset", "--quiet", "--hard")
	}
	old, current := lib.Commit("main", "v", "old"), lib.Commit("main", "v", "current")
	pin("main", old)
	pin("upgrade", current)

	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "upgrade"})
	job.RunGit("clone", "--quiet", "--depth=1", "file://"+filepath.ToSlash(lib.Dir), "third/lib")
	job.RunGit("-C", "third/lib", "remote", "set-url", "origin", p.URL+"/octo/lib")
	assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 2).commands["error"], "submodule third/lib", "modules-token")

	job.SetInput("modules-token", p.IssueToken(githubtest.Grant{Repositories: []string{"octo/lib"}}))
	p.runStep(job, newUnchangedPipeline(), 0)
	assertContains(t, job.RunGit("-C", "third/lib", "show", old+":v"), "old")
}

func TestManualRunComparesSameRepositoryPullRequest(t *testing.T) {
	p := newProject(t)
	p.Commit("main", "a", "2")
	p.newPullRequestJob()
	p.NewPullRequestJob(githubtest.PullRequest{Number: 8, Branch: "change", Fork: true})
	head := p.RunGit("rev-parse", "change")
	dispatch := func(number string) *githubtest.Job {
		job := p.NewEventJob("workflow_dispatch", "main")
		job.SetInput("pull-request", number)
		return job
	}
	for number, expected := range map[string]string{"8": "comes from a fork", "9": "404", "seven": "is not the number", "7": `"ref: refs/pull/7/head"`} {
		s := newUnchangedPipeline()
		if assertSingleMessage(t, p.runStep(dispatch(number), s, 2).commands["error"], expected); s.run.Dir != "" {
			t.Errorf("%s: something ran", number)
		}
	}
	job := dispatch("#7")
	job.Checkout(head)
	p.assertBase(job, p.first)
	assertContains(t, p.getOnlyComment(), "No regression")
	if p.getLastCheck().HeadSHA != head || p.listHistoryCommits() != nil || len(p.Comments(8)) > 0 {
		t.Errorf("check on %s, history %q", p.getLastCheck().HeadSHA, p.listHistoryCommits())
	}
}

func TestAnnotationsFetchHeadsFilesInOneBatch(t *testing.T) {
	p := newProject(t)
	const fileCount = 5
	commitFiles := func(branch, prefix, lastLine string) {
		var files []string
		for i := range fileCount {
			files = append(files, fmt.Sprint(i, ".go"), prefix+strings.Repeat(fmt.Sprintln(i), 10)+lastLine)
		}
		p.Commit(branch, files...)
	}
	commitFiles("main", "", "fast\n")
	commitFiles("slow", "", "slow\n")
	commitFiles("main", "new\n", "fast\n")
	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "slow"})
	job.CheckoutWithOptions(job.Vars["GITHUB_SHA"], githubtest.CheckoutOptions{Filter: "tree:0"})
	s := newRegressedPipeline()
	s.edit = func(c *bench.Comparison) {
		p.DrainGitRequests() // those for base
		c.Rows[0].Cause = &bench.Cause{}
		for i := range fileCount {
			c.Rows[0].Cause.Lines = append(c.Rows[0].Cause.Lines, bench.Line{File: fmt.Sprint(i, ".go"), Line: 12, Message: "Slower"})
		}
	}
	p.runStep(job, s, 1)
	if annotations := p.getLastCheck().Output.Annotations; len(annotations) != fileCount || annotations[0].StartLine != 11 {
		t.Errorf("annotations: %+v", annotations)
	}
	if requests := p.DrainGitRequests(); len(requests) != 3 {
		t.Errorf("expected one fetch each for head's commit, trees and blobs, got %q", requests)
	}
}
