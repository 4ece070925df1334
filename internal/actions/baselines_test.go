package actions

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

// assertStoredBaseline runs a pull request and checks the commit of the baseline that the pipeline received.
func (p project) assertStoredBaseline(expected string) stepResult {
	p.t.Helper()
	s := newRegressedPipeline()
	e := p.runStep(p.newPullRequestJob(), s, 1)
	got := ""
	if s.base.Stored != nil {
		got = s.base.Stored.Commit
	}
	if got != expected {
		p.t.Errorf("got the baseline of %q, expected %q; log:\n%s", got, expected, e.log)
	}
	return e
}

func (p project) assertHistory(expected ...string) {
	p.t.Helper()
	if diff := cmp.Diff(expected, p.listHistoryCommits()); diff != "" {
		p.t.Errorf("history (-expected +got):\n%s", diff)
	}
}

func TestEachPushExtendsTheHistory(t *testing.T) {
	p := newProject(t)
	one, two := p.pushCommit(), p.pushCommit()
	p.Commit("main")
	p.Commit("main")
	three := p.pushCommit()

	job := p.NewEventJob("schedule", "main")
	p.runStep(job, newUnchangedPipeline(), 0)
	p.assertHistory(one, two, three, three)
	assertContains(t, job.ReadSummary(), "Spin")
	if outputs := job.ReadOutputs(); outputs["verdict"] != "measured" || outputs["artifact"] != p.Artifacts()[0].Name {
		t.Errorf("outputs: %v", outputs)
	}
}

func TestPullRequestUsesNearestAncestorBaseline(t *testing.T) {
	p := newProject(t)
	if said := p.assertStoredBaseline("").listAnnotations("warning", "notice"); len(said) > 0 {
		t.Errorf("the first run ever said %q", said)
	}
	p.Commit("main")
	late := p.NewPushJob("main")
	nearest := p.pushCommit()
	p.runStep(late, newUnchangedPipeline(), 0)
	p.assertStoredBaseline(nearest)

	// A commit that was force-pushed away is no ancestor, however new its artifact.
	p.pushCommit()
	p.RunGit("reset", "--quiet", "--hard", nearest)
	for i := range 3 {
		p.Commit("main", "a", strings.Repeat("2", i+1))
	}
	p.assertStoredBaseline(nearest)
}

func TestUnusableBaselineFallsBackToAncestor(t *testing.T) {
	p := newProject(t)
	good := p.pushCommit()
	genuine, tip := p.Artifacts()[0], p.Commit("main")
	forTip := githubtest.CreateZip(t, baselineFile, strings.ReplaceAll(string(githubtest.ExtractFile(t, genuine.Zip, baselineFile)), good, tip))
	add := func(run githubtest.Run, archive []byte, expired bool) {
		run.Branch, run.SHA = "main", tip
		p.AddArtifact(githubtest.Artifact{Name: genuine.Name, Run: p.StartRun(run), Zip: archive, Expired: expired})
	}
	add(githubtest.Run{Event: "push"}, forTip, true)
	add(githubtest.Run{Event: "pull_request", Fork: true}, forTip, false)
	add(githubtest.Run{Event: "push", Workflow: ".github/workflows/other.yml"}, forTip, false)
	add(githubtest.Run{Event: "push"}, githubtest.CreateZip(t, baselineFile, `{"version":99}`), false)
	assertContains(t, p.assertStoredBaseline(good).log, "another workflow", "format 99 is newer")

	add(githubtest.Run{Event: "push"}, genuine.Zip, false)
	assertContains(t, p.assertStoredBaseline("").log, "it measures commit "+good[:12])

	add(githubtest.Run{Event: "push"}, forTip, false)
	p.assertStoredBaseline(tip)
}

func TestMissingPermissionIsNamed(t *testing.T) {
	p := newProject(t)
	for _, job := range []*githubtest.Job{p.NewPushJob("main"), p.newPullRequestJob()} {
		job.SetInput("github-token", p.IssueToken(githubtest.Grant{Login: githubtest.Bot, NoActions: true}))
		assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 0).commands["warning"], "`actions: read`")
	}
	p.assertHistory(p.first)
}

