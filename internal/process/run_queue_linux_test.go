package process

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"testing"
)

func TestRunQueueMeterIncludesOnlyGroupThreads(t *testing.T) {
	cmd := NewShellCommand("sleep 600 & echo $!; wait")
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range []*exec.Cmd{cmd, NewShellCommand("sleep 600")} {
		g, err := Start(each)
		if err != nil {
			t.Fatal(err)
		}
		defer g.Kill()
	}
	var child int
	if _, err := fmt.Fscan(bufio.NewReader(stdout), &child); err != nil {
		t.Fatal(err)
	}
	var s threadFinder
	defer s.close()
	if got := s.findNewThreads(cmd.Process.Pid); !slices.Equal(got, []int{cmd.Process.Pid, child}) {
		t.Errorf("got %v for %d and %d", got, cmd.Process.Pid, child)
	}
}
