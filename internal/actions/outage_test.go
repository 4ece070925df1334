package actions

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

// An outage is a fault in one request or, if isPersistent is set, in all later requests too.
type outage struct {
	githubtest.Fault
	isPersistent bool
}

// forEachOutage runs test for each outage, in a new project.
func forEachOutage(t *testing.T, test func(p project, o outage)) {
	t.Parallel()
	reset := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
	for name, o := range map[string]outage{
		"a lost reply":      {Fault: githubtest.Fault{Status: 502, Applied: true}},
		"a garbled reply":   {Fault: githubtest.Fault{Status: 200, Body: "<html>", Applied: true}},
		"a refusal":         {Fault: githubtest.Fault{Status: 404}},
		"a secondary limit": {Fault: githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"0"}}}},
		"a primary limit":   {githubtest.Fault{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}}, true},
		"a dead network":    {githubtest.Fault{}, true},
	} {
		t.Run(name, func(t *testing.T) { test(newProject(t), o) })
	}
}

// injectAtEveryRequest calls step with the outage at its first request, its second, and so on, until it makes no more.
func (p project) injectAtEveryRequest(o outage, step func(n int), after func(n int)) {
	for n := 1; ; n++ {
		seen := 0
		p.InjectFaults(func(*http.Request) *githubtest.Fault {
			if seen++; seen == n || seen > n && o.isPersistent {
				return &o.Fault
			}
			return nil
		})
		p.DrainRequests()
		step(n)
		made := len(p.DrainRequests())
		p.InjectFaults(func(*http.Request) *githubtest.Fault { return nil })
		if after(n); made < n {
			return
		}
	}
}

func (p project) assertNoPassingCheckAndOneComment(n int) {
	p.t.Helper()
	if slices.ContainsFunc(p.Checks(), func(c githubtest.Check) bool { return c.Conclusion != "failure" }) {
		p.t.Fatalf("fault at request %d: checks %+v", n, p.Checks())
	}
	if comments := slices.DeleteFunc(p.Comments(7), func(c githubtest.Comment) bool { return c.Author != githubtest.Bot }); len(comments) > 1 {
		p.t.Fatalf("fault at request %d: %d comments", n, len(comments))
	}
}

func TestNoFaultChangesTheVerdictOrDuplicatesTheComment(t *testing.T) {
	forEachOutage(t, func(p project, o outage) {
		p.pushCommit()
		job := p.newPullRequestJob()
		p.AddComment(7, "stranger", "/fathom accept *: please")
		p.injectAtEveryRequest(o, func(int) {
			p.RerunFailedJobs(job.Run)
			p.runStep(job, newRegressedPipeline(), 1)
		}, func(n int) {
			p.assertNoPassingCheckAndOneComment(n)
			if passing := o.Status == 502 || o.Status == 429; job.ReadOutputs()["verdict"] != "fail" || passing && len(p.Comments(7)) != 2 {
				p.t.Errorf("fault at request %d: %d comments, outputs %v", n, len(p.Comments(7)), job.ReadOutputs())
			}
			p.DeleteComments(githubtest.Bot) // so that each run creates the comment
		})
	})
}

func TestNoFaultLosesTheHistory(t *testing.T) {
	forEachOutage(t, func(p project, o outage) {
		first := p.pushCommit()
		p.Commit("main")
		job := p.NewPushJob("main")
		before, saved := 0, 1
		s := &fakePipeline{editResults: func(r *bench.Results) { r.Host.Load = float64(saved) }}
		run := func(int) {
			p.RerunFailedJobs(job.Run)
			p.runStep(job, s, 0)
			distinct := slices.CompactFunc(p.Artifacts(), func(a, b githubtest.Artifact) bool { return bytes.Equal(a.Zip, b.Zip) })
			before, saved = saved, len(distinct)
		}
		p.injectAtEveryRequest(o, run, func(n int) {
			if passing := o.Status == 502 || o.Status == 429; passing && saved == before {
				p.t.Fatalf("fault at request %d: no baseline was saved", n)
			}
			if run(n); len(p.listHistoryCommits()) != saved || p.listHistoryCommits()[0] != first {
				p.t.Fatalf("fault at request %d: %d baselines, and the history %.7q", n, saved, p.listHistoryCommits())
			}
		})
	})
}

func TestNoFaultMakesCollectedOrRelayedRegressionPass(t *testing.T) {
	forEachOutage(t, func(p project, o outage) {
		job := p.newPullRequestJob()
		p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0)
		p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Regressed), 1)
		collector, relay := job.NewSiblingJob("verdict"), p.NewWorkflowRunJob(job.Run)
		collector.SetInput("collect", "bench")
		p.injectAtEveryRequest(o, func(n int) {
			if p.RerunFailedJobs(job.Run); p.runStepWithContext(p.t.Context(), collector, nil).code == 0 {
				p.t.Errorf("fault at request %d: the collecting job passed", n)
			}
		}, p.assertNoPassingCheckAndOneComment)
		p.injectAtEveryRequest(o, func(int) {
			p.RerunFailedJobs(job.Run)
			p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0)
		}, p.assertNoPassingCheckAndOneComment)
		p.injectAtEveryRequest(o, func(int) { p.runStepWithContext(p.t.Context(), relay, nil) }, p.assertNoPassingCheckAndOneComment)
	})
}

func TestEnterpriseServerGetsAVerdictWithoutArtifacts(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.Vars["GITHUB_API_URL"] = p.APIURL + "/api/v3"
	delete(job.Vars, "ACTIONS_RESULTS_URL")
	assertSingleMessage(t, p.runStep(job, newRegressedPipeline(), 1).commands["warning"], "no artifact service")
	assertContains(t, p.getOnlyComment(), "25% slower")
}

func TestExhaustedQuotaLosesOnlyTheArtifact(t *testing.T) {
	p := newProject(t)
	p.InjectFaults(func(r *http.Request) *githubtest.Fault {
		if strings.HasSuffix(r.URL.Path, "CreateArtifact") {
			return &githubtest.Fault{Status: 403, Body: `{"code":"permission_denied","msg":"insufficient usage to create artifact"}`}
		}
		return nil
	})
	for _, job := range []*githubtest.Job{p.NewPushJob("main"), p.newPullRequestJob(), configureMatrixJob(p.newPullRequestJob(), 0)} {
		assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 0).commands["warning"], "insufficient usage")
	}
	assertContains(t, p.getOnlyComment(), "No regression")
}

func TestShortRetentionIsNotExceeded(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.Vars["GITHUB_RETENTION_DAYS"] = "3"
	if p.runStep(job, newUnchangedPipeline(), 0); !p.Artifacts()[0].Expires.IsZero() {
		t.Errorf("asked to keep it until %v", p.Artifacts()[0].Expires)
	}
}
