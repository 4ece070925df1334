package tools

import (
	"os/exec"
	"strconv"
)

// runAndKillDescendants runs cmd, and kills its process tree if it is cancelled.
func runAndKillDescendants(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd.Run()
}
