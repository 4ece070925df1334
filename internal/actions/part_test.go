package actions

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func (p project) assertNothingPosted() {
	p.t.Helper()
	if comments, checks := p.Comments(7), p.Checks(); len(comments)+len(checks) > 0 {
		p.t.Fatalf("%d comments and %d checks", len(comments), len(checks))
	}
}

func TestLastShardPostsForAll(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Regressed), 1)
	assertContains(t, p.getOnlyComment(), "25% slower", "This report is partial", "have not reported: 1")
	assertContains(t, job.ReadSummary(), "one part of 2", "`needs: bench`", "`collect: bench`")

	if said := p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0).listAnnotations("error", "warning", "notice"); said != nil {
		t.Errorf("the last shard said %q", said)
	}
	assertContains(t, p.getOnlyComment(), "2 of 4 benchmarks")
	p.assertCompleteReport()
	if checks := p.Checks(); len(checks) != 2 || checks[0].Name != "fathom: Benchmarks / bench" || checks[1].Name != checks[0].Name {
		t.Errorf("checks: %+v", checks)
	}
}

// assertCompleteReport checks that the one comment and the latest check cover all parts, and that no check passed.
func (p project) assertCompleteReport() {
	p.t.Helper()
	p.assertNoPassingCheckAndOneComment(0)
	for _, report := range []string{p.getOnlyComment(), p.getLastCheck().Output.Summary} {
		if strings.Contains(report, "partial") || !strings.Contains(report, "2 of 4 benchmarks") {
			p.t.Errorf("the report is not complete:\n%s", report)
		}
	}
}

func TestRegressionIsPostedWhenAnotherPartNeverReports(t *testing.T) {
	for name, test := range map[string]struct {
		inputs     map[string]string
		fork       bool
		code       int
		conclusion string
	}{
		"shard":          {nil, false, 1, "failure"},
		"part":           {map[string]string{"shard": "", "part": "true"}, false, 1, "failure"},
		"fail-on: never": {map[string]string{"fail-on": "never"}, false, 0, "neutral"},
		"fork":           {nil, true, 1, "failure"},
		"no matrix":      {map[string]string{"name": "Codec", "matrix": "null", "strategy": `{"fail-fast": true, "job-total": 1}`}, false, 1, "failure"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			job := configureMatrixJob(p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: test.fork}), 0)
			for input, value := range test.inputs {
				job.SetInput(input, value)
			}
			if p.runStep(job, newFourRowPipeline(verdict.Regressed), test.code); test.fork {
				p.runRelayJob(job.Run, 0)
			}
			assertContains(t, p.getOnlyComment(), "25% slower", "This report is partial", "The last job to finish replaces it")
			if checks := p.Checks(); len(checks) != 1 || checks[0].Conclusion != test.conclusion {
				t.Errorf("checks: %+v", checks)
			}
		})
	}
}

func TestPartialReportDoesNotPassAfterAcceptance(t *testing.T) {
	p := newProject(t)
	job := configureMatrixJob(p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: true}), 0)
	p.runStep(job, newFourRowPipeline(verdict.Regressed), 1)
	p.AddCollaborator("ann", "write")
	p.AddComment(7, "ann", "/fathom accept *: intended")
	p.runRelayJob(job.Run, 0)
	if conclusion := p.getLastCheck().Conclusion; conclusion != "neutral" {
		t.Errorf("the check is %s", conclusion)
	}
}

func TestLatePartialReportKeepsCompleteReport(t *testing.T) {
	p := newProject(t)
	// The other shard runs to its end just before the request with this index.
	for index, isReached := 0, true; isReached; index++ {
		job := p.newPullRequestJob()
		other := configureMatrixJob(job.NewSiblingJob("bench"), 0)
		other.Checkout(job.Vars["GITHUB_SHA"])
		var requestCount atomic.Int64
		p.InjectFaultsConcurrently(func(*http.Request) *githubtest.Fault {
			if requestCount.Add(1) == int64(index+1) {
				p.runStepWithContext(t.Context(), other, newFourRowPipeline(verdict.Unchanged))
			}
			return nil
		})
		p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Regressed), 1)
		if isReached = requestCount.Load() > int64(index); isReached {
			p.assertCompleteReport()
		}
		if index%2 == 0 { // both posting a first comment and editing one must be safe
			p.DeleteComments(githubtest.Bot)
		}
	}
}

func TestShardThatCannotListPartsLeavesTheCompleteReport(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0)
	p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Regressed), 1)
	job.SetInput("github-token", p.IssueToken(githubtest.Grant{Login: githubtest.Bot, NoActions: true}))
	p.RerunFailedJobs(job.Run)
	p.runStep(job, newFourRowPipeline(verdict.Regressed), 1)
	p.assertCompleteReport()

	// The complete report of an earlier attempt is out of date.
	job.Vars["GITHUB_RUN_ATTEMPT"] = "2"
	p.RerunFailedJobs(job.Run)
	p.runStep(job, newFourRowPipeline(verdict.Regressed), 1)
	assertContains(t, p.getOnlyComment(), "This report is partial")
}

