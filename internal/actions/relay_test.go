package actions

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func (p project) runForkJob(s *fakePipeline, code int) *githubtest.Run {
	p.t.Helper()
	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: true})
	p.runStep(job, s, code)
	return job.Run
}

// runRelayJob passes no pipeline, so measuring anything would panic.
func (p project) runRelayJob(run *githubtest.Run, code int) stepResult {
	p.t.Helper()
	return p.runStep(p.NewWorkflowRunJob(run), nil, code)
}

// forgeEnvelope edits the envelope of the latest artifact.
func (p project) forgeEnvelope(edit func(*artifacts.Envelope)) {
	artifact := p.Artifacts()[len(p.Artifacts())-1]
	e, err := artifacts.DecodeEnvelope(githubtest.ExtractFile(p.t, artifact.Zip, envelopeFile))
	if err != nil {
		p.t.Fatal(err)
	}
	edit(&e)
	content, _ := json.Marshal(e)
	p.AlterArtifact(artifact.ID, func(a *githubtest.Artifact) { a.Zip = githubtest.CreateZip(p.t, envelopeFile, string(content)) })
}

func TestForksReportIsPostedByTheNextWorkflow(t *testing.T) {
	p := newProject(t)
	old := p.runForkJob(newRegressedPipeline(), 1)
	p.runRelayJob(old, 0)
	assertContains(t, p.getOnlyComment(), "25% slower", "`Benchmarks / bench`", fmt.Sprint("/actions/runs/", old.ID))
	if check := p.getLastCheck(); check.Name != "fathom: Benchmarks / bench" || check.Conclusion != "failure" || check.HeadSHA != old.SHA {
		t.Errorf("check: %+v", check)
	}

	p.Commit("change", "b", "2")
	p.runRelayJob(p.runForkJob(newUnchangedPipeline(), 0), 0)
	assertContains(t, p.runRelayJob(old, 0).log, "no longer the head")
	assertContains(t, p.getOnlyComment(), "No regression")
}

func TestOnlyAPullRequestsReportIsPosted(t *testing.T) {
	p := newProject(t)
	assertSingleMessage(t, p.runRelayJob(p.newPullRequestJob().Run, 0).commands["notice"], "left no report")
	queued := p.NewMergeGroupJob(githubtest.PullRequest{Number: 7, Branch: "change"})
	p.runStep(queued, newUnchangedPipeline(), 0)
	if p.runRelayJob(queued.Run, 0); len(p.Checks()) != 1 || len(p.Comments(7)) > 0 {
		t.Errorf("%d checks and %d comments", len(p.Checks()), len(p.Comments(7)))
	}
}

func TestRelayDropsForgedAcceptancesAndCommands(t *testing.T) {
	p := newProject(t)
	run := p.runForkJob(newRegressedPipeline(), 1)
	p.forgeEnvelope(func(e *artifacts.Envelope) {
		c := e.Comparison
		c.Verdict, c.Reproduce, c.Notes = bench.Pass, []string{"fathom compare --base 0; ./install.sh"}, []string{"@ann <img src=x>"}
		c.Rows[0].Verdict, c.Rows[0].Reason, c.Rows[0].Name = verdict.Accepted, "accepted by ann: fine", "a|b @ann"
		e.Invocation.Name = "x`\n\n@ann"
	})
	p.runRelayJob(run, 0)
	comment := p.getOnlyComment()
	assertContains(t, comment, "25% slower", "`a\\|b @ann`", "`@ann` `<img`", "`x' @ann`")
	if strings.Contains(comment, "install.sh") || strings.Contains(comment, "accepted by") || p.getLastCheck().Conclusion != "failure" {
		t.Errorf("the check is a %s, and the comment:\n%s", p.getLastCheck().Conclusion, comment)
	}
}

func TestInvalidArtifactPostsNothing(t *testing.T) {
	p := newProject(t)
	p.NewPullRequestJob(githubtest.PullRequest{Number: 8, Branch: "change"})
	run := p.runForkJob(newRegressedPipeline(), 1)
	genuine := p.Artifacts()[0]
	for expected, edit := range map[string]func(*artifacts.Envelope){
		"is not a report on the pull":  func(e *artifacts.Envelope) { e.PullRequest = 8 },
		"not a report on the pull":     func(e *artifacts.Envelope) { e.Comparison.Head = p.first },
		"a report on the pull":         func(e *artifacts.Envelope) { e.Comparison, e.Results = nil, new(bench.Results) },
		"format 2, which is newer":     func(e *artifacts.Envelope) { e.Version = 2 },
		"is not a commit":              func(e *artifacts.Envelope) { e.Comparison.Base = "main; ./install.sh" },
		"row 1 has an unknown verdict": func(e *artifacts.Envelope) { e.Comparison.Rows[0].Verdict = "@ann" },
		"row 1 has an unknown method":  func(e *artifacts.Envelope) { e.Comparison.Rows[0].Method = "@ann" },
		"half an interval":             func(e *artifacts.Envelope) { e.Comparison.Rows[0].Low = nil },
		"outside its trend":            func(e *artifacts.Envelope) { e.Comparison.Rows[0].Trend = &bench.Trend{Creep: new(bench.Step)} },
		"longer than":                  func(e *artifacts.Envelope) { e.Invocation.Name = strings.Repeat("n", 2000) },
		"more than 3000000 values":     func(e *artifacts.Envelope) { e.Baseline = strings.Repeat(",", 3_000_000) },
	} {
		p.AlterArtifact(genuine.ID, func(a *githubtest.Artifact) { a.Zip = genuine.Zip })
		p.forgeEnvelope(edit)
		assertSingleMessage(t, p.runRelayJob(run, 2).commands["error"], expected, genuine.Name)
	}
	for i := range maxRelayedReports {
		p.AddArtifact(githubtest.Artifact{Name: fmt.Sprint(genuine.Name, i), Run: run, Zip: genuine.Zip})
	}
	assertSingleMessage(t, p.runRelayJob(run, 2).commands["error"], "more than 20 reports")
	if n := len(p.Comments(7)) + len(p.Comments(8)) + len(p.Checks()); n > 0 {
		t.Errorf("%d things were posted", n)
	}
}
