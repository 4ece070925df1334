package githubtest

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const maxSummaryBytes = 1 << 20

func (j *Job) readCommandFile(name string) string {
	content, err := os.ReadFile(j.resolvePath("file_commands/" + strings.ToLower(name)))
	requireNoError(j.t, err)
	return string(content)
}

// ReadSummary returns the step's summary, which the runner discards if it is too large.
func (j *Job) ReadSummary() string {
	if summary := j.readCommandFile("GITHUB_STEP_SUMMARY"); len(summary) <= maxSummaryBytes {
		return summary
	}
	return ""
}

// ReadOutputs returns the step's outputs. A malformed file fails the test, as it would the step.
func (j *Job) ReadOutputs() map[string]string {
	outputs := map[string]string{}
	lines := strings.Split(j.readCommandFile("GITHUB_OUTPUT"), "\n")
	for len(lines) > 0 {
		line := lines[0]
		lines = lines[1:]
		name, value, simple := strings.Cut(line, "=")
		blockName, delimiter, block := strings.Cut(line, "<<")
		switch end := slices.Index(lines, delimiter); {
		case line == "":
		case simple && len(name) < len(blockName):
			outputs[name] = value
		case block && delimiter != "" && end >= 0:
			outputs[blockName], lines = strings.Join(lines[:end], "\n"), lines[end+1:]
		default:
			j.t.Fatalf("GITHUB_OUTPUT: invalid format %q", line)
		}
	}
	return outputs
}

// ParseCommands returns the workflow commands that a runner would execute in log, as
// messages by command name. Leaving commands stopped for later steps fails the test.
func ParseCommands(t testing.TB, log string) map[string][]string {
	t.Helper()
	current := regexp.MustCompile(`^\s*::([^ :]+)(?: .*?)?::(.*)$`)
	legacy := regexp.MustCompile(`##\[([^ \]]+)[^\]]*\](.*)$`)
	unescape := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%25", "%")

	commands := map[string][]string{}
	resume := ""
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		match := current.FindStringSubmatch(line)
		if match == nil {
			match = legacy.FindStringSubmatch(line)
		}
		switch {
		case match == nil:
		case resume != "":
			if match[1] == resume {
				resume = ""
			}
		case match[1] == "stop-commands":
			resume = match[2]
		default:
			commands[match[1]] = append(commands[match[1]], unescape.Replace(match[2]))
		}
	}
	if resume != "" {
		t.Error("the step ended with workflow commands stopped")
	}
	return commands
}
