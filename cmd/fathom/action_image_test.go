//go:build image && linux

package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

// runnerUser owns a job's files on GitHub's runners. The container runs as root.
const runnerUser = 1001

// With cgo off, Go would silently exclude these two files.
const (
	cgoSource = `package widget

// static int twice(int n) { return 2 * n; }
import "C"

func Twice(n int) int { return int(C.twice(C.int(n))) }
`
	cgoBenchmark = `//go:build cgo

package widget

import "testing"

func BenchmarkTwiceInC(b *testing.B) {
	for b.Loop() {
		if Twice(21) != 42 {
			b.Fatal("wrong answer")
		}
	}
}
`
)

func TestImageGatesAPullRequest(t *testing.T) {
	image := buildImage(t)
	w := newWidget(t)
	w.Commit("main", "twice.go", cgoSource, "twice_test.go", cgoBenchmark)

	job := w.configureJob(w.NewPushJob("main"))
	image.runStep(t, job, 0)
	if summary := job.ReadSummary(); !strings.Contains(summary, "TwiceInC") || len(w.Artifacts()) != 1 {
		t.Fatalf("%d artifacts after a push whose summary is:\n%s", len(w.Artifacts()), summary)
	}

	job = w.pushFiles("widget.go", buildWidgetSource(1))
	if log := image.runStep(t, job, 1); !strings.Contains(log, "Using the baseline of") {
		t.Errorf("the push's baseline was not used:\n%s", log)
	}
	w.assertReport(t, "failure", "Fill", "↳ allocations", "TwiceInC")
	if _, err := os.Stat(filepath.Join(job.Vars["RUNNER_TEMP"], job.ReadOutputs()["json-file"])); err != nil || job.ReadOutputs()["json-file"] == "" {
		t.Errorf("later steps cannot find the JSON in %v: %v", job.ReadOutputs(), err)
	}
	err := filepath.WalkDir(job.Workspace, func(path string, _ fs.DirEntry, err error) error {
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) != nil || stat.Uid != runnerUser {
			t.Errorf("%s no longer belongs to the runner", path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	if status := job.RunGit("status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the working tree changed:\n%s", status)
	}
}

// An actionImage is the image built from the Dockerfile. Only the host's Go caches are mounted in it, for speed.
type actionImage struct {
	name       string
	entrypoint []string
	buildCache string
}

func buildImage(t *testing.T) actionImage {
	image := actionImage{name: "localhost/fathom-test:" + strings.ToLower(rand.Text()), buildCache: runCommand(t, "go", "env", "GOCACHE")}
	runCommand(t, "buildah", "build", "--isolation", "chroot", "--pull-never", "--tag", image.name,
		"--build-arg", "BASE="+runCommand(t, "../../.ci/base-image"),
		"--volume", runCommand(t, "go", "env", "GOMODCACHE")+":/go/pkg/mod", "--volume", image.buildCache+":/root/.cache/go-build",
		"../..")
	t.Cleanup(func() { runCommand(t, "buildah", "rmi", image.name) })

	var inspected struct {
		OCIv1 struct{ Config struct{ Entrypoint []string } }
	}
	if err := json.Unmarshal([]byte(runCommand(t, "buildah", "inspect", "--type", "image", image.name)), &inspected); err != nil {
		t.Fatal(err)
	}
	image.entrypoint = inspected.OCIv1.Config.Entrypoint
	return image
}

// runStep runs the image as a runner would, and returns its log.
func (image actionImage) runStep(t *testing.T, job *githubtest.Job, expected int) string {
	t.Helper()
	runCommand(t, "chown", "-R", fmt.Sprintf("%d:%d", runnerUser, runnerUser), job.Root)
	container := runCommand(t, "buildah", "from", "--pull-never", image.name)
	defer runCommand(t, "buildah", "rm", container)

	args := []string{"run", "--isolation", "chroot", "--workingdir", "/github/workspace", "--env", "HOME=/github/home",
		"--env", "GOCACHE=/build-cache", "--volume", image.buildCache + ":/build-cache"}
	for _, dir := range []string{"workspace", "home", "workflow", "file_commands", "runner_temp"} {
		args = append(args, "--volume", filepath.Join(job.Root, dir)+":/github/"+dir)
	}
	delete(job.Vars, "GOFLAGS")
	for name, value := range job.Vars {
		if inside, ok := strings.CutPrefix(value, job.Root); ok {
			value = "/github" + inside
		}
		args = append(args, "--env", name+"="+value)
	}
	cmd := exec.Command("buildah", slices.Concat(args, []string{container, "--"}, image.entrypoint)...)
	log, _ := cmd.CombinedOutput() // the exit code is checked below
	assertStepExitCode(t, string(log), cmd.ProcessState.ExitCode(), expected)
	return string(log)
}

func runCommand(t *testing.T, argv ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(argv, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
