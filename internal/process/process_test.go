//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestCancellationKillsGrandchildren(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	cmd := exec.Command("sh", "-c", "sleep 600 & echo started; wait")
	cmd.Stdout = writer
	ctx, cancel := context.WithCancel(t.Context())
	lines := bufio.NewReader(reader)
	go func() {
		_, _ = lines.ReadString('\n')
		cancel()
	}()
	if err := Run(ctx, cmd); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// The pipe reaches end of file only when every process that holds it has exited.
	_ = writer.Close()
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(lines); err != nil {
		t.Errorf("the grandchild lives: %v", err)
	}
}

func TestCombineRunQueueWaitsOfSeveralThreads(t *testing.T) {
	for name, c := range map[string]struct {
		threads           []cpuUsage
		elapsed, expected time.Duration
	}{
		"one thread":                  {[]cpuUsage{{20, 40}}, 60, 40},
		"one that also sleeps":        {[]cpuUsage{{20, 40}}, 500, 40},
		"an idle one waits too":       {[]cpuUsage{{200, 0}, {1, 900}}, 200, 0},
		"work that moves":             {[]cpuUsage{{10, 30}, {10, 10}}, 60, 40},
		"two, one with half its core": {[]cpuUsage{{40, 0}, {20, 20}}, 40, 10},
		"more threads than cores":     {[]cpuUsage{{20, 20}, {20, 20}, {20, 20}, {20, 20}}, 40, 0},
	} {
		if got := combineRunQueueWaits(c.threads, c.elapsed, 2); got != c.expected {
			t.Errorf("%s: got %d, expected %d", name, got, c.expected)
		}
	}
}

func TestCertainDelayCountsOnlyCPUBoundWork(t *testing.T) {
	for cpu, expected := range map[time.Duration]time.Duration{120: 0, 70: 30, 60: 40, 30: 20, 0: 0} {
		if certain, possible := (Cost{Wall: 100, CPU: cpu, RunQueueWait: 40}).SplitDelays(); certain != expected || possible != 40-expected {
			t.Errorf("%d of CPU: got %d and %d", cpu, certain, possible)
		}
	}
}

func TestExcerptKeepsBothEnds(t *testing.T) {
	var e Excerpt
	fmt.Fprint(&e, "first")
	for range 1000 {
		fmt.Fprint(&e, strings.Repeat("é", 501))
	}
	fmt.Fprint(&e, "last")
	if got := e.String(); !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || !strings.Contains(got, "[…]") || len(got) > 2*keptBytes+20 {
		t.Errorf("got %d bytes: %.20s", len(got), got)
	}
}

func ExampleRun() {
	var output Excerpt
	cmd := exec.Command("sh", "-c", "echo no luck; exit 3")
	cmd.Stdout = &output
	err := Run(context.Background(), cmd)
	fmt.Printf("%v: %s\n", err, &output)
	// Output: exit status 3: no luck
}
