package actions

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/github/githubtest"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/internal/process"
)

// The names of the files in artifacts, which are a stored format.
const (
	baselineFile = "baseline.json"
	envelopeFile = "envelope.json"
)

// A fakePipeline replaces the pipeline, which the tests of cmd/fathom run.
// It gives every benchmark the same verdict, and records its arguments.
type fakePipeline struct {
	verdict  verdict.Verdict
	rowCount int
	err      error
	// onCompare is called while Compare runs.
	onCompare func()
	// edit and editResults modify the return values of Compare and Bench.
	edit        func(*bench.Comparison)
	editResults func(*bench.Results)

	run  pipeline.Run
	base pipeline.Base
}

func (s *fakePipeline) Bench(context.Context) (*bench.Results, error) {
	r := &bench.Results{Schema: bench.Schema, Commit: process.Getenv(s.run.Env, "GITHUB_SHA"), Host: host.Record{CPU: "Abacus"}}
	var names []string
	names, r.Shard = s.assignCases()
	for _, name := range names {
		r.Results = append(r.Results, bench.Result{Suite: "widget", Name: name, Unit: bench.Nanoseconds, Value: 100, Samples: []float64{100}})
	}
	if s.editResults != nil {
		s.editResults(r)
	}
	return r, s.err
}

// assignCases assigns the benchmarks to the shards round-robin.
func (s *fakePipeline) assignCases() (assigned []string, record *bench.ShardRecord) {
	shard := s.run.Config.Sampling.Shard
	record = &bench.ShardRecord{Index: shard.Index, Count: shard.Count}
	for i := range max(s.rowCount, 1) {
		c := bench.ShardCase{Suite: "widget", Name: fmt.Sprintf("Spin/%d", i)}
		if shard.Count < 2 || i%shard.Count+1 == shard.Index {
			c.Mine, c.Took, assigned = true, time.Duration(i+1)*time.Second, append(assigned, c.Name)
		}
		record.Cases = append(record.Cases, c)
	}
	if shard.Count < 2 {
		return assigned, nil
	}
	return assigned, record
}

func (s *fakePipeline) Compare(_ context.Context, base pipeline.Base) (*bench.Comparison, error) {
	s.base = base
	if s.onCompare != nil {
		s.onCompare()
	}
	c := &bench.Comparison{Schema: bench.Schema, Base: base.Commit, Tolerance: 0.1, Confidence: 0.95}
	var names []string
	names, c.Shard = s.assignCases()
	for _, name := range names {
		c.Rows = append(c.Rows, bench.Row{
			Suite: "widget", Name: name, Unit: bench.Nanoseconds, Verdict: s.verdict,
			Base: new(100.0), Head: new(125.0), Change: new(0.25), Low: new(0.2), High: new(0.3),
		})
	}
	if s.edit != nil {
		s.edit(c)
	}
	return bench.AppendRows(c), s.err
}

func newRegressedPipeline() *fakePipeline { return &fakePipeline{verdict: verdict.Regressed} }
func newUnchangedPipeline() *fakePipeline { return &fakePipeline{verdict: verdict.Unchanged} }

// A project is a repository with one commit on main and another on the branch "change".
type project struct {
	*githubtest.Server
	*githubtest.Repo
	t     testing.TB
	first string
}

func newProject(t *testing.T) project {
	t.Parallel()
	return createProject(t)
}

func createProject(t testing.TB) project {
	p := project{Server: githubtest.New(t), t: t}
	p.Repo = p.NewRepo(githubtest.Repository)
	p.first = p.Commit("main", "a", "1")
	p.Commit("change", "b", "1")
	return p
}

func (p project) newPullRequestJob() *githubtest.Job {
	return p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change"})
}

// A stepResult holds the exit code and the log of a step.
type stepResult struct {
	code     int
	log      string
	commands map[string][]string
}

// listAnnotations returns the annotations of the given kinds, as "KIND: MESSAGE".
func (e stepResult) listAnnotations(kinds ...string) (all []string) {
	for _, kind := range kinds {
		for _, message := range e.commands[kind] {
			all = append(all, kind+": "+message)
		}
	}
	return all
}

func (p project) runStepWithContext(ctx context.Context, job *githubtest.Job, s *fakePipeline) stepResult {
	var log strings.Builder
	a := New(job.Env(), &log)
	a.backoff = time.Microsecond
	a.newPipeline = func(run pipeline.Run) benchmarkPipeline { s.run = run; return s }
	code := a.Run(ctx, nil)
	return stepResult{code, log.String(), githubtest.ParseCommands(p.t, log.String())}
}

