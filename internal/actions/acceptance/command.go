package acceptance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/github"
)

// maxCommands bounds the work that comments cause, because anyone can comment.
const maxCommands = 100

// A command is one "/fathom accept" line of a comment.
type command struct {
	author string
	// argument is the rest of the line: a pattern, a colon and a reason.
	argument string
}

// selectRows splits the argument into a pattern and a reason, and returns the rows that the pattern matches.
// Both may contain ": ", so the pattern is the longest that matches any row, or else the shortest.
func (c command) selectRows(rows []bench.Row) (pattern, reason string, matched []bench.Row) {
	const maxSeparators = 5
	parts := strings.SplitN(c.argument+" ", ": ", maxSeparators+1)
	for n := max(1, len(parts)-1); n > 0 && len(matched) == 0; n-- {
		pattern, reason = strings.TrimSpace(strings.Join(parts[:n], ": ")), strings.TrimSpace(strings.Join(parts[n:], ": "))
		matched = slices.DeleteFunc(slices.Clone(rows), func(row bench.Row) bool { return !matchesPattern(pattern, row) })
	}
	return pattern, reason, matched
}

// parseCommands finds the commands that begin a line outside a code block.
// Authors with a repository association come first, so that other authors cannot exhaust the limits.
func parseCommands(comments []github.PullRequestComment) (found []command) {
	commandPattern := regexp.MustCompile(`(?i)^ {0,3}/fathom\s+accept\s+(\S.{0,1000})`)
	ignoredPattern := regexp.MustCompile("(?ms)<!--.*?-->|^ {0,3}(?:```|~~~).*?(?:^ {0,3}(?:```|~~~)|\\z)")
	for _, isAssociated := range []bool{true, false} {
		for _, comment := range comments {
			if comment.HasRepositoryAssociation != isAssociated || !strings.Contains(strings.ToLower(comment.Body), "/fathom") {
				continue
			}
			for line := range strings.Lines(ignoredPattern.ReplaceAllString(comment.Body, " ")) {
				if match := commandPattern.FindStringSubmatch(line); match != nil && len(found) < maxCommands {
					found = append(found, command{comment.Author, strings.Join(strings.Fields(match[1]), " ")})
				}
			}
		}
	}
	return found
}
