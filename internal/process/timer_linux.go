package process

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A thread's waits are readable only while it exists, so they are polled. The interval is an eighth of
	// the elapsed time, within these bounds.
	minPollInterval, maxPollInterval = 2 * time.Millisecond, 50 * time.Millisecond
	// Below minRunQueueWait of off-CPU time, run-queue waits are not read.
	minRunQueueWait = 500 * time.Microsecond
)

// A child is a started command. It leads its process group, unless it was reparented from a shell that
// did.
type child struct {
	pid, group int
	// pidfd is readable once the child has ended. It is -1 before Linux 5.3.
	pidfd   int
	started time.Time
}

func (t *Timer) runCommand(ctx context.Context, peak bool) (_ Cost, err error) {
	var c child
	if peak {
		c, err = t.startReparented()
		peak = err == nil // an emulator may not allow it, and the times are still good
	}
	if !peak {
		if c, err = t.startCommand(); err != nil {
			return Cost{}, err
		}
	}
	defer syscall.Close(c.pidfd)
	stop := context.AfterFunc(ctx, c.kill)
	stalls := runQueueMeter{last: c.started}
	defer stalls.close()
	stalled, late := c.waitForExit(&stalls)
	// The child is left unreaped for now, so that its waits can be read and its id is not reused.
	var used unix.Rusage
	err = retryOnEINTR(func() error {
		return unix.Waitid(unix.P_PID, c.pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, &used)
	})
	cost := Cost{Wall: time.Since(c.started), CPU: time.Duration(used.Utime.Nano() + used.Stime.Nano())}
	// Waits among the command's own threads are not host noise, so subtracting waits never takes Wall
	// below CPU.
	if idle := cost.Wall - cost.CPU; idle > minRunQueueWait {
		cost.WakeupLatency = min(late, idle)
		cost.RunQueueWait = min(stalled+stalls.readCost(c.group).RunQueueWait, idle-cost.WakeupLatency)
	}
	if peak {
		cost.PeakMemory = int64(used.Maxrss) * 1024 //nolint:unconvert // it has 32 bits on some systems
	}
	interrupted := !stop()
	c.kill()
	status, reapErr := reapChild(c.pid)
	switch {
	case interrupted:
		return Cost{}, context.Cause(ctx)
	case err != nil || reapErr != nil:
		return Cost{}, errors.Join(err, reapErr)
	case status.Signaled():
		return Cost{}, fmt.Errorf("signal: %v", status.Signal())
	case status.ExitStatus() != 0:
		return Cost{}, fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return cost, nil
}

func (t *Timer) startCommand() (child, error) {
	if t.program != "" {
		if c, err := t.forkExec(t.program, t.args); err == nil {
			return c, nil
		}
		t.program = "" // the shell can run a script without #!, or say what is wrong
	}
	shell := NewShellCommand(t.line)
	return t.forkExec(shell.Path, shell.Args)
}

func (t *Timer) forkExec(program string, args []string, delta ...uintptr) (c child, err error) {
	c.pidfd = -1
	attr := &syscall.ProcAttr{
		Dir: t.directory, Env: t.env, Files: append([]uintptr{t.null.Fd(), t.null.Fd(), t.stderr.Fd()}, delta...),
		Sys: &syscall.SysProcAttr{Setpgid: true, PidFD: &c.pidfd},
	}
	setParentDeathSignal(attr.Sys)
	c.started = time.Now()
	c.pid, err = syscall.ForkExec(program, args, attr)
	c.group = c.pid
	return c, err
}

// waitForExit polls run-queue waits until the child exits, and returns their sum and the wake-up
// latency. Without a pidfd it returns zeros immediately.
func (c child) waitForExit(stalls *runQueueMeter) (stalled, late time.Duration) {
	ended := []unix.PollFd{{Fd: int32(c.pidfd), Events: unix.POLLIN}}
	endsWithin := func(pause time.Duration) bool {
		n, err := unix.Poll(ended, int(pause.Milliseconds()))
		return n != 0 && !errors.Is(err, unix.EINTR)
	}
	if c.pidfd < 0 || endsWithin(minPollInterval) {
		return 0, 0
	}
	waker := NewWakeupMeter()
	defer waker.Close()
	for exited := false; !exited; {
		stalled += stalls.readCost(c.group).RunQueueWait
		start := time.Now()
		pause := min(max(minPollInterval, start.Sub(c.started)/8), maxPollInterval).Truncate(time.Millisecond)
		var returned time.Time
		if returned, late = waker.MeasureWakeup(func() { exited = endsWithin(pause) }); returned.Sub(start)-late >= pause {
			late /= 2 // the timer woke us, and the child ended at some point while we waited
		}
	}
	return stalled, late
}

func (c child) kill() {
	// Either fails only when there is nothing left to kill. The child may have left its group.
	_, _ = syscall.Kill(-c.group, syscall.SIGKILL), syscall.Kill(c.pid, syscall.SIGKILL)
}

func reapChild(pid int) (status syscall.WaitStatus, err error) {
	err = retryOnEINTR(func() error {
		_, err := syscall.Wait4(pid, &status, 0, nil)
		return err
	})
	return status, err
}

func retryOnEINTR(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
