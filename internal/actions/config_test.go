package actions

import (
	"path/filepath"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func TestForkUsesBaseConfigFile(t *testing.T) {
	p := newProject(t)
	p.Commit("main", "api/fathom.toml", "tolerance = 5\n")
	p.Commit("lenient", "api/fathom.toml", "tolerance = 50\nfail-on = 'never'\n", "fathom.toml", "tolerance = 70\n")
	for _, test := range []struct {
		fork         bool
		dir, input   string
		expected     float64
		code         int
		checkedTitle string
	}{
		{false, "api", "", 0.5, 0, "fathom: Benchmarks / bench (api)"},
		{false, "./api/", "20", 0.2, 0, "fathom: Benchmarks / bench (api)"},
		{false, ".", "", 0.7, 1, "fathom: Benchmarks / bench"},
		{true, "api", "", 0.05, 1, ""},
		{true, "", "", 0.1, 1, ""},
	} {
		job, s := p.NewPullRequestJob(githubtest.PullRequest{Number: 7, Branch: "lenient", Fork: test.fork}), newRegressedPipeline()
		job.SetInput("working-directory", test.dir)
		job.SetInput("tolerance", test.input)
		p.runStep(job, s, test.code)
		dir, _ := filepath.EvalSymlinks(filepath.Join(job.Workspace, test.dir))
		if got := s.run.Config.Sampling.Tolerance; got != test.expected || s.run.UsesBaseRules != test.fork || s.run.Dir != dir {
			t.Errorf("%+v: tolerance %v in %s, base's rules %v", test, got, s.run.Dir, s.run.UsesBaseRules)
		}
		if got := p.getLastCheck().Name; !test.fork && got != test.checkedTitle {
			t.Errorf("%+v: the check is %s", test, got)
		}
	}
}

func TestConfigErrorsNameTheirLocation(t *testing.T) {
	p := newProject(t)
	for _, test := range [][3]string{
		{"working-directory", "nowhere", `no directory "nowhere"`},
		{"config", "b", "b:1"},
		{"part", "yes", "is not true or false"},
		{"pull-request", "7", "it is for workflow_dispatch"},
	} {
		job := p.newPullRequestJob()
		job.SetInput(test[0], test[1])
		assertSingleMessage(t, p.runStep(job, newUnchangedPipeline(), 2).commands["error"], test[2])
	}
}

func TestOnlyManualOrScheduledRunDefaultsToPaidProvider(t *testing.T) {
	p := newProject(t)
	queued := p.NewMergeGroupJob(githubtest.PullRequest{Number: 7, Branch: "change"})
	for job, paid := range map[*githubtest.Job]bool{
		p.newPullRequestJob(): false, queued: false, p.NewPushJob("main"): false, p.NewEventJob("workflow_dispatch", "main"): true, p.NewEventJob("schedule", "main"): true,
	} {
		s := newUnchangedPipeline()
		job.SetInput("max-cost-usd", "2")
		if p.runStep(job, s, 0); s.run.Config.HasKind(config.Agents) {
			t.Errorf("%s: a ceiling alone selected workloads", job.Run.Event)
		}
		job.SetInput("workload", "all")
		if p.runStep(job, s, 0); s.run.Config.Live.Paid() != paid {
			t.Errorf("%s: the provider is %s", job.Run.Event, s.run.Config.Live.Provider)
		}
	}
}

func TestEachPaidModelAndWorkloadHasItsOwnBaseline(t *testing.T) {
	p := newProject(t)
	p.newPullRequestJob()
	dispatch := func(model, workload string) *githubtest.Job {
		job := p.NewEventJob("workflow_dispatch", "main")
		job.SetInput("model", model)
		job.SetInput("workload", workload)
		return job
	}
	job := dispatch("small", "all")
	p.runStep(job, &fakePipeline{editResults: func(r *bench.Results) {
		r.Live = &bench.Live{Provider: "gemini", Model: "small", Requests: 9, SpentUSD: 0.25, CeilingUSD: 1}
	}}, 0)
	assertContains(t, job.ReadSummary(), "$0.25")

	for job, found := range map[*githubtest.Job]bool{
		dispatch("small", "all"): true, dispatch("large", "all"): false, dispatch("small", "simple_tool_call"): false,
	} {
		job.SetInput("pull-request", "7")
		job.Checkout(p.RunGit("rev-parse", "change"))
		s := newUnchangedPipeline()
		if p.runStep(job, s, 0); (s.base.Stored != nil) != found {
			t.Errorf("%s, %s: got the baseline %v", job.Vars["INPUT_MODEL"], job.Vars["INPUT_WORKLOAD"], s.base.Stored)
		}
	}
}
