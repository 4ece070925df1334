//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// The benchmark starts a child that holds a pipe open, and then hangs.
const hangingBenchmark = `package m

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func BenchmarkHangs(b *testing.B) {
	os.MkdirTemp("", "leftover")
	exec.Command("sh", "-c", "exec >$ALIVE; echo started; sleep 600").Start()
	time.Sleep(time.Hour)
}
`

func TestInterruptKillsChildrenAndRemovesTemporaryFiles(t *testing.T) {
	t.Parallel()
	project, temp, fifoPath := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "alive")
	for name, text := range map[string]string{"go.mod": "module m\n\ngo 1.24\n", "m_test.go": hangingBenchmark} {
		if err := os.WriteFile(filepath.Join(project, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(fifoPath, 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.Command("fathom", "bench", "--save-baseline", "main")
	cmd.Dir, cmd.Env, cmd.Stderr = project, append(os.Environ(), "TMPDIR="+temp, "ALIVE="+fifoPath), &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	waitForDescendants := signalWhenStarted(t, fifoPath, func() { _ = cmd.Process.Signal(os.Interrupt) })
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !bytes.Contains(stderr.Bytes(), []byte("interrupted")) {
		t.Fatalf("%v: %s", cmd.ProcessState, &stderr)
	}
	waitForDescendants()
	tempEntries, _ := os.ReadDir(temp)
	if files, _ := os.ReadDir(project); len(tempEntries) > 0 || len(files) != 2 {
		t.Errorf("left %v in the temporary directory, and %v in the project", tempEntries, files)
	}
}

// signalWhenStarted calls sendSignal once a descendant writes a line to the FIFO at fifoPath.
// The returned function fails the test unless every process that holds the FIFO exits within a minute.
func signalWhenStarted(t *testing.T, fifoPath string, sendSignal func()) (waitForDescendants func()) {
	exited := make(chan error, 1)
	go func() {
		fifo, err := os.Open(fifoPath)
		if err == nil {
			defer fifo.Close()
			lines := bufio.NewReader(fifo)
			_, _ = lines.ReadString('\n')
			sendSignal()
			_, err = io.ReadAll(lines)
		}
		exited <- err
	}()
	return func() {
		t.Helper()
		select {
		case err := <-exited:
			if err != nil {
				t.Error(err)
			}
		case <-time.After(time.Minute):
			t.Error("a descendant process is still running")
		}
	}
}
