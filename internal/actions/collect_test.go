package actions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

// configureMatrixJob makes job the one at the zero-based index in a matrix of two shards for each of systems.
func configureMatrixJob(job *githubtest.Job, index int, systems ...string) *githubtest.Job {
	matrix := fmt.Sprintf(`{"n": %d}`, index+1)
	if len(systems) > 0 {
		matrix = fmt.Sprintf(`{"os": %q, "shard": %d}`, systems[index/2], index%2+1)
	}
	job.SetInput("matrix", matrix)
	job.SetInput("strategy", fmt.Sprintf(`{"fail-fast": false, "job-index": %d, "job-total": %d}`, index, 2*max(1, len(systems))))
	job.SetInput("shard", fmt.Sprintf("%d/2", index%2+1))
	return job
}

func newFourRowPipeline(v verdict.Verdict) *fakePipeline {
	return &fakePipeline{verdict: v, rowCount: 4}
}

// runCollectJob runs the collecting job, which has no checkout and no pipeline.
func (p project) runCollectJob(job *githubtest.Job, code int) *githubtest.Job {
	p.t.Helper()
	last := job.NewSiblingJob("verdict")
	last.SetInput("collect", "bench")
	p.runStep(last, nil, code)
	return last
}

func TestShardsAndVariantsMergeIntoOneCommentAndCheck(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	for i := range 4 {
		s, code := newFourRowPipeline(verdict.Unchanged), 0
		if i == 3 {
			s, code = newFourRowPipeline(verdict.Regressed), 1
		}
		if said := p.runStep(configureMatrixJob(job, i, "linux", "mac"), s, code).listAnnotations("warning", "notice"); said != nil || s.run.Config.Sampling.Shares != 2 {
			t.Errorf("job %d had %d shares, and said %q", i, s.run.Config.Sampling.Shares, said)
		}
	}
	assertContains(t, p.getOnlyComment(), "2 of 8 benchmarks")
	last := p.runCollectJob(job, 1)
	assertContains(t, p.getOnlyComment(), "2 of 8 benchmarks", "`widget[mac]` › `Spin/3`", "`widget[linux]`")
	if checks := p.Checks(); len(checks) != 2 || checks[0].Name != checks[1].Name || checks[0].Name != "fathom: Benchmarks / bench" || last.ReadOutputs()["regressed"] != "2" {
		t.Errorf("%d checks, outputs %v", len(checks), last.ReadOutputs())
	}

	p.AddCollaborator("ann", "write")
	p.AddComment(7, "ann", "/fathom accept widget[mac] › Spin: intended")
	p.RerunFailedJobs(job.Run)
	p.runCollectJob(job, 0)
}

func TestMissingPartIsAnErrorUntilItIsRunAgain(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	p.runCollectJob(job, 2)
	assertContains(t, p.getOnlyComment(), "left no part")

	p.runStep(configureMatrixJob(job, 0, "linux", "mac"), newFourRowPipeline(verdict.Unchanged), 0)
	p.runCollectJob(job, 2)
	assertContains(t, p.getOnlyComment(), "shard 2/2", "left no result: 2, 3, 4")

	p.runStep(configureMatrixJob(job, 1, "linux", "mac"), newFourRowPipeline(verdict.Unchanged), 0)
	p.runCollectJob(job, 2)
	assertContains(t, p.getOnlyComment(), "left no result: 3, 4")

	p.runStep(configureMatrixJob(job, 2, "linux", "mac"), &fakePipeline{err: errors.New("the disk is full")}, 2)
	p.runStep(configureMatrixJob(job, 3, "linux", "mac"), newFourRowPipeline(verdict.Unchanged), 0)
	p.runCollectJob(job, 2)
	assertContains(t, p.getOnlyComment(), "the disk is full")

	p.RerunFailedJobs(job.Run)
	p.runStep(configureMatrixJob(job, 2, "linux", "mac"), newFourRowPipeline(verdict.Unchanged), 0)
	p.runCollectJob(job, 0)
	assertContains(t, p.getOnlyComment(), "No regression above 10% in 8 benchmarks")
}

