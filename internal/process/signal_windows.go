package process

import (
	"os"
	"os/exec"
)

func setProcessGroup(*exec.Cmd)    {}
func pauseGroup(*os.Process)       {}
func resumeGroup(*os.Process)      {}
func terminateGroup(p *os.Process) { killGroup(p) }

func killGroup(p *os.Process) {
	_ = p.Kill() // fails only when the process is already gone
}
