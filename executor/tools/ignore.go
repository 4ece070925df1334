package tools

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	ignoreFile         = ".gitignore"
	maxIgnoreFileBytes = 1 << 20
)

// ignoreRules are the rules of the applicable .gitignore files, outermost directory first.
type ignoreRules []ignoreRule

type ignoreRule struct {
	pattern         string
	base            string // the ignore file's directory with a trailing slash, or "" for the root
	anchored        bool   // matches the path below base, not just the name
	directoriesOnly bool
	negated         bool
}

// appendIgnoreFile returns rules plus those of the ignore file name, which applies to directory.
// An unreadable file adds no rules.
func (rules ignoreRules) appendIgnoreFile(dir *os.Root, name, directory string) ignoreRules {
	data, err := readFile(dir, name, maxIgnoreFileBytes, new([]byte))
	if err != nil {
		return rules
	}
	rules = slices.Clip(rules)
	braceEscaper := strings.NewReplacer("{", `\{`, "}", `\}`) // braces are literal in .gitignore
	for line := range strings.Lines(string(decodeBOM(data))) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{base: strings.TrimPrefix(directory+"/", "./")}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.directoriesOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // git matches the directory's contents, but not the directory itself
		}
		if rule.pattern = braceEscaper.Replace(strings.TrimPrefix(line, "/")); doublestar.ValidatePattern(rule.pattern) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// isIgnored reports whether the last rule that matches entry, a child of directory, excludes it.
func (rules ignoreRules) isIgnored(directory string, entry fs.DirEntry) bool {
	if len(rules) == 0 {
		return false
	}
	fullPath := path.Join(directory, entry.Name())
	for _, rule := range slices.Backward(rules) {
		candidate := entry.Name()
		if rule.anchored {
			candidate = fullPath[len(rule.base):]
		}
		if (entry.IsDir() || !rule.directoriesOnly) && doublestar.MatchUnvalidated(rule.pattern, candidate) {
			return !rule.negated
		}
	}
	return false
}