func TestForksShardsArePostedOnce(t *testing.T) {
	p := newProject(t)
	job := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "change", Fork: true})
	job.SetInput("fail-on", "never")
	p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0)
	p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Regressed), 0)
	p.runCollectJob(job, 0)
	p.runRelayJob(job.Run, 0)
	assertContains(t, p.getOnlyComment(), "2 of 4 benchmarks")
	if checks := p.Checks(); len(checks) != 1 || checks[0].Conclusion != "neutral" {
		t.Errorf("checks: %+v", checks)
	}
}

func TestMergedReportUsesStrictestFailOn(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	p.runStep(configureMatrixJob(job, 1), newFourRowPipeline(verdict.Regressed), 1)
	job.SetInput("fail-on", "never")
	p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(verdict.Unchanged), 0)
	p.runCollectJob(job, 1)
}

func TestEachVariantSavesOneBaseline(t *testing.T) {
	p := newProject(t)
	job := p.NewPushJob("main")
	for i, cpu := range []string{"Abacus", "Abacus", "Abacus", "Slide rule"} {
		s := newFourRowPipeline("")
		s.editResults = func(r *bench.Results) { r.Host.CPU = cpu }
		p.runStep(configureMatrixJob(job, i, "linux", "mac"), s, 0)
	}
	last := p.runCollectJob(job, 0)
	assertContains(t, last.ReadSummary(), "widget[linux]", "widget[mac]")

	change := p.newPullRequestJob()
	for i, expected := range map[int]struct {
		cpu  string
		runs int
	}{0: {"Abacus", 1}, 3: {"", 2}} {
		s := newFourRowPipeline(verdict.Unchanged)
		p.runStep(configureMatrixJob(change, i, "linux", "mac"), s, 0)
		b, earlier := s.base.Stored, s.run.Config.Sampling.Shard.Earlier
		if b == nil || len(b.Results.Results) != 4 || b.Host.CPU != expected.cpu || len(b.History.Runs) != expected.runs {
			t.Fatalf("job %d got the baseline %+v", i, b)
		}
		if len(earlier) != 4 || slices.ContainsFunc(earlier, func(c bench.ShardCase) bool { return c.Took == 0 }) {
			t.Errorf("job %d is balanced by %v", i, earlier)
		}
	}
}

func TestIncompleteShardsMakeNoBaseline(t *testing.T) {
	p := newProject(t)
	job := p.NewPushJob("main")
	p.runStep(configureMatrixJob(job, 0), newFourRowPipeline(""), 0)
	last := p.runCollectJob(job, 2)
	assertContains(t, last.ReadSummary(), "shard 2/2")
	p.assertHistory()
}

func TestShardsIgnoreBaselineCreatedAfterRun(t *testing.T) {
	p := newProject(t)
	push, early := p.NewPushJob("main"), p.newPullRequestJob()
	p.runStep(configureMatrixJob(push, 0), newFourRowPipeline(""), 0)
	p.runStep(configureMatrixJob(push, 1), newFourRowPipeline(""), 0)
	p.runCollectJob(push, 0)
	for job, expected := range map[*githubtest.Job]int{early: 0, p.NewPushJob("main"): 4} {
		s := newFourRowPipeline(verdict.Unchanged)
		if p.runStep(configureMatrixJob(job, 1), s, 0); len(s.run.Config.Sampling.Shard.Earlier) != expected {
			t.Errorf("%s: balanced by %v", job.Run.Event, s.run.Config.Sampling.Shard.Earlier)
		}
	}
}

func TestAmbiguousShardKeyIsAnError(t *testing.T) {
	p := newProject(t)
	job := configureMatrixJob(p.newPullRequestJob(), 0, "linux", "mac")
	job.SetInput("matrix", `{"os": "linux", "n": 1}`)
	assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 2).commands["error"], "name the one that numbers the shards")
}

func TestNamedMatrixJobsPostSeparateReports(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	job.SetInput("name", "Codec")
	for _, system := range []string{"linux", "mac"} {
		job.SetInput("matrix", fmt.Sprintf(`{"os": %q}`, system))
		p.runStep(job, newUnchangedPipeline(), 0)
	}
	if comments := p.Comments(7); len(comments) != 2 || !strings.Contains(comments[1].Body, "Codec (mac)") {
		t.Errorf("comments: %+v", comments)
	}
}
