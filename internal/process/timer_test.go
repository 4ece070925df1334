//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func newTimer(t *testing.T, line, directory string, env ...string) *Timer {
	t.Helper()
	timer, err := NewTimer(line, directory, append(os.Environ(), env...), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = timer.Close() })
	return timer
}

func TestPeakMemoryExcludesParentProcess(t *testing.T) {
	ours := make([]byte, 96<<20)
	for i := 0; i < len(ours); i += 4096 {
		ours[i] = 1
	}
	for line, megabytes := range map[string][2]int64{
		"true": {0, 16},
		"dd if=/dev/zero of=/dev/null bs=33554432 count=1":       {32, 48},
		"dd if=/dev/zero of=/dev/null bs=33554432 count=1 | cat": {32, 48},
	} {
		cost, err := newTimer(t, line, "").Run(t.Context(), true)
		if err != nil || cost.PeakMemory <= megabytes[0]<<20 || cost.PeakMemory > megabytes[1]<<20 || cost.CPU <= 0 {
			t.Errorf("%s: got %+v, %v", line, cost, err)
		}
	}
	runtime.KeepAlive(ours)
}

func TestTimerMatchesShellSemantics(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{"tool": "#!/bin/sh\necho $# $1$X >&2; exit 3", "bare": "echo bare >&2; exit 4"} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for line, expected := range map[string]string{
		"./tool a  b":  "exit status 3: 2 a",
		"tool --n=1":   "exit status 3: 1 --n=1",
		"tool 'a b'":   "exit status 3: 1 a b",
		"tool b*":      "exit status 3: 1 bare",
		"X=x ./tool a": "exit status 3: 1 ax",
		"./bare":       "exit status 4: bare",
		"exit 5":       "exit status 5: ",
		"./absent":     "exit status 127: ",
		"kill -9 $$":   "signal: killed: ",
	} {
		timer := newTimer(t, line, directory, "PATH="+directory+":"+os.Getenv("PATH"))
		for _, peak := range []bool{true, false, false} {
			_, err := timer.Run(t.Context(), peak)
			if err == nil {
				t.Fatalf("%s succeeded", line)
			}
			if got := err.Error() + ": " + timer.Output(); got != expected && (line != "./absent" || !strings.HasPrefix(got, expected)) {
				t.Errorf("%s, peak %t: got %q, expected %q", line, peak, got, expected)
			}
		}
	}
}

func TestTimerMeasuresSleepAndHonorsCancellation(t *testing.T) {
	for _, peak := range []bool{true, false} {
		const slept = 50 * time.Millisecond
		if cost, err := newTimer(t, "sleep 0.05", "").Run(t.Context(), peak); err != nil || cost.Wall < slept || cost.RunQueueWait > cost.Wall-cost.CPU {
			t.Errorf("got %+v, %v", cost, err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), slept)
		if _, err := newTimer(t, "sleep 600 | sleep 600", "").Run(ctx, peak); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestSubstituteKeepsValueAsOneWord(t *testing.T) {
	const value = "a 'b' \"c\" $(echo d) `echo e` * \\ ; {name}\n"
	for line, expected := range map[string]string{
		`{name}`:               value,
		`--filter={name}x`:     "--filter=" + value + "x",
		`"it's {name}"`:        "it's " + value,
		`'"\{name}'`:           `"\` + value,
		`\'{name}"\"{name}\\"`: "'" + value + `"` + value + `\`,
	} {
		cmd := NewShellCommand(SubstitutePlaceholder("printf '[%s]' "+line, "{name}", "FATHOM_NAME"))
		cmd.Env = []string{"FATHOM_NAME=" + value}
		if got, err := cmd.Output(); err != nil || string(got) != "["+expected+"]" {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}
