//go:build acceptance && linux

package endtoend

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	module  = "github.com/org/fathom-bench"
	version = "v1.999.0"
	archive = "fathom_linux_" + runtime.GOARCH + ".tar.gz"
	// waitTimeout limits waitUntil. It is long enough for a heavily loaded host.
	waitTimeout = 2 * time.Minute
)

// release is built once by TestMain, and is read-only afterwards.
var release struct {
	// source is a repository of the working tree, tagged with version.
	source string
	// dist is the directory of the release archive, and fathom is the path of the extracted executable.
	dist, fathom string
}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "acceptance")
	if err == nil {
		err = buildRelease(dir)
	}
	code := 1
	if err != nil {
		fmt.Println(err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

func buildRelease(dir string) error {
	release.source, release.dist, release.fathom = dir+"/source", dir+"/dist", dir+"/bin/fathom"
	for name, value := range map[string]string{
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
		"PATH": dir + "/bin:" + os.Getenv("PATH"),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	cmd := newShellCommand("../..", `
		mkdir "$1/source" "$1/bin"
		git -c safe.directory='*' ls-files -z --cached --others --exclude-standard | tar -c --ignore-failed-read --null -T - | tar -x --no-same-owner -C "$1/source"
		cd "$1/source"
		git init --quiet --initial-branch=main && git add --all && git commit --quiet --message release && git tag "$2"
		PLATFORMS=linux/$(go env GOARCH) .ci/release archives "$2" ../dist
		cd ../dist && sha256sum --check --quiet checksums.txt
		tar -xzf "$3" -C ../bin fathom`, dir, version, archive)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the release: %w\n%s", err, out)
	}
	return nil
}

func newShellCommand(dir, script string, args ...string) *exec.Cmd {
	cmd := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir = dir
	return cmd
}

// runScript runs script with bash in dir, expects exit code 0, and returns the trimmed standard output.
func runScript(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	return runWithExitCode(t, 0, newShellCommand(dir, script, args...))
}

// runWithExitCode runs cmd, which must exit with code, and returns its trimmed standard
// output, followed by its standard error if code is not 0.
func runWithExitCode(t *testing.T, code int, cmd *exec.Cmd) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v, expected exit code %d\n%s%s", cmd, err, code, &stdout, &stderr)
	}
	if code != 0 {
		stdout.WriteString(stderr.String())
	}
	return strings.TrimSpace(stdout.String())
}

// writeFiles writes files below dir. The elements of files alternate between a path and its content.
func writeFiles(t *testing.T, dir string, files ...string) {
	t.Helper()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		requireNoError(t, os.WriteFile(path, []byte(file[1]), 0o644))
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// waitUntil polls condition, and reports whether it became true within waitTimeout.
func waitUntil(condition func() bool) bool {
	for deadline := time.Now().Add(waitTimeout); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

// buildGoProject returns the files of a Go module with one benchmark. The cost is
// an allocation count, which does not depend on the load of the host.
func buildGoProject(allocationCount int) []string {
	return []string{
		"go.mod", "module example.test/widget\n\ngo 1.27\n",
		"widget_test.go", `package widget

import "testing"

func BenchmarkFill(b *testing.B) {
	for b.Loop() {
		if Fill() != 42 {
			b.Fatal("wrong answer")
		}
	}
}
`,
		"widget.go", fmt.Sprintf(`package widget

var sink []byte

func Fill() int {
	for range %d {
		sink = make([]byte, 4096)
	}
	return 42
}
`, allocationCount),
	}
}
