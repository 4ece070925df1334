package process

import (
	"os/exec"
	"strings"
	"syscall"
)

// NewShellCommand returns the command that runs line in the system's shell.
func NewShellCommand(line string) *exec.Cmd {
	options := "/D /S"
	if strings.Contains(line, "!FATHOM_") {
		options += " /V:ON" // it changes what any ! means, so it is only for Substitute
	}
	cmd := exec.Command("cmd", "/C", line)
	// cmd does not follow the quoting rules that Go would apply to an argument.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: "cmd " + options + ` /C "` + line + `"`}
	return cmd
}

// SubstitutePlaceholder makes each placeholder in a line for [NewShellCommand] stand for the value
// of an environment variable, FATHOM_*, which the shell never reads as code or splits.
func SubstitutePlaceholder(line, placeholder, variable string) string {
	parts := strings.Split(line, `"`)
	for i, part := range parts {
		value := "!" + variable + "!"
		if quoted := i%2 == 1; !quoted {
			value = `"` + value + `"`
		}
		parts[i] = strings.ReplaceAll(part, placeholder, value)
	}
	return strings.Join(parts, `"`)
}

func parseDirectCommand(string, string, []string) (program string, args []string) { return "", nil }
