//go:build unix

package tools_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func newShellWorkspace(t *testing.T, options tools.Options) *workspace {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	return newWorkspace(t, options, files{"f": "content"})
}

func TestFailedShellKeepsItsOutputAndStopsTheBatch(t *testing.T) {
	w := newShellWorkspace(t, tools.Options{})
	results := executor.New(w.registry, executor.Options{}).Run(t.Context(), []executor.Call{
		{Name: "shell", Arguments: `{"command": "cat f; echo oops >&2; exit 3"}`},
		{Name: "file_read", Arguments: `{"path": "f"}`},
	})
	if got := results[0]; got.Code != tools.ExitError || !got.Exclusive ||
		!strings.HasPrefix(got.Content, "content\n[stderr]\noops\n") || !strings.HasSuffix(got.Content, "exit status 3") {
		t.Errorf("shell: %+v", got)
	}
	if results[1].Code != executor.Cancelled {
		t.Errorf("the next call: %+v", results[1])
	}
}

func TestShellKeepsHeadAndTailOfLongOutput(t *testing.T) {
	w := newShellWorkspace(t, tools.Options{Limits: tools.Limits{OutputBytes: 16}})
	w.expectContent("shell", args{"command": "printf 12345678"}, "12345678\n")
	w.expectContent("shell", args{"command": "printf 'head%100000stail'"}, "head\n[truncated: 100000 of 100008 bytes left out]\ntail\n")
}

func TestShellOmitsSecretVariablesByDefault(t *testing.T) {
	t.Setenv("EXAMPLE_API_KEY", "hidden")
	t.Setenv("EXAMPLE_PLAIN", "shown")
	echo := args{"command": `echo "$EXAMPLE_API_KEY,$EXAMPLE_PLAIN"`}
	newShellWorkspace(t, tools.Options{}).expectContent("shell", echo, ",shown\n")
	newShellWorkspace(t, tools.Options{ShellEnv: []string{"EXAMPLE_API_KEY=given"}}).expectContent("shell", echo, "given,\n")
}

func TestShellOmitsVariablesWithCredentialValues(t *testing.T) {
	const harmless = "/opt/sk-learn-project-2027/bin"
	for name, value := range map[string]string{
		"EXAMPLE_DATABASE": "postgres://app:hunter2@db/app", "EXAMPLE_LOGIN": "ghp_" + strings.Repeat("a1", 18),
		"EXAMPLE_PASS": "words", "EXAMPLE_PATH": harmless,
	} {
		t.Setenv(name, value)
	}
	echo := args{"command": `echo "$EXAMPLE_DATABASE,$EXAMPLE_LOGIN,$EXAMPLE_PASS,$EXAMPLE_PATH"`}
	newShellWorkspace(t, tools.Options{}).expectContent("shell", echo, ",,,"+harmless+"\n")
	newShellWorkspace(t, tools.Options{ShellKeepEnv: []string{"EXAMPLE_PASS"}}).expectContent("shell", echo, ",,words,"+harmless+"\n")
}

func TestShellTimesOut(t *testing.T) {
	w := newShellWorkspace(t, tools.Options{})
	w.expectError("shell", args{"command": "sleep 60", "timeout": 0.05}, executor.Timeout, "timeout of 50ms")
	w.expectError("shell", args{"command": "true", "timeout": 0}, executor.InvalidArguments, "above 0")
}

// Each child holds a named pipe open, so EOF on the pipe shows that it exited. The test uses
// cancellation, which shares its code path with a timeout and has deterministic timing.
func TestShellKillsDescendants(t *testing.T) {
	const child = `bash -c 'exec >pipe 2>&1; echo; touch started; sleep 60'`
	commands := map[string]string{
		"cancelled":    child + " & wait",
		"left running": child + " >&- 2>&- & until [ -e started ]; do sleep 0.01; done",
	}
	if runtime.GOOS == "linux" {
		commands["in a group of its own"] = "set -m; " + child + " & wait"
		commands["in a session of its own"] = "setsid " + child + " & wait"
		commands["daemon"] = "(setsid " + child + " >&- 2>&- &); until [ -e started ]; do sleep 0.01; done"
	}
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			w := newShellWorkspace(t, tools.Options{})
			assertNoError(t, syscall.Mkfifo(filepath.Join(w.dir, "pipe"), 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan error, 1)
			go func() {
				pipe, err := os.Open(filepath.Join(w.dir, "pipe"))
				if err == nil {
					defer pipe.Close()
					if strings.HasSuffix(command, "wait") {
						cancel()
					}
					_, err = io.ReadAll(pipe)
				}
				ended <- err
			}()
			_, err := w.registry.Call(ctx, "shell", w.encodeArguments(args{"command": command}))
			if (executor.CodeOf(err) == executor.Cancelled) != strings.HasSuffix(command, "wait") {
				t.Errorf("error: %v", err)
			}
			select {
			case err := <-ended:
				assertNoError(t, err)
			case <-time.After(30 * time.Second):
				t.Error("the child is still running")
			}
		})
	}
}

func TestFileToolsDoNotBlockOnNamedPipes(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, nil)
	assertNoError(t, syscall.Mkfifo(filepath.Join(w.dir, "pipe"), 0o600))
	w.expectError("file_read", args{"path": "pipe"}, executor.InvalidArguments, "not a regular file")
	w.expectError("file_write", args{"path": "pipe", "content": ""}, executor.Failed, "pipe")
	w.expectContent("grep", args{"pattern": "x"}, "[no matching lines]\n")
}