// runStep fails the test unless the step exits with code.
func (p project) runStep(job *githubtest.Job, s *fakePipeline, code int) stepResult {
	p.t.Helper()
	e := p.runStepWithContext(p.t.Context(), job, s)
	if e.code != code {
		p.t.Fatalf("exit code %d, expected %d; log:\n%s", e.code, code, e.log)
	}
	return e
}

// pushCommit commits to main and runs the workflow.
func (p project) pushCommit() string {
	p.t.Helper()
	commit := p.Commit("main")
	p.runStep(p.NewPushJob("main"), newUnchangedPipeline(), 0)
	return commit
}

// getLatestBaseline returns the latest baseline, and its artifact.
func (p project) getLatestBaseline() (*baseline.Baseline, githubtest.Artifact) {
	p.t.Helper()
	for _, a := range slices.Backward(p.Artifacts()) {
		if strings.HasPrefix(a.Name, "fathom-baseline-") {
			b, err := baseline.Decode(bytes.NewReader(githubtest.ExtractFile(p.t, a.Zip, baselineFile)), a.Name)
			if err != nil {
				p.t.Fatal(err)
			}
			return b, a
		}
	}
	return new(baseline.Baseline), githubtest.Artifact{}
}

// listHistoryCommits returns the commits in the latest baseline's history.
func (p project) listHistoryCommits() (commits []string) {
	p.t.Helper()
	b, _ := p.getLatestBaseline()
	for _, run := range b.History.Runs {
		commits = append(commits, run.Commit)
	}
	return commits
}

func (p project) getOnlyComment() string {
	p.t.Helper()
	comments := p.Comments(7)
	if len(comments) != 1 {
		p.t.Fatalf("%d comments, expected 1", len(comments))
	}
	return comments[0].Body
}

func (p project) getLastCheck() githubtest.Check {
	p.t.Helper()
	checks := p.Checks()
	if len(checks) == 0 {
		p.t.Fatal("there is no check")
	}
	return checks[len(checks)-1]
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func assertSingleMessage(t testing.TB, messages []string, parts ...string) {
	t.Helper()
	if len(messages) != 1 {
		t.Fatalf("got %q, expected one message", messages)
	}
	assertContains(t, messages[0], parts...)
}

func TestUnsupportedEventsAreRejected(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	for _, test := range []struct{ event, path, expected string }{
		{"pull_request_target", job.Vars["GITHUB_EVENT_PATH"], "refusing to run on pull_request_target"},
		{"issue_comment", job.Vars["GITHUB_EVENT_PATH"], "nothing to measure on the event issue_comment"},
		{"", "", "use fathom compare"},
		{"merge_group", job.Vars["GITHUB_EVENT_PATH"], "lacks the commits"},
		{"pull_request", job.Workspace + "/b", "GITHUB_EVENT_PATH: " + job.Workspace},
	} {
		job.Vars["GITHUB_EVENT_NAME"], job.Vars["GITHUB_EVENT_PATH"] = test.event, test.path
		s := newUnchangedPipeline()
		assertSingleMessage(t, p.runStep(job, s, 2).commands["error"], test.expected)
		if s.run.Dir != "" || len(p.DrainRequests()) > 0 || job.ReadOutputs()["verdict"] != "error" {
			t.Errorf("%s: something ran, or the outputs are %v", test.event, job.ReadOutputs())
		}
	}
}

func TestEmptyTokenInputFallsBackToTheEnvironment(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.Vars["GITHUB_TOKEN"] = job.Vars["INPUT_GITHUB-TOKEN"]
	job.SetInput("github-token", "")
	p.runStep(job, newUnchangedPipeline(), 0)
	assertContains(t, p.getOnlyComment(), "No regression")
}

func TestContainerFetchesToolchainsDespiteSetupGo(t *testing.T) {
	p := newProject(t)
	job := p.NewPushJob("main")
	for _, test := range []struct{ container, given, expected string }{
		{"1", "local", "auto"}, {"1", "go1.25.0", "go1.25.0"}, {"", "local", "local"},
	} {
		job.Vars["FATHOM_CONTAINER"], job.Vars["GOTOOLCHAIN"] = test.container, test.given
		s := newUnchangedPipeline()
		p.runStep(job, s, 0)
		if got := process.Getenv(s.run.Env, "GOTOOLCHAIN"); got != test.expected {
			t.Errorf("%+v: GOTOOLCHAIN=%s", test, got)
		}
	}
}
