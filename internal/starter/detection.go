package starter

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// resultsFile is written in each side's copy, never in the working tree.
const resultsFile = "fathom-results.json"

// A detection accumulates the suites, builds and workflow steps that the detectors find in a project.
type detection struct {
	suites []suite
	// builds run once on each side, before any suite.
	builds []build
	// steps install toolchains on the runner.
	steps     []step
	needsHost bool
	warnings  []string
}

// A suite is one [[suite]].
type suite struct {
	description, name, dir, setup string
	// keyValues holds the remaining TOML keys, each followed by its value.
	keyValues []string
	env       string
	// isDraft marks a suite that is written as a comment, for the user to complete.
	isDraft bool
}

type build struct{ dir, command string }

// addBuild adds a build that several suites may share.
func (d *detection) addBuild(b build) {
	if !slices.Contains(d.builds, b) {
		d.builds = append(d.builds, b)
	}
}

// qualifySuiteName prefixes tool with dir, so that suites in different directories have different names.
func qualifySuiteName(dir, tool string) string { return path.Join(dir, tool) }

func (d detection) formatTOML() string {
	var text strings.Builder
	text.WriteString(`# What fathom measures. Every key: https://github.com/org/fathom-bench/blob/main/docs/config.md

# How many percent slower is a regression.
tolerance = 10
`)
	if len(d.builds) > 0 {
		var commands []string
		currentDir := "."
		for _, b := range d.builds {
			if b.dir != currentDir {
				commands = append(commands, "cd "+quoteShellWord(getRelativePath(currentDir, b.dir)))
			}
			commands, currentDir = append(commands, b.command), b.dir
		}
		fmt.Fprintf(&text, "\n# Base and head are clean copies, and each runs this once.\nsetup = %s\n", quoteString(strings.Join(commands, " && ")))
	}
	suites := d.suites
	if len(suites) == 0 {
		suites = []suite{{description: "With no suite, Go benchmarks are measured. Any command can be timed", name: "example", dir: ".", setup: "make", keyValues: []string{"command", "./program input.txt"}, isDraft: true}}
	}
	for _, s := range suites {
		fmt.Fprintf(&text, "\n# %s.\n%s", s.description, s.formatTOML())
	}
	return text.String()
}

func (s suite) formatTOML() string {
	lines := []string{"[[suite]]"}
	for pair := range slices.Chunk(slices.Concat([]string{"name", s.name, "dir", s.dir, "setup", s.setup}, s.keyValues), 2) {
		if pair[1] != "" && pair[1] != "." {
			lines = append(lines, pair[0]+" = "+quoteString(pair[1]))
		}
	}
	if s.env != "" {
		lines = append(lines, "env = { "+s.env+" }")
	}
	if s.isDraft {
		return "# " + strings.Join(lines, "\n# ") + "\n"
	}
	return strings.Join(lines, "\n") + "\n"
}

// quoteString returns text as a JSON string, which is also valid in TOML and YAML.
func quoteString(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(out.String())
}