func TestConcurrentPushesKeepAllHistoryPoints(t *testing.T) {
	p := newProject(t)
	expected := []string{p.pushCommit()}
	// None sees the others' artifacts, and the last pushed is the first to finish.
	var jobs []*githubtest.Job
	const pushCount = 23
	for range pushCount {
		expected, jobs = append(expected, p.Commit("main")), append(jobs, p.NewPushJob("main"))
	}
	expected, jobs = append(expected, expected[pushCount]), append(jobs, p.NewEventJob("schedule", "main"))
	var hidden []int64
	for _, job := range slices.Backward(jobs) {
		p.runStep(job, &fakePipeline{editResults: func(r *bench.Results) { r.Host.Load = float64(job.Run.ID) }}, 0)
		_, artifact := p.getLatestBaseline()
		hidden = append(hidden, artifact.ID)
		p.AlterArtifact(artifact.ID, func(a *githubtest.Artifact) { a.Expired = true })
	}
	for _, id := range hidden {
		p.AlterArtifact(id, func(a *githubtest.Artifact) { a.Expired = false })
	}
	env := []string{"GH_REPO=" + githubtest.Repository, "GITHUB_API_URL=" + p.APIURL, "GH_TOKEN=" + p.IssueToken(githubtest.Grant{})}
	if found, _, err := artifacts.DownloadLatestBaselines(t.Context(), "", env, "main"); err != nil || len(found[0].History.Runs) != len(expected) {
		t.Errorf("fathom history lacks some of the %d runs: %v", len(expected), err)
	}
	p.assertHistory(append(expected, p.pushCommit())...)

	p.DrainRequests()
	p.pushCommit()
	if requests := strings.Join(p.DrainRequests(), "\n"); strings.Count(requests, "/zip") != 1 {
		t.Errorf("a whole history was merged again:\n%s", requests)
	}
}

func TestSaveThatCannotReadTheHistoryLosesNoRun(t *testing.T) {
	p := newProject(t)
	first, second := p.pushCommit(), p.Commit("main")
	job := p.NewPushJob("main")
	job.SetInput("github-token", p.IssueToken(githubtest.Grant{Login: githubtest.Bot, NoActions: true}))
	p.runStep(job, newUnchangedPipeline(), 0)
	third := p.Commit("main")
	p.InjectFaults(func(r *http.Request) *githubtest.Fault {
		if r.Method == http.MethodGet {
			return &githubtest.Fault{Status: 503}
		}
		return nil
	})
	p.runStep(p.NewPushJob("main"), newUnchangedPipeline(), 0)
	p.InjectFaults(func(*http.Request) *githubtest.Fault { return nil })
	p.assertHistory(first, second, third, p.pushCommit())
}

func TestFilteredSaveKeepsOtherResults(t *testing.T) {
	p := newProject(t)
	assertResults := func(expected ...string) {
		t.Helper()
		var actual []string
		b, _ := p.getLatestBaseline()
		for _, result := range b.Results.Results {
			actual = append(actual, result.Name)
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("results (-expected +actual):\n%s", diff)
		}
	}
	p.runStep(p.NewPushJob("main"), newFourRowPipeline(""), 0)
	p.Commit("main")
	// Spin/2 matches the filter and no longer exists.
	job := p.NewEventJob("workflow_dispatch", "main")
	job.SetInput("filter", "Spin/[012]")
	for i := range 2 {
		p.runStep(configureMatrixJob(job, i), &fakePipeline{rowCount: 2}, 0)
	}
	assertResults("Spin/0", "Spin/1", "Spin/3")
	p.assertStoredBaseline(p.first) // Spin/3 must not count as measured on base

	p.runStep(p.NewEventJob("workflow_dispatch", "main"), &fakePipeline{editResults: func(r *bench.Results) { r.Results[0].Suite, r.Results[0].Name = "other", "Other" }}, 0)
	assertResults("Other", "Spin/0", "Spin/1", "Spin/3")
	tip := p.pushCommit()
	assertResults("Spin/0")
	p.assertStoredBaseline(tip)
}

func TestBaselineOfEditedWorkingTreeNamesNoCommit(t *testing.T) {
	p := newProject(t)
	p.runStep(p.NewPushJob("main"), &fakePipeline{editResults: func(r *bench.Results) { r.Commit = "" }}, 0)
	s := newUnchangedPipeline()
	if p.runStep(p.newPullRequestJob(), s, 0); s.base.Stored == nil || s.base.Stored.Commit != "" {
		t.Errorf("expected a baseline without a commit, got %+v", s.base.Stored)
	}
	p.assertHistory(p.first, p.pushCommit())
}

func TestCorruptHistoryIsReportedAndRecovered(t *testing.T) {
	for expected, damage := range map[string]func(string) string{
		"its history is damaged": func(s string) string { return strings.Replace(s, `"values":[`, `"values":[1,`, 1) },
		"not a usable baseline":  func(s string) string { return s[:len(s)/2] },
		"format 99 is newer":     func(s string) string { return strings.Replace(s, `"version":1`, `"version":99`, 1) },
	} {
		t.Run(expected, func(t *testing.T) {
			p := newProject(t)
			first := p.pushCommit()
			p.pushCommit()
			_, artifact := p.getLatestBaseline()
			damaged := githubtest.CreateZip(t, baselineFile, damage(string(githubtest.ExtractFile(t, artifact.Zip, baselineFile))))
			p.AlterArtifact(artifact.ID, func(a *githubtest.Artifact) { a.Zip = damaged })
			p.runStep(p.newPullRequestJob(), newRegressedPipeline(), 1)

			last, job := p.Commit("main"), p.NewPushJob("main")
			assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 0).commands["warning"], expected, artifact.Name)
			assertContains(t, job.ReadSummary(), expected)
			if history := p.listHistoryCommits(); history[0] != first || history[len(history)-1] != last {
				t.Errorf("history: %q", history)
			}
		})
	}
}

