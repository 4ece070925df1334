//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Every descendant holds the FIFO $ALIVE open: one in the command's process group,
// and one with a session of its own, an empty environment and no parent.
const forkingHarness = `echo 'BenchmarkA 1 1000 ns/op' >results.txt
[ -n "$ALIVE" ] || exit 0
exec 3>"$ALIVE"
sleep 600 &
(env -i "$(command -v setsid)" /bin/sh -c 'echo started >&3; exec /bin/sleep 600' &)
wait`

func TestSigkillLeavesNoDescendantAndLosesNoFile(t *testing.T) {
	t.Parallel()
	project, temp, fifoPath := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "alive")
	const userResults = "BenchmarkOfTheUser 1 777 ns/op\n"
	for name, text := range map[string]string{"bench.sh": forkingHarness, "results.txt": userResults} {
		if err := os.WriteFile(filepath.Join(project, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := exec.Command("git", "init", project).Run(); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mkfifo(fifoPath, 0o600); err != nil {
		t.Fatal(err)
	}
	newCommand := func(variables ...string) *exec.Cmd {
		command := exec.Command("fathom", "bench", "--iterations", "1", "--run", "sh bench.sh", "--results", "results.txt")
		command.Dir, command.Env = project, append(append(os.Environ(), "TMPDIR="+temp), variables...)
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return command
	}
	killed := newCommand("ALIVE=" + fifoPath)
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	waitForDescendants := signalWhenStarted(t, fifoPath, func() { _ = syscall.Kill(-killed.Process.Pid, syscall.SIGKILL) })
	if _ = killed.Wait(); killed.ProcessState.Exited() {
		t.Fatalf("expected a signal, got %v", killed.ProcessState)
	}
	waitForDescendants()
	if leftovers, _ := os.ReadDir(temp); len(leftovers) != 1 {
		t.Errorf("expected the killed run's temporary directory, got %v", leftovers)
	}
	if content, _ := os.ReadFile(filepath.Join(project, "results.txt")); string(content) != userResults {
		t.Errorf("results.txt holds %q", content)
	}

	if output, err := newCommand().CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if leftovers, _ := os.ReadDir(temp); len(leftovers) > 0 {
		t.Errorf("the next run left %v", leftovers)
	}
}
