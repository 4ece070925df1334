package checkout

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
)

// FollowLine returns the number that a line of a file in commit from has in
// commit to, or 0 if it is not there.
func (r *Repo) FollowLine(ctx context.Context, from, to, file string, line int) (int, error) {
	diff, err := r.runGit(ctx, nil, "diff-tree", "--patch", "--unified=0", "--end-of-options", from, to, "--", ":(literal)"+file)
	if err != nil {
		return 0, err
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1"))
		return n
	}
	moved := line
	for _, hunk := range regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`).FindAllStringSubmatch(diff, -1) {
		// A hunk that removes nothing starts after its line.
		switch start, removed, added := number(hunk[1]), number(hunk[2]), number(hunk[3]); {
		case line >= start+max(removed, 1):
			moved += added - removed
		case line >= start && removed > 0:
			return 0, nil
		}
	}
	return moved, nil
}