func TestHistoryResetLogsWarning(t *testing.T) {
	p := newProject(t)
	p.pushCommit()
	p.AlterArtifact(p.Artifacts()[0].ID, func(a *githubtest.Artifact) { a.Zip = []byte("junk") })
	p.Commit("main")
	job := p.NewPushJob("main")
	assertContains(t, strings.Join(p.runStep(job, newUnchangedPipeline(), 0).commands["warning"], "\n"), "The history starts again")
	assertContains(t, job.ReadSummary(), "The history starts again")
}

func TestHistoryIsKeptAfterForcePush(t *testing.T) {
	p := newProject(t)
	gone := p.pushCommit()
	p.RunGit("reset", "--quiet", "--hard", p.first)
	p.Commit("main", "a", "2")
	p.assertStoredBaseline("")
	p.assertHistory(gone, p.pushCommit())
}

func TestRequestCountIsBoundedWithTenThousandArtifacts(t *testing.T) {
	p := newProject(t)
	tip := p.pushCommit()
	_, genuine := p.getLatestBaseline()
	for i := range 10_000 {
		name := genuine.Name
		if i%30 != 0 {
			name = "another"
		}
		p.AddArtifact(githubtest.Artifact{Name: name, Run: &githubtest.Run{Branch: "main", SHA: "gone"}})
	}
	p.AddCollaborator("ann", "write")
	p.AddComment(7, "ann", "/fathom accept Spin/0: intended")
	for _, p.OldestFirst = range []bool{false, true} {
		p.DrainRequests()
		finding := 0
		s := &fakePipeline{verdict: verdict.Regressed, rowCount: 2, onCompare: func() { finding = len(p.DrainRequests()) }}
		p.runStep(p.newPullRequestJob(), s, 1)
		if all := finding + len(p.DrainRequests()); finding > 10 || all > 20 {
			t.Errorf("oldest first %v: %d requests to find the baseline, %d in all", p.OldestFirst, finding, all)
		}
		if !p.OldestFirst && (s.base.Stored == nil || s.base.Stored.Commit != tip) {
			t.Error("the baseline was not found")
		}
	}
	p.OldestFirst = false
	if p.pushCommit(); len(p.DrainRequests()) > 20 || len(p.listHistoryCommits()) != 2 {
		t.Errorf("a push made too many requests, or left the history %q", p.listHistoryCommits())
	}
}

func TestLatestBaselinesAreReadOutsideAWorkflow(t *testing.T) {
	p := newProject(t)
	first, second := p.pushCommit(), p.pushCommit()
	job := p.NewPushJob("main")
	job.SetInput("name", "Other")
	p.runStep(job, newUnchangedPipeline(), 0)
	p.runStep(p.newPullRequestJob(), newUnchangedPipeline(), 0)
	_, other := p.getLatestBaseline()
	p.AddArtifact(githubtest.Artifact{Name: other.Name, Run: job.Run, Zip: []byte("junk")})

	env := []string{"PATH=" + os.Getenv("PATH"), "GITHUB_API_URL=" + p.APIURL, "GH_TOKEN=" + p.IssueToken(githubtest.Grant{ReadOnly: true})}
	found, notes, err := artifacts.DownloadLatestBaselines(t.Context(), job.Workspace, env, "")
	if err != nil || len(found) != 2 {
		t.Fatalf("found %d: %v", len(found), err)
	}
	if runs := found[0].History.Runs; found[0].Name != "Benchmarks-bench-main" || found[1].Name != "Other-main" || runs[0].Commit != first || runs[1].Commit != second {
		t.Errorf("found %s and %s, with the runs %v", found[0].Name, found[1].Name, runs)
	}
	assertSingleMessage(t, notes, "not a valid zip")
	_, _, err = artifacts.DownloadLatestBaselines(t.Context(), job.Workspace, env, "change")
	assertContains(t, fmt.Sprint(err), `no usable baseline artifact of the branch "change"`)
}

func TestOnlyTheBranchsOwnCommitBecomesItsBaseline(t *testing.T) {
	p := newProject(t)
	tag, other, broken := p.NewPushJob("main"), p.NewPushJob("main"), p.NewPushJob("main")
	tag.Vars["GITHUB_REF"] = "refs/tags/main"
	other.Checkout(p.RunGit("rev-parse", "change"))
	p.runStep(tag, newUnchangedPipeline(), 0)
	p.runStep(other, newUnchangedPipeline(), 0)
	p.runStep(broken, &fakePipeline{err: errors.New("head did not build")}, 2)
	assertContains(t, broken.ReadSummary(), "head did not build")
	p.assertHistory()
}
