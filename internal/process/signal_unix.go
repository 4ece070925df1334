//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

func setProcessGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	setParentDeathSignal(cmd.SysProcAttr)
}

func pauseGroup(p *os.Process)     { signalGroup(p, syscall.SIGSTOP) }
func resumeGroup(p *os.Process)    { signalGroup(p, syscall.SIGCONT) }
func terminateGroup(p *os.Process) { signalGroup(p, syscall.SIGTERM) }
func killGroup(p *os.Process)      { signalGroup(p, syscall.SIGKILL) }

func signalGroup(p *os.Process, signal syscall.Signal) {
	_ = syscall.Kill(-p.Pid, signal) // fails only when the group is already gone
}
