package actions

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func TestMaintainerAcceptsARegression(t *testing.T) {
	p := newProject(t)
	p.AddCollaborator("ann", "maintain")
	p.AddCollaborator("tim", "triage")
	job, s := p.newPullRequestJob(), &fakePipeline{verdict: verdict.Regressed, rowCount: 2}
	report := func() string { return p.Comments(7)[0].Body }
	p.runStep(job, s, 1)
	assertContains(t, report(), "`/fathom accept NAME: reason`")

	p.AddComment(7, "tim", "/fathom accept *: fine by me")
	p.AddComment(7, "ann", "/fathom accept Spin/0: it validates now\r\n/fathom accept Spin/1\r\n/fathom accept Spun: typo")
	p.RerunFailedJobs(job.Run)
	p.runStep(job, s, 1)
	assertContains(t, report(), "accepted by ann: it validates now", "has no write access", "gave no reason", "matches no regressed or removed benchmark")
	if got := job.ReadOutputs()["regressed"]; got != "1" {
		t.Errorf("%s rows regressed, expected 1", got)
	}

	p.AddComment(7, "ann", "/fathom accept Spin/1: likewise")
	for _, job := range []*githubtest.Job{p.newPullRequestJob(), p.NewMergeGroupJob(githubtest.PullRequest{Number: 7, Branch: "change"})} {
		p.runStep(job, s, 0)
		if check := p.getLastCheck(); check.Conclusion != "success" || !strings.Contains(check.Output.Summary, "accepted by ann: likewise") {
			t.Errorf("%s: %+v", job.Run.Event, check)
		}
	}
	p.runStep(p.NewMergeGroupJob(githubtest.PullRequest{Number: 8, Branch: "change"}), s, 1)
	p.runStep(p.newPullRequestJob(), &fakePipeline{verdict: verdict.Failed}, 2)
}

func TestRerunDoesNotReplacePermissionLookup(t *testing.T) {
	p := newProject(t)
	for i := range 100 { // the limit on commands
		p.AddComment(7, fmt.Sprint("stranger", i), "/fathom accept *: please")
	}
	p.AddComment(7, "ann", "/fathom accept Spin: intended") // GitHub does not show her as a member
	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: true})
	job.Vars["GITHUB_RUN_ATTEMPT"], job.Vars["GITHUB_TRIGGERING_ACTOR"] = "2", "ann"
	rerun := func(expectedCode int, expectedText string) {
		t.Helper()
		p.RerunFailedJobs(job.Run)
		p.runStep(job, newRegressedPipeline(), expectedCode)
		assertContains(t, job.ReadSummary(), expectedText)
	}
	rerun(1, "ann asked to accept Spin, but has no write access")
	p.AddCollaborator("ann", "write")
	rerun(0, "accepted by ann: intended")
	p.InjectFaults(func(r *http.Request) *githubtest.Fault {
		if strings.HasSuffix(r.URL.Path, "/permission") {
			return &githubtest.Fault{Status: 403, Body: `{"message":"Must have push access to view collaborator permission."}`}
		}
		return nil
	})
	rerun(1, "may not look up their permission")
}

func TestAcceptanceKeepsReasonAndCanBeWithdrawn(t *testing.T) {
	p := newProject(t)
	p.AddCollaborator("ann", "write")
	p.AddComment(7, "ann", "/fathom accept Spin: intended")
	job := p.newPullRequestJob()
	job.SetInput("fail-on", "inconclusive")
	for i, rowVerdict := range []verdict.Verdict{verdict.Regressed, verdict.Removed} {
		s := &fakePipeline{verdict: rowVerdict, rowCount: 2, edit: func(c *bench.Comparison) { c.Rows[0].Reason = "own reason of " + string(rowVerdict) }}
		p.runStep(configureMatrixJob(job, i), s, 0)
	}
	assertContains(t, p.Comments(7)[1].Body, "accepted by ann: intended", "own reason of regressed", "own reason of removed")

	p.DeleteComments("ann")
	last := p.runCollectJob(job, 1)
	assertContains(t, p.getOnlyComment(), "own reason of regressed")
	if outputs := last.ReadOutputs(); outputs["regressed"] != "1" || !strings.Contains(p.getOnlyComment(), "missing on head") || strings.Contains(p.getOnlyComment(), "accepted by") {
		t.Errorf("outputs %v, comment:\n%s", outputs, p.getOnlyComment())
	}
}

func TestMaintainerAcceptsARemoval(t *testing.T) {
	p := newProject(t)
	p.AddCollaborator("ann", "write")
	s := &fakePipeline{verdict: verdict.Unchanged, rowCount: 2, edit: func(c *bench.Comparison) {
		c.Rows[1] = bench.Row{Suite: "widget", Name: "Old", Verdict: verdict.Removed}
	}}
	assertOutcome := func(failOn string, expectedCode int, expected ...string) {
		t.Helper()
		job := p.newPullRequestJob()
		job.SetInput("comment", "changes")
		job.SetInput("fail-on", failOn)
		p.runStep(job, s, expectedCode)
		if diff := cmp.Diff(expected, []string{job.ReadOutputs()["verdict"], p.getLastCheck().Conclusion}); diff != "" {
			t.Errorf("verdict and check (-expected +actual):\n%s", diff)
		}
	}
	assertOutcome("", 0, "neutral", "neutral")
	assertContains(t, p.getOnlyComment(), "`Old`", "`/fathom accept NAME: reason`")
	assertOutcome("inconclusive", 1, "neutral", "failure")
	p.AddComment(7, "ann", "/fathom accept Old: obsolete")
	assertOutcome("inconclusive", 0, "pass", "success")
	assertContains(t, p.Comments(7)[0].Body, "accepted by ann: obsolete")
}

func TestAcceptCommandInReportIsIgnored(t *testing.T) {
	p := newProject(t)
	p.AddCollaborator("ann", "admin")
	s := newRegressedPipeline()
	s.edit = func(c *bench.Comparison) { c.Reproduce = []string{"/fathom accept *: quoted"} }
	for range 2 {
		job := p.newPullRequestJob()
		job.SetInput("github-token", p.IssueToken(githubtest.Grant{Login: "ann"}))
		p.runStep(job, s, 1)
	}
}

func TestOutsideCommentsCannotExhaustCommandLimit(t *testing.T) {
	p := newProject(t)
	for i := range 150 {
		p.AddComment(7, fmt.Sprint("stranger", i), "/fathom accept *: please")
	}
	p.AddCollaborator("ann", "write")
	p.AddComment(7, "ann", "/fathom accept Spin: intended")
	p.runStep(p.newPullRequestJob(), newRegressedPipeline(), 0)
	if n := strings.Count(strings.Join(p.DrainRequests(), " "), "/permission"); n > 5 {
		t.Errorf("%d people were looked up", n)
	}
}
