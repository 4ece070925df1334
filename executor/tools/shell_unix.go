//go:build unix

package tools

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

// runAndKillDescendants runs cmd in a new session, and kills the remaining descendants when cmd
// exits or is cancelled.
func runAndKillDescendants(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A daemon leaves the session and is reparented, but keeps its environment.
	marker := "FATHOM_SHELL_" + rand.Text() + "=1"
	cmd.Env = append(slices.Clip(cmd.Env), marker)
	cmd.Cancel = func() error {
		killSession(cmd.Process.Pid, marker)
		return nil
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer killSession(cmd.Process.Pid, marker)
	return cmd.Wait()
}

// killSession kills the process group of leader. If /proc exists, it also kills the rest of the
// session, the processes with marker in their environment, and their descendants, because timeout,
// setsid and job control all leave the group. Each process gets SIGSTOP when found, so that it
// cannot fork or orphan a child during the scan. Kill errors are ignored: they mean that the
// process has exited.
func killSession(leader int, marker string) {
	_ = syscall.Kill(-leader, syscall.SIGSTOP)
	targets := map[int]bool{}
	for changed := true; changed; {
		changed = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || targets[pid] {
				continue
			}
			if parent, session := readProcessIDs(entry.Name()); session == leader || targets[parent] || hasVariable(entry.Name(), marker) {
				_ = syscall.Kill(pid, syscall.SIGSTOP)
				targets[pid], changed = true, true
			}
		}
	}
	_ = syscall.Kill(-leader, syscall.SIGKILL)
	for pid := range targets {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// hasVariable reports whether the process pid started with variable, a NAME=value pair, in its environment.
func hasVariable(pid, variable string) bool {
	environment, _ := os.ReadFile("/proc/" + pid + "/environ") // another user's process can be neither read nor killed
	return bytes.Contains(environment, []byte(variable))
}

// readProcessIDs returns the parent PID and session ID of the process pid, or zeros if they cannot
// be read.
func readProcessIDs(pid string) (parent, session int) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	// The fields after the command name, which may contain any byte, are state, parent, group and
	// session.
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) >= 4 {
		parent, _ = strconv.Atoi(string(fields[1]))
		session, _ = strconv.Atoi(string(fields[3]))
	}
	return parent, session
}
