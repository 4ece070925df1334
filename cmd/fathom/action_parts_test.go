//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
	"github.com/org/fathom-bench/bench/live/workload"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

func runActionStep(t *testing.T, job *githubtest.Job, expected int) {
	t.Helper()
	job.SetInput("scenario", "none")
	var log strings.Builder
	code := run(t.Context(), []string{"action"}, console{stdout: &log, stderr: &log, env: job.Env()})
	assertStepExitCode(t, log.String(), code, expected)
}

func TestActionAppliesBaseRulesToForkShards(t *testing.T) {
	t.Parallel()
	s := githubtest.New(t)
	w := widget{s, s.NewRepo(githubtest.Repository)}
	const suites = "iterations = 2\n[[suite]]\nname = 'reader'\nrun = 'cat reader.txt'\n[[suite]]\nname = 'writer'\nrun = 'cat writer.txt'\n"
	w.Commit("main", "api/fathom.toml", suites, "api/reader.txt", "BenchmarkRead 1 10 allocs/op\n", "api/writer.txt", "BenchmarkWrite 1 10 allocs/op\n")
	shards := func(job *githubtest.Job, codes ...int) {
		t.Helper()
		job.SetInput("working-directory", "api")
		for i := range 2 {
			job.SetInput("matrix", fmt.Sprintf(`{"shard": %d}`, i+1))
			job.SetInput("strategy", fmt.Sprintf(`{"job-index": %d, "job-total": 2}`, i))
			job.SetInput("shard", fmt.Sprintf("%d/2", i+1))
			runActionStep(t, job, codes[i])
		}
	}
	shards(w.NewPushJob("main"), 0, 0)

	w.Commit("change", "api/fathom.toml", "tolerance = 500\n"+suites, "api/reader.txt", "BenchmarkRead 1 20 allocs/op\n", "api/writer.txt", "BenchmarkWrite 1 30 allocs/op\n")
	job := w.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change", Fork: true})
	shards(job, 1, 1)
	runActionStep(t, w.NewWorkflowRunJob(job.Run), 0)
	w.assertReport(t, "failure", "2 benchmarks regressed", "Read", "Write", "judged by base's version", "\ncd api\n")
}

func TestActionUsesScriptedProviderOnPullRequest(t *testing.T) {
	t.Parallel()
	s := githubtest.New(t)
	w := widget{s, s.NewRepo(githubtest.Repository)}
	w.Commit("main", "a", "1")
	w.Commit("change", "a", "2")
	job := w.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"})
	job.SetInput("workload", "simple_tool_call")
	job.SetInput("iterations", "1")
	job.SetInput("warmup", "0")
	// The fake server would record a call to the paid provider.
	job.Vars["GEMINI_API_KEY"], job.Vars["GOOGLE_GEMINI_BASE_URL"] = "key-0123456789", s.APIURL+"/provider"
	runActionStep(t, job, 0)
	w.assertReport(t, "neutral", "simple_tool_call", "scripted")
	if requests := strings.Join(s.DrainRequests(), "\n"); strings.Contains(requests, "/provider") {
		t.Errorf("the paid provider was called:\n%s", requests)
	}
}

func TestManualRunUsesPaidProviderForBaselineAndPullRequest(t *testing.T) {
	t.Parallel()
	task, _ := workload.Builtin("simple_tool_call")
	gemini, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{live.BuildScript(task)}})
	if err != nil {
		t.Fatal(err)
	}
	defer gemini.Close()
	s := githubtest.New(t)
	w := widget{s, s.NewRepo(githubtest.Repository)}
	w.Commit("main", "a", "1")
	head := w.Commit("change", "a", "2")
	w.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"})
	dispatch := func() *githubtest.Job {
		job := w.NewEventJob("workflow_dispatch", "main")
		for name, value := range map[string]string{"workload": "simple_tool_call", "max-cost-usd": "0.50", "iterations": "1", "warmup": "0"} {
			job.SetInput(name, value)
		}
		job.Vars["GEMINI_API_KEY"], job.Vars["GOOGLE_GEMINI_BASE_URL"] = "key-0123456789", gemini.Endpoint(provider.Gemini).BaseURL
		return job
	}

	job := dispatch()
	runActionStep(t, job, 0)
	if summary, name := job.ReadSummary(), job.ReadOutputs()["artifact"]; !strings.Contains(summary, "of at most $0.50") || !strings.Contains(name, "main-gemini-") {
		t.Errorf("the baseline is %q, and the summary:\n%s", name, summary)
	}
	job = dispatch()
	job.SetInput("pull-request", "1")
	job.Checkout(head)
	runActionStep(t, job, 0)
	w.assertReport(t, "neutral", "gemini", "of at most $0.50")
}

func TestCancelledActionStopsSubprocessesAndPostsNothing(t *testing.T) {
	t.Parallel()
	s := githubtest.New(t)
	repo := s.NewRepo(githubtest.Repository)
	repo.Commit("main", "hang.sh", "trap '' INT TERM\nexec >\"$ALIVE\"\nsleep 600 &\nwait\n")
	repo.Commit("change", "a", "1")
	job := repo.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"})
	job.SetInput("command", "sh hang.sh")
	alive := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(alive, 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	cmd := exec.Command("fathom", "action")
	cmd.Env, cmd.Stdout = append(job.Env(), "ALIVE="+alive), &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The pipe opens when the child starts, and ends when no process holds it.
	ended := make(chan error, 1)
	go func() {
		pipe, err := os.Open(alive)
		if err == nil {
			defer pipe.Close()
			_ = cmd.Process.Signal(os.Interrupt)
			_, err = io.ReadAll(pipe)
		}
		ended <- err
	}()
	_ = cmd.Wait() // the exit code is checked below
	if assertStepExitCode(t, log.String(), cmd.ProcessState.ExitCode(), 2); !strings.Contains(log.String(), "Stopped before") {
		t.Fatalf("log:\n%s", &log)
	}
	if err := <-ended; err != nil || len(s.Comments(1))+len(s.Checks())+len(s.Artifacts()) > 0 {
		t.Errorf("%v, with %d comments, %d checks and %d artifacts", err, len(s.Comments(1)), len(s.Checks()), len(s.Artifacts()))
	}
}
