// Package process runs measured code so that it can be timed whole or paused
// between samples, and never outlives the run, children included.
package process

import (
	"context"
	"os/exec"
	"sync"
	"time"
)

// outputWaitDelay limits the wait for a pipe that a grandchild outside the group holds open.
const outputWaitDelay = 500 * time.Millisecond

// A Group is a started command and everything it starts.
type Group struct {
	cmd      *exec.Cmd
	done     chan struct{}
	err      error
	kill     sync.Once
	runQueue runQueueMeter
}

// Start starts cmd as a new group. The caller must call [Group.Kill].
func Start(cmd *exec.Cmd) (*Group, error) {
	setProcessGroup(cmd)
	cmd.WaitDelay = outputWaitDelay
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &Group{cmd: cmd, done: make(chan struct{}), runQueue: runQueueMeter{last: started}}
	go func() {
		g.err = cmd.Wait()
		close(g.done)
	}()
	return g, nil
}

// Run runs cmd until it exits or ctx is done, and then kills the rest of its process group.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	g, err := Start(cmd)
	if err != nil {
		return err
	}
	defer g.Kill()
	select {
	case <-g.Done():
		return g.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Done is closed when the command has exited and its output has been copied.
func (g *Group) Done() <-chan struct{} { return g.done }

// Err waits for [Group.Done] and returns how the command ended.
func (g *Group) Err() error {
	<-g.done
	return g.err
}

// Pause freezes the group, so that its collector and timers cannot run while
// the other side is being timed. It does nothing on Windows.
func (g *Group) Pause() { pauseGroup(g.cmd.Process) }

// Resume undoes [Group.Pause].
func (g *Group) Resume() {
	g.TakeRunQueueWait() // discards the waits from before the pause, which delayed no work
	resumeGroup(g.cmd.Process)
}

// TakeRunQueueWait estimates how much the group's work has been delayed by waiting for
// a free CPU, since the last call or Resume. It returns 0 on systems other than Linux.
func (g *Group) TakeRunQueueWait() time.Duration { return g.TakeCost().RunQueueWait }

// TakeCost is [Group.TakeRunQueueWait] with the wall time, and on Linux the CPU time, of the same period.
func (g *Group) TakeCost() Cost { return g.runQueue.readCost(g.cmd.Process.Pid) }

// Terminate sends SIGTERM to the group. On Windows it kills the command.
func (g *Group) Terminate() { terminateGroup(g.cmd.Process) }

// Kill ends the group and waits for the command. It may be called again.
func (g *Group) Kill() {
	g.kill.Do(func() {
		killGroup(g.cmd.Process)
		<-g.done
		g.runQueue.close()
	})
}
