//go:build unix

package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// watchdogScript waits for end of file on standard input, then kills each process
// that the function list_marked prints, except $2, until none is new. A zombie stays listed.
const watchdogScript = `
read -r line
killed=" $2 "
while
	found=
	for pid in $(list_marked "$1"); do
		case $killed in
		*" $pid "*) ;;
		*) kill -KILL "$pid"; killed="$killed$pid " found=1 ;;
		esac
	done
	[ -n "$found" ]
do :; done`

// KillDescendantsOnExit ensures that every process which this one starts from now
// on, directly or not, is killed when this one ends for any reason, SIGKILL included.
// It changes state of the whole process, so only a main function should call it.
//
// Descendants inherit a marker, which still identifies those that have left their
// session or lost their parent. A shell in a session of its own does the killing, so
// that a signal sent to this program's name or process group does not reach it.
func KillDescendantsOnExit() error {
	if hasMarker() {
		return nil // an ancestor's watchdog covers this process too
	}
	// The write end stays open until the process ends; an os.File would be closed by its finalizer.
	var pipe [2]int
	if err := syscall.Pipe(pipe[:]); err != nil {
		return fmt.Errorf("creating the watchdog's pipe: %w", err)
	}
	syscall.CloseOnExec(pipe[0])
	syscall.CloseOnExec(pipe[1])
	readEnd := os.NewFile(uintptr(pipe[0]), "watchdog")
	defer readEnd.Close()

	marker := newMarker()
	watchdog := exec.Command("/bin/sh", "-c", listMarkedFunction+watchdogScript, "watchdog", strconv.Itoa(marker), strconv.Itoa(os.Getpid()))
	watchdog.Dir, watchdog.Stdin, watchdog.SysProcAttr = "/", readEnd, &syscall.SysProcAttr{Setsid: true}
	watchdog.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	if err := watchdog.Start(); err != nil {
		return errors.Join(fmt.Errorf("starting the watchdog: %w", err), syscall.Close(pipe[1]))
	}
	return setMarker(marker)
}
