//go:build unix

package process

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// NewShellCommand returns the command that runs line in the system's shell.
func NewShellCommand(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// SubstitutePlaceholder makes each placeholder in a line for [NewShellCommand] stand for the value
// of an environment variable, which the shell never reads as code or splits.
func SubstitutePlaceholder(line, placeholder, variable string) string {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case strings.HasPrefix(line[i:], placeholder):
			forms := map[byte]string{0: `"${V}"`, '"': `${V}`, '\'': `'"${V}"'`}
			out.WriteString(strings.Replace(forms[quote], "V", variable, 1))
			i += len(placeholder) - 1
			continue
		case c == '\\' && quote != '\'' && i+1 < len(line):
			out.WriteByte(c)
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		out.WriteByte(line[i])
	}
	return out.String()
}

// parseDirectCommand returns the program and arguments of a line that needs no shell, or "".
func parseDirectCommand(line, directory string, env []string) (program string, args []string) {
	args = strings.Fields(line)
	special := func(r rune) bool { return r > '~' || strings.ContainsRune("|&;<>()$`\\\"'*?[]{}#~!\n\r\v\f", r) }
	if len(args) == 0 || strings.ContainsFunc(line, special) || strings.Contains(args[0], "=") {
		return "", nil
	}
	if strings.Contains(args[0], "/") {
		return args[0], args
	}
	// The command's PATH may differ from fathom's, so the shell resolves the name. It prints a builtin
	// without a path.
	lookup := NewShellCommand("command -v " + args[0])
	lookup.Dir, lookup.Env = directory, env
	found, _ := lookup.Output() // nothing, if there is no such program
	if program = strings.TrimSpace(string(found)); !filepath.IsAbs(program) {
		return "", nil
	}
	return program, args
}
