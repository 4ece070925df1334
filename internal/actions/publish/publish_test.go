package publish

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func newRegression() *bench.Comparison {
	return bench.AppendRows(&bench.Comparison{Rows: []bench.Row{{Suite: "s", Name: "Parse", Verdict: verdict.Regressed}}})
}

func newTarget(t *testing.T, server *githubtest.Server) Target {
	client, err := github.New(github.Config{
		APIURL: server.APIURL, Repository: githubtest.Repository, Token: server.IssueToken(githubtest.Grant{Login: githubtest.Bot}),
	})
	if err != nil {
		t.Fatal(err)
	}
	return Target{
		Step: workflow.NewStep(nil, t.Output()), Client: client, Invocation: workflow.Invocation{Name: "bench", FailOn: config.FailOnRegression},
		Change: workflow.Change{Head: strings.Repeat("a", 40), PullRequest: 7},
	}
}

func TestCheckIsPostedAfterCommentFails(t *testing.T) {
	server := githubtest.New(t)
	server.InjectFaults(func(r *http.Request) *githubtest.Fault {
		if strings.HasSuffix(r.URL.Path, "/comments") {
			return &githubtest.Fault{Status: http.StatusForbidden}
		}
		return nil
	})
	message, isExpected := DescribeErrors(newTarget(t, server).PostComparison(t.Context(), newRegression()), false)
	if message != "No comment: give the job `pull-requests: write` under `permissions`." || isExpected {
		t.Errorf("message %q, isExpected %v", message, isExpected)
	}
	if checks := server.Checks(); len(checks) != 1 || checks[0].Conclusion != "failure" {
		t.Errorf("checks: %+v", checks)
	}
}

func TestReportWithFewerPartsPostsNoCheck(t *testing.T) {
	server := githubtest.New(t)
	target := newTarget(t, server)
	for _, target.PartCount = range []int{2, 1} {
		if errs := target.PostComparison(t.Context(), newRegression()); errs != nil || len(server.Checks()) != 1 {
			t.Errorf("%d parts: errors %v, %d checks", target.PartCount, errs, len(server.Checks()))
		}
	}
}

func TestOutputsAreSetAfterSummaryFails(t *testing.T) {
	repo := githubtest.New(t).NewRepo(githubtest.Repository)
	repo.Commit("main", "a", "1")
	job := repo.NewPushJob("main")
	job.Vars["GITHUB_STEP_SUMMARY"] = filepath.Join(job.Root, "missing", "summary")
	var log strings.Builder
	WriteToRunner(t.Context(), workflow.NewStep(job.Env(), &log), workflow.Invocation{Name: "bench"}, Report{Comparison: newRegression()})
	if outputs := job.ReadOutputs(); outputs["verdict"] != "fail" || outputs["regressed"] != "1" || outputs["json-file"] == "" {
		t.Errorf("outputs: %v", outputs)
	}
	if warnings := githubtest.ParseCommands(t, log.String())["warning"]; len(warnings) != 1 {
		t.Errorf("warnings: %q", warnings)
	}
}
