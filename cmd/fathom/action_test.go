package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

// widgetBenchmark fails if it can see a token, in plain text or in git's header.
const widgetBenchmark = `package widget

import (
	"os"
	"strings"
	"testing"
)

func BenchmarkFill(b *testing.B) {
	for _, v := range os.Environ() {
		for _, sign := range []string{"ghs_", "Authorization", "ACTIONS_RUNTIME_TOKEN", "file_commands"} {
			if strings.Contains(v, sign) {
				b.Fatalf("inherited %s", strings.Split(v, "=")[0])
			}
		}
	}
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		if Fill() != 42 {
			b.Fatal("wrong answer")
		}
	}
}
`

// buildWidgetSource returns a function with the given number of allocations, a metric that
// CPU load does not affect. Its run time barely depends on that number.
func buildWidgetSource(allocations int) string {
	return fmt.Sprintf(`package widget

import "git.example.test/octo/secret.git"

var sink = make([]byte, 1)

func Fill() int {
	for range %d {
		sink = make([]byte, 4096)
	}
	for i := range 20_000 {
		sink[0] = sink[0]*31 + byte(i)
	}
	return secret.Answer
}
`, allocations)
}

// A widget is a repository whose benchmark needs a private module from the same GitHub.
type widget struct {
	*githubtest.Server
	*githubtest.Repo
}

func newWidget(t *testing.T) widget {
	s := githubtest.New(t)
	const module = "git.example.test/octo/secret.git"
	mod, source := "module "+module+"\n", "package secret\n\nconst Answer = 42\n"
	secret := s.NewRepo("octo/secret")
	secret.Commit("main", "go.mod", mod, "secret.go", source)
	secret.RunGit("tag", "v1.0.0")

	w := widget{s, s.NewRepo(githubtest.Repository)}
	w.Commit("main",
		"go.mod", "module example.test/widget\n\ngo 1.26\n\nrequire "+module+" v1.0.0\n",
		"go.sum", module+" v1.0.0 h1:MkvMYHt16OVvjd1JmX/Q7nUTV83t3jJac5QalDR0Pas=\n"+
			module+" v1.0.0/go.mod h1:nqsT3+HJbKg7Epat0gbsE45ZZCxHDBH3GotHJrqOnvY=\n",
		"widget.go", buildWidgetSource(0), "widget_test.go", widgetBenchmark)
	return w
}

// configureJob gives job a token for the private module, an empty module cache,
// and git settings that redirect every form of the module's address to the fake.
func (w widget) configureJob(job *githubtest.Job) *githubtest.Job {
	job.SetInput("iterations", "2")
	job.SetInput("tolerance", "2000") // timing tests stop at once, and only a count that rises from zero exceeds it
	job.SetInput("modules-token", w.IssueToken(githubtest.Grant{Repositories: []string{"octo/secret"}}))
	job.Vars["GOPRIVATE"], job.Vars["GOMODCACHE"] = "git.example.test", job.Root+"/home/modules"
	job.Vars["GOFLAGS"] = "-modcacherw"
	schemes := []string{"https", "git+ssh", "ssh"}
	for i, scheme := range schemes {
		job.Vars[fmt.Sprint("GIT_CONFIG_KEY_", i)] = "url." + w.URL + "/.insteadOf"
		job.Vars[fmt.Sprint("GIT_CONFIG_VALUE_", i)] = scheme + "://git.example.test/"
	}
	job.Vars["GIT_CONFIG_COUNT"] = fmt.Sprint(len(schemes))
	return job
}

// pushFiles adds files to the pull request and returns its job.
func (w widget) pushFiles(files ...string) *githubtest.Job {
	w.Commit("change", files...)
	return w.configureJob(w.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"}))
}

func (w widget) assertReport(t *testing.T, conclusion string, parts ...string) {
	t.Helper()
	comments, checks := w.Comments(1), w.Checks()
	if len(comments) != 1 || len(checks) == 0 {
		t.Fatalf("%d comments and %d checks", len(comments), len(checks))
	}
	if check := checks[len(checks)-1]; check.Conclusion != conclusion || check.HeadSHA != w.RunGit("rev-parse", "change") {
		t.Errorf("the check on %s is a %s, expected a %s on the head", check.HeadSHA, check.Conclusion, conclusion)
	}
	for _, part := range parts {
		if !strings.Contains(comments[0].Body, part) {
			t.Errorf("%q is missing from the comment:\n%s", part, comments[0].Body)
		}
	}
}

func assertStepExitCode(t *testing.T, log string, code, expected int) {
	t.Helper()
	if warnings := githubtest.ParseCommands(t, log)["warning"]; code != expected || len(warnings) > 0 {
		t.Fatalf("exit code %d, expected %d and no warning; log:\n%s", code, expected, log)
	}
}

func TestActionGatesAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWidget(t)
	step := func(job *githubtest.Job, expected int) string {
		t.Helper()
		job.SetInput("scenario", "none")
		var log, stderr strings.Builder
		code := run(t.Context(), []string{"action"}, console{stdout: &log, stderr: &stderr, env: job.Env()})
		if stderr.Len() > 0 {
			t.Errorf("the runner would read this out of order:\n%s", &stderr)
		}
		assertStepExitCode(t, log.String(), code, expected)
		return log.String()
	}

	step(w.configureJob(w.NewPushJob("main")), 0)

	log := step(w.pushFiles("NOTES.md", "Harmless.\n"), 0)
	w.assertReport(t, "success")
	if !strings.Contains(log, "Using the baseline of") {
		t.Errorf("the push's baseline was not used:\n%s", log)
	}

	step(w.pushFiles("widget.go", buildWidgetSource(1)), 1)
	w.assertReport(t, "failure", "Fill", "↳ allocations", "fathom compare --base "+w.RunGit("rev-parse", "main"))

	// The workflow's own token reads no other repository.
	job := w.pushFiles()
	job.SetInput("modules-token", "")
	log = step(job, 2)
	w.assertReport(t, "failure", "Could not measure", "job log")

	log += step(w.pushFiles("widget.go", buildWidgetSource(0)+"var _ = missing\n"), 2)
	w.assertReport(t, "failure", "Could not measure", "job log")
	for _, expected := range []string{"widget.go:3", "undefined: missing"} {
		if !strings.Contains(log, expected) {
			t.Errorf("%q is missing from the log:\n%s", expected, log)
		}
	}
}
