package actions

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func TestRegressionIsReportedEverywhere(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	e := p.runStep(job, newRegressedPipeline(), 1)

	head := p.RunGit("rev-parse", "change")
	assertContains(t, p.getOnlyComment(), "25% slower", "Spin/0", "git fetch origin "+p.first+" "+head)
	assertContains(t, job.ReadSummary(), "25% slower")
	assertSingleMessage(t, e.listAnnotations("error", "warning", "notice"), "error: 1 benchmark is 25% slower")
	if check := p.getLastCheck(); check.HeadSHA != head || check.Conclusion != "failure" || check.Name != "fathom: Benchmarks / bench" {
		t.Errorf("check: %+v", check)
	}
	outputs := job.ReadOutputs()
	if outputs["verdict"] != "fail" || outputs["regressed"] != "1" || outputs["improved"] != "0" || outputs["base"] != p.first {
		t.Errorf("outputs: %v", outputs)
	}

	file, err := os.ReadFile(filepath.Join(job.Vars["RUNNER_TEMP"], outputs["json-file"]))
	var c bench.Comparison
	if err := errors.Join(err, json.Unmarshal(file, &c)); err != nil || c.Verdict != bench.Fail {
		t.Errorf("json-file holds the verdict %q: %v", c.Verdict, err)
	}
	artifact := p.Artifacts()[0]
	if artifact.Name != outputs["artifact"] || string(githubtest.ExtractFile(t, artifact.Zip, comparisonFile)) != string(file) {
		t.Errorf("the artifact %s is not the report", artifact.Name)
	}
	if days := time.Until(artifact.Expires).Hours() / 24; days < 6 || days > 8 {
		t.Errorf("the artifact expires in %.1f days", days)
	}

	p.Commit("change", "b", "2")
	p.runStep(p.newPullRequestJob(), newUnchangedPipeline(), 0)
	assertContains(t, p.getOnlyComment(), "No regression")
}

func TestCheckAgreesWithTheExitCode(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	for _, test := range []struct {
		verdict    verdict.Verdict
		failOn     string
		code       int
		conclusion string
	}{
		{verdict.Unchanged, "", 0, "success"},
		{verdict.Inconclusive, "", 0, "neutral"},
		{verdict.Inconclusive, "inconclusive", 1, "failure"},
		{verdict.Regressed, "never", 0, "neutral"},
		{verdict.Failed, "never", 2, "failure"},
	} {
		job.SetInput("fail-on", test.failOn)
		p.runStep(job, &fakePipeline{verdict: test.verdict}, test.code)
		if got := p.getLastCheck().Conclusion; got != test.conclusion {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestErrorReplacesAnEarlierPass(t *testing.T) {
	p := newProject(t)
	for expected, spoil := range map[string]func(*githubtest.Job, *fakePipeline){
		"head did not build":   func(_ *githubtest.Job, s *fakePipeline) { s.err = errors.New("head did not build\nundefined: x") },
		"is not a number":      func(j *githubtest.Job, _ *fakePipeline) { j.SetInput("tolerance", "ten") },
		"run actions/checkout": func(j *githubtest.Job, _ *fakePipeline) { j.Vars["GITHUB_WORKSPACE"] = t.TempDir() },
		"nor its test merge":   func(j *githubtest.Job, _ *fakePipeline) { j.Checkout(p.first) },
		"could not fetch":      func(j *githubtest.Job, _ *fakePipeline) { j.RunGit("remote", "remove", "origin") },
	} {
		p.runStep(p.newPullRequestJob(), newUnchangedPipeline(), 0)
		job, s := p.newPullRequestJob(), newUnchangedPipeline()
		spoil(job, s)
		assertSingleMessage(t, p.runStep(job, s, 2).commands["error"], "Could not measure")
		assertContains(t, p.getOnlyComment(), "Could not measure", expected)
		if p.getLastCheck().Conclusion != "failure" || job.ReadOutputs()["verdict"] != "error" {
			t.Errorf("%s: check %s, outputs %v", expected, p.getLastCheck().Conclusion, job.ReadOutputs())
		}
	}
}

func TestReadOnlyTokenKeepsTheVerdictWithOneNotice(t *testing.T) {
	p := newProject(t)
	fork := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: true})
	assertSingleMessage(t, p.runStep(fork, newRegressedPipeline(), 1).listAnnotations("notice", "warning"), "notice: No comment or check", "fork")
	assertContains(t, fork.ReadSummary(), "25% slower")

	own := p.newPullRequestJob()
	own.SetInput("github-token", p.IssueToken(githubtest.Grant{ReadOnly: true}))
	assertSingleMessage(t, p.runStep(own, newUnchangedPipeline(), 0).listAnnotations("notice", "warning"), "`pull-requests: write` and `checks: write`")
}

func TestRunOfOlderCommitDoesNotOverwriteComment(t *testing.T) {
	p := newProject(t)
	old, oldHead := p.newPullRequestJob(), p.RunGit("rev-parse", "change")
	p.Commit("change", "b", "2")
	p.runStep(p.newPullRequestJob(), newRegressedPipeline(), 1)
	if said := p.runStep(old, newUnchangedPipeline(), 0).listAnnotations("warning"); len(said) > 0 {
		t.Errorf("got %q", said)
	}
	assertContains(t, p.getOnlyComment(), "25% slower")
	if got := p.getLastCheck().HeadSHA; got != oldHead {
		t.Errorf("the old run's check is on %s", got)
	}
}

func TestMatrixJobsPostSeparateReportsByDefault(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.SetInput("matrix", `{"tags": "purego", "arch": 64}`)
	p.runStep(job, newRegressedPipeline(), 1)
	job.SetInput("matrix", `{"tags": "asm", "arch": 64}`)
	p.runStep(job, newUnchangedPipeline(), 0)
	if checks := p.Checks(); len(p.Comments(7)) != 2 || len(p.Artifacts()) != 2 || checks[0].Name != "fathom: Benchmarks / bench (64, purego)" || checks[1].Name == checks[0].Name {
		t.Errorf("%d comments, %d artifacts, checks %s and %s", len(p.Comments(7)), len(p.Artifacts()), checks[0].Name, checks[1].Name)
	}
	assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 0).commands["warning"], "its own `name`")
}

