package process

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// forkingScript forks a child that writes its PID to descriptor 3, waits for a line there, and then
// executes the command.
const forkingScript = `(read id rest </proc/self/stat; echo "$id" >&3; read go <&3 && exec "$@" 3>&-); exit`

// subreaperMutex guards PR_SET_CHILD_SUBREAPER, which applies to the whole process.
var subreaperMutex sync.Mutex

// startReparented starts the command so that its peak memory excludes fathom's. Linux initializes a
// process's peak from the process that forked it, so a small shell forks the command and is then
// killed, which reparents the command to fathom.
func (t *Timer) startReparented() (child, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return child{}, err
	}
	line := os.NewFile(uintptr(pair[0]), "shell")
	defer line.Close()
	shell, command := NewShellCommand(forkingScript), t.args
	if t.program == "" {
		command = NewShellCommand(t.line).Args
	}
	parent, err := t.forkExec(shell.Path, append(append(shell.Args, "sh"), command...), uintptr(pair[1]))
	_ = syscall.Close(pair[1])
	if err != nil {
		return child{}, err
	}
	defer syscall.Close(parent.pidfd)
	c := child{group: parent.group}
	_, err = fmt.Fscanln(line, &c.pid)
	if err = errors.Join(err, adoptChildren(parent.pid)); err != nil {
		return child{}, err // the child reads end of file and exits
	}
	if c.pidfd, err = unix.PidfdOpen(c.pid, 0); err != nil {
		c.pidfd = -1
	}
	c.started = time.Now()
	_, _ = line.WriteString("\n") // fails only if the child has exited, which its status reports
	return c, nil
}

// adoptChildren kills the child pid and becomes the parent of its children. The process is a subreaper
// only meanwhile, because it would otherwise have to reap the daemons of measured code.
func adoptChildren(pid int) error {
	subreaperMutex.Lock()
	defer subreaperMutex.Unlock()
	err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	_ = syscall.Kill(pid, syscall.SIGKILL) // it is unreaped, so this cannot fail
	_, reapErr := reapChild(pid)
	return errors.Join(err, reapErr, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0))
}