func TestLastShardSavesTheBaselineOnce(t *testing.T) {
	p := newProject(t)
	job := p.NewPushJob("main")
	p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(""), 0)
	p.assertHistory()
	p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(""), 0)
	p.assertHistory(p.first)

	collector := job.NewSiblingJob("verdict")
	collector.SetInput("collect", "bench")
	if said := p.runStep(collector, nil, 0).commands["warning"]; said != nil || len(p.Artifacts()) != 3 {
		t.Errorf("the collecting job said %q, and left %d artifacts", said, len(p.Artifacts()))
	}
}

func TestShardThatCancelsTheRestPostsFirst(t *testing.T) {
	p := newProject(t)
	job := configureMatrixJob(p.newPullRequestJob(), 0)
	job.SetInput("strategy", `{"fail-fast": true, "job-index": 0, "job-total": 2}`)
	p.runStep(job, newFourRowPipeline(verdict.Unchanged), 0)
	p.assertNothingPosted()

	p.RerunFailedJobs(job.Run)
	p.runStep(job, newFourRowPipeline(verdict.Regressed), 1)
	assertContains(t, p.getOnlyComment(), "Spin/2", "+25", "fail-fast: false")
	if check := p.getLastCheck(); check.Conclusion != "failure" {
		t.Errorf("check: %+v", check)
	}
}

func TestDuplicateOrMissingShardIsAnError(t *testing.T) {
	p := newProject(t)
	for _, job := range []*githubtest.Job{p.NewPushJob("main"), p.newPullRequestJob()} {
		configureMatrixJob(job, 0).SetInput("shard", "1/3")
		p.runStep(job, newFourRowPipeline(verdict.Unchanged), 0)
		configureMatrixJob(job, 1).SetInput("shard", "1/3")
		assertSingleMessage(t, p.runStep(job, newFourRowPipeline(verdict.Unchanged), 2).commands["error"], "its own `shard`")
		job.SetInput("shard", "2/3")
		assertSingleMessage(t, p.runStep(job, newFourRowPipeline(verdict.Unchanged), 2).commands["error"], "shard 3/3")
	}
	p.assertHistory()
	assertContains(t, p.getOnlyComment(), "shard 3/3")

	alone := p.newPullRequestJob()
	alone.SetInput("shard", "1/2")
	assertSingleMessage(t, p.runStep(alone, newFourRowPipeline(verdict.Unchanged), 2).commands["error"], "shard 2/2", "the same `name`")
}

func TestShardsWithoutMatrixMergeByName(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.SetInput("name", "Codec")
	for _, shard := range []string{"1/2", "2/2"} {
		p.assertNothingPosted()
		job.SetInput("shard", shard)
		p.runStep(job, newFourRowPipeline(verdict.Unchanged), 0)
	}
	assertContains(t, p.getOnlyComment(), "No regression above 10% in 4 benchmarks")
}

func TestForksShardsThatRunAgainReplaceTheirReport(t *testing.T) {
	p := newProject(t)
	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: true})
	for i := range 2 {
		p.runStep(configureMatrixJob(job, i), &fakePipeline{err: errors.New("the disk is full")}, 2)
	}
	p.RerunFailedJobs(job.Run)
	for i := range 2 {
		p.runStep(configureMatrixJob(job, i), newFourRowPipeline(verdict.Unchanged), 0)
	}
	p.runRelayJob(job.Run, 0)
	assertContains(t, p.getOnlyComment(), "No regression above 10% in 4 benchmarks")
}

func TestShardRetriesStaleArtifactList(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0)
	stale := 2
	p.InjectFaults(func(r *http.Request) *githubtest.Fault {
		if !strings.Contains(r.URL.Path, "/runs/") || !strings.HasSuffix(r.URL.Path, "/artifacts") || stale == 0 {
			return nil
		}
		stale--
		return &githubtest.Fault{Status: 200, Body: `{"artifacts":[]}`}
	})
	p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Unchanged), 0)
	assertContains(t, p.getOnlyComment(), "in 4 benchmarks")
}

func TestShardThatCannotListPartsNamesThePermission(t *testing.T) {
	p := newProject(t)
	job := configureMatrixJob(p.newPullRequestJob(), 0)
	job.SetInput("github-token", p.IssueToken(githubtest.Grant{Login: githubtest.Bot, NoActions: true}))
	assertContains(t, strings.Join(p.runStep(job, newFourRowPipeline(verdict.Regressed), 1).commands["warning"], "\n"), "may not be merged", "`actions: read`")
}