func TestThousandsOfRowsFitEveryLimit(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.SetInput("name", strings.Repeat("a/long:name ", 30))
	if said := p.runStep(job, &fakePipeline{verdict: verdict.Regressed, rowCount: 5000}, 1).listAnnotations("warning"); len(said) > 0 {
		t.Errorf("got %q", said)
	}
	if comment, summary := len(p.getOnlyComment()), len(job.ReadSummary()); comment > 65536 || summary <= comment {
		t.Errorf("the comment has %d bytes and the summary %d", comment, summary)
	}
}

func TestMeasuredCodeCannotInjectCommandsOrLeakTokens(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	token := job.Vars["INPUT_GITHUB-TOKEN"]
	text := "x\r::add-path::/a ##[add-path]/b\n::add-path::/c\n  ::add-path::/d\n##[add-path]/e " + token
	e := p.runStep(job, &fakePipeline{err: errors.New(text)}, 2)
	if got := e.commands["add-path"]; got != nil {
		t.Errorf("the log adds %q to the path", got)
	}
	assertContains(t, e.log, "::add-path::/c")
	assertContains(t, strings.Join(e.commands["add-mask"], " "), token)
	published := p.getOnlyComment() + p.getLastCheck().Output.Summary + string(githubtest.ExtractFile(t, p.Artifacts()[0].Zip, comparisonFile))
	if strings.Contains(published, token[len("ghs_"):]) {
		t.Errorf("the token was published:\n%s", published)
	}
}

func TestCancelledRunPostsNothing(t *testing.T) {
	p := newProject(t)
	ctx, cancel := context.WithCancel(t.Context())
	e := p.runStepWithContext(ctx, p.newPullRequestJob(), &fakePipeline{onCompare: cancel, err: context.Canceled})
	if e.code != 2 || len(p.Comments(7))+len(p.Checks()) > 0 {
		t.Errorf("exit code %d with %d comments and %d checks", e.code, len(p.Comments(7)), len(p.Checks()))
	}
}

func TestCommentModeChangesPostsOnlyForChanges(t *testing.T) {
	p := newProject(t)
	run := func(when string, s *fakePipeline, code int) {
		job := p.newPullRequestJob()
		job.SetInput("comment", when)
		p.runStep(job, s, code)
	}
	run("never", newRegressedPipeline(), 1)
	run("changes", newUnchangedPipeline(), 0)
	if len(p.Comments(7)) != 0 || len(p.Checks()) != 2 {
		t.Fatalf("%d comments and %d checks", len(p.Comments(7)), len(p.Checks()))
	}
	run("Changes", &fakePipeline{verdict: verdict.Improved}, 0)
	assertContains(t, p.getOnlyComment(), "improved")
	run("changes", newUnchangedPipeline(), 0)
	if strings.Contains(p.getOnlyComment(), "improved") {
		t.Errorf("the comment is stale:\n%s", p.getOnlyComment())
	}
	run("sometimes", newUnchangedPipeline(), 2)
	assertContains(t, p.getOnlyComment(), "is not always, changes or never")
}

