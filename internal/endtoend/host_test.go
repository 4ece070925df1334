//go:build acceptance && linux

package endtoend

import (
	"cmp"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

// newHostActionCommand returns the command with which a runner would start the host action in the directory action.
// .ci/run sets FATHOM_TEST_ACTION_NODE to the Node.js version that runs.using names.
func newHostActionCommand(t *testing.T, action string, job *githubtest.Job) *exec.Cmd {
	main := runScript(t, action, `sed -n 's/^  main: //p' host/action.yml`)
	job.SetInput("scenario", "none")
	cmd := exec.Command(cmp.Or(os.Getenv("FATHOM_TEST_ACTION_NODE"), "node"), filepath.Join(action, "host", main))
	cmd.Dir, cmd.Env = job.Workspace, job.Env()
	return cmd
}

// checkOutReleasedAction returns a checkout of v1 without cmd, so that it cannot build fathom.
// Its archives are served behind a redirect, unless intercept handles the request.
func checkOutReleasedAction(t *testing.T, intercept func(http.ResponseWriter) (handled bool)) string {
	repository, dist := cloneRelease(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ok := strings.CutPrefix(r.URL.Path, "/download/"); ok {
			http.Redirect(w, r, "/"+name, http.StatusFound)
		} else if intercept == nil || !intercept(w) {
			http.FileServer(http.Dir(dist)).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	writeFiles(t, dist, "image.txt", "localhost/unused\n")
	runScript(t, repository, `.ci/release point "$1" "$2" "$3/download" && git checkout --quiet v1 && rm -rf .git cmd`, version, dist, server.URL)
	return repository
}

func newRepository(t *testing.T) (*githubtest.Server, *githubtest.Repo) {
	server := githubtest.New(t)
	repo := server.NewRepo(githubtest.Repository)
	repo.Commit("main", buildGoProject(1)...)
	return server, repo
}

func TestHostActionFailsPullRequestWithRegression(t *testing.T) {
	t.Parallel()
	var downloads atomic.Int32
	action := checkOutReleasedAction(t, func(w http.ResponseWriter) bool {
		if downloads.Add(1) > 1 {
			return false
		}
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	server, repo := newRepository(t)
	runWithExitCode(t, 0, newHostActionCommand(t, action, repo.NewPushJob("main")))

	repo.Commit("change", buildGoProject(4)...)
	job := repo.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"})
	assertContains(t, runWithExitCode(t, 1, newHostActionCommand(t, action, job)), "Using the baseline of")
	if comments := server.Comments(1); len(comments) != 1 || !strings.Contains(comments[0].Body, "Fill") || job.ReadOutputs()["verdict"] != "fail" {
		t.Errorf("comments %v, outputs %v", comments, job.ReadOutputs())
	}
	if executables, _ := filepath.Glob(job.Vars["RUNNER_TEMP"] + "/*/fathom"); len(executables) > 0 {
		t.Errorf("RUNNER_TEMP still contains %v", executables)
	}

	job = repo.NewPushJob("main")
	job.SetInput("tolerance", "ten")
	assertContains(t, runWithExitCode(t, 2, newHostActionCommand(t, action, job)), `"ten" is not a number`)
}

func TestHostActionBuildIgnoresGoSettingsOfJob(t *testing.T) {
	t.Parallel()
	_, repo := newRepository(t)
	job := repo.NewPushJob("main")
	job.Vars["GOOS"], job.Vars["GOFLAGS"], job.Vars["GOWORK"] = "windows", "-mod=vendor", job.Workspace+"/go.work"
	job.SetInput("tolerance", "ten")
	assertContains(t, runWithExitCode(t, 2, newHostActionCommand(t, release.source, job)), "Building fathom", `"ten" is not a number`)
}

func TestHostActionReportsStartupErrors(t *testing.T) {
	t.Parallel()
	_, repo := newRepository(t)
	for expected, action := range map[string]string{
		"but was released with": checkOutReleasedAction(t, func(w http.ResponseWriter) bool { _, _ = w.Write([]byte("other bytes")); return true }),
		"HTTP 404":              checkOutReleasedAction(t, func(w http.ResponseWriter) bool { w.WriteHeader(http.StatusNotFound); return true }),
		"run actions/setup-go":  release.source,
	} {
		job := repo.NewPushJob("main")
		job.Vars["PATH"] = t.TempDir()
		log := runWithExitCode(t, 2, newHostActionCommand(t, action, job))
		assertContains(t, strings.Join(githubtest.ParseCommands(t, log)["error"], "\n"), expected)
		if verdict := job.ReadOutputs()["verdict"]; verdict != "error" {
			t.Errorf("%s: the verdict is %q", expected, verdict)
		}
	}
}

func TestHostActionForwardsCancellationSignals(t *testing.T) {
	t.Parallel()
	action := checkOutReleasedAction(t, nil)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		server, repo := newRepository(t)
		repo.Commit("change", buildGoProject(4)...)
		job, pidFile := repo.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"}), t.TempDir()+"/pid"
		job.SetInput("setup", "echo $$ >"+pidFile+"; exec sleep 300")
		step := newHostActionCommand(t, action, job)
		var log strings.Builder
		step.Stdout, step.Stderr = &log, &log
		requireNoError(t, step.Start())

		var pid int
		started := waitUntil(func() bool {
			text, _ := os.ReadFile(pidFile)
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return pid > 0
		})
		requireNoError(t, step.Process.Signal(signal))
		_ = step.Wait() // the exit code is checked below
		if code := step.ProcessState.ExitCode(); !started || code != 2 || len(server.Comments(1)) > 0 {
			t.Fatalf("%v: exit code %d and %d comments:\n%s", signal, code, len(server.Comments(1)), &log)
		}
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("%v: the setup command is still running", signal)
		}
		githubtest.ParseCommands(t, log.String())
	}
}
