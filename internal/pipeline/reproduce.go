package pipeline

import (
	"regexp"
	"strings"

	"github.com/org/fathom-bench/internal/config"
)

// formatReproduceCommands returns the shell commands that repeat the comparison with the commit base in a clone.
func formatReproduceCommands(c config.Config, subdirectory, base string) (commands []string) {
	if subdirectory != "." {
		commands = append(commands, "cd "+quoteShellWord(subdirectory))
	}
	command := []string{"fathom", "compare", "--base", base}
	for _, arg := range c.FormatMeasuringFlags() {
		command = append(command, quoteShellWord(arg))
	}
	return append(commands, strings.Join(command, " "))
}

func quoteShellWord(word string) string {
	if regexp.MustCompile(`^[\w./,:=@%+-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