func TestDependabotPostsWithTheWorkflowsPermissions(t *testing.T) {
	p := newProject(t)
	pr := githubtest.PullRequest{Number: 7, Branch: "change", Dependabot: true}
	assertSingleMessage(t, p.runStep(p.NewPullRequestJob(pr), newRegressedPipeline(), 1).listAnnotations("notice", "warning"), "warning: No comment or check", "under `permissions`")
	pr.HasPermissions = true
	p.runStep(p.NewPullRequestJob(pr), newRegressedPipeline(), 1)
	assertContains(t, p.getOnlyComment(), "25% slower")
}

func TestCheckAnnotatesHeadLinesAndArtifactContainsProfiles(t *testing.T) {
	p := newProject(t)
	lines := strings.Repeat("same\n", 10)
	p.Commit("main", "f.go", lines+"fast\n")
	p.Commit("slow", "f.go", lines+"slow\n")
	p.Commit("main", "f.go", "new\nnew\n"+lines+"fast\n")
	s := newRegressedPipeline()
	s.edit = func(c *bench.Comparison) {
		cause := &bench.Cause{Summary: "It spins.", Profiles: map[string][]byte{"head.pprof": encodeProfile(t, "spin")}}
		cause.Lines = []bench.Line{{File: "f.go", Line: 13, Message: "Slower"}, {File: "f.go", Line: 1, Message: "Not in head"}, {File: "../f.go", Line: 1, Message: "Outside"}}
		for i := range 55 {
			cause.Lines = append(cause.Lines, bench.Line{File: "a", Line: i + 1, Message: "More"})
		}
		c.Rows[0].Cause = cause
	}
	p.runStep(p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "slow"}), s, 1)

	marks := p.getLastCheck().Output.Annotations
	if len(marks) != 50 || marks[0].Path != "f.go" || marks[0].StartLine != 11 || marks[0].Title != "Spin/0 regressed" || marks[1].Path != "a" {
		t.Errorf("got %d annotations: %+v", len(marks), marks[:min(2, len(marks))])
	}
	archive := p.Artifacts()[0].Zip
	assertContains(t, decodeProfile(t, githubtest.ExtractFile(t, archive, "profiles/head.pprof")), "spin")
	assertContains(t, string(githubtest.ExtractFile(t, archive, htmlReportFile)), "<html", "Spin")
}

func TestProviderKeysAreMaskedAndNeverStored(t *testing.T) {
	p := newProject(t)
	const key = "sk-test-0123456789"
	for _, job := range []*githubtest.Job{p.NewPushJob("main"), p.newPullRequestJob()} {
		job.Vars["ANTHROPIC_API_KEY"], job.Vars["OPENAI_API_KEY"] = key, "widget"
		s := newUnchangedPipeline()
		s.edit = func(c *bench.Comparison) { c.Rows[0].Name, c.Rows[0].Cause = key, &bench.Cause{Summary: key} }
		s.editResults = func(r *bench.Results) { r.Results[0].Name, r.Notes = key, []string{key} }
		if masks := p.runStep(job, s, 0).commands["add-mask"]; !slices.Contains(masks, key) || slices.Contains(masks, "widget") {
			t.Errorf("masks: %q", masks)
		}
	}
	push, change := p.Artifacts()[0].Zip, p.Artifacts()[1].Zip
	stored := slices.Concat(githubtest.ExtractFile(t, push, baselineFile), githubtest.ExtractFile(t, change, comparisonFile), githubtest.ExtractFile(t, change, envelopeFile))
	if published := string(stored) + p.getOnlyComment(); strings.Contains(published, key) {
		t.Errorf("the key was published:\n%s", published)
	}
}

func TestMissingToolchainPointsToTheHostAction(t *testing.T) {
	p := newProject(t)
	for _, container := range []string{"1", ""} {
		for _, job := range []*githubtest.Job{p.NewPushJob("main"), p.newPullRequestJob()} {
			job.Vars["FATHOM_CONTAINER"] = container
			p.runStep(job, &fakePipeline{err: errors.New("set-up failed\nsh: 1: cargo: not found")}, 2)
			if strings.Contains(job.ReadSummary(), "org/fathom-bench/host") != (container != "") {
				t.Errorf("in a container: %q; summary:\n%s", container, job.ReadSummary())
			}
		}
	}
}
