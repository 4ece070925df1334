// Package acceptance implements the "/fathom accept PATTERN: reason" comment, with which
// a maintainer allows a regression or the removal of a benchmark.
package acceptance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/github"
)

const (
	// maxPermissionLookups bounds the API requests that comments cause.
	maxPermissionLookups = 5
	maxRejections        = 3
)

// A Client reads a pull request's comments and their authors' permissions.
type Client interface {
	ListComments(ctx context.Context, pullRequest int) ([]github.PullRequestComment, error)
	CanWrite(ctx context.Context, login string) (bool, error)
}

// A Resolver applies the accept commands of one pull request.
type Resolver struct {
	Client Client
	// PullRequest is 0 for a change without a pull request, where nothing is accepted.
	PullRequest int
	// TriggeringActor is the user who started the run. That user's commands are processed
	// first, because GitHub does not show the association of a private organization member.
	TriggeringActor string
}

// Apply returns a copy of c whose accepted rows are exactly those that the current comments accept.
// Acceptances already in c are discarded, because another job's envelope may be stale or forged.
// If rows still need acceptance, rejections describes the first commands that had no effect.
// result is valid even if err is not nil.
func (r Resolver) Apply(ctx context.Context, c *bench.Comparison) (result *bench.Comparison, rejections []string, err error) {
	c = bench.ApplyAcceptances(c, nil)
	var candidates []bench.Row
	for _, row := range c.Rows {
		if row.NeedsAcceptance() {
			candidates = append(candidates, row)
		}
	}
	if len(candidates) == 0 || r.PullRequest == 0 {
		return c, nil, nil
	}
	accepted, rejections, err := r.resolveCommands(ctx, candidates)
	c = bench.ApplyAcceptances(c, accepted)
	if !slices.ContainsFunc(c.Rows, bench.Row.NeedsAcceptance) {
		return c, nil, err
	}
	return c, rejections[:min(maxRejections, len(rejections))], err
}

// resolveCommands returns the acceptances for rows, and one sentence for each rejected command.
func (r Resolver) resolveCommands(ctx context.Context, rows []bench.Row) (accepted map[bench.Key]bench.Acceptance, rejections []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	comments, err := r.Client.ListComments(ctx, r.PullRequest)
	if err != nil {
		return nil, nil, err
	}
	for i, comment := range comments {
		comments[i].HasRepositoryAssociation = comment.HasRepositoryAssociation || comment.Author == r.TriggeringActor
	}
	type permission struct {
		canWrite bool
		err      error
	}
	permissions := map[string]permission{}
	accepted = map[bench.Key]bench.Acceptance{}
	for _, command := range parseCommands(comments) {
		pattern, reason, matched := command.selectRows(rows)
		access, isKnown := permissions[command.author]
		if !isKnown && len(matched) > 0 && reason != "" && len(permissions) < maxPermissionLookups {
			access.canWrite, access.err = r.Client.CanWrite(ctx, command.author)
			if access.err != nil && !errors.Is(access.err, github.ErrForbidden) {
				return accepted, rejections, access.err
			}
			permissions[command.author], isKnown = access, true
		}
		var cause string
		switch {
		case reason == "":
			cause = "gave no reason after a colon"
		case len(matched) == 0:
			cause = "that matches no regressed or removed benchmark"
		case !isKnown:
			cause = fmt.Sprintf("permissions are looked up for only %d commenters; whoever runs the job again is among them", maxPermissionLookups)
		case access.err != nil:
			cause = "this job's token may not look up their permission"
		case !access.canWrite:
			cause = "has no write access"
		default:
			for _, row := range matched {
				accepted[row.Key()] = bench.Acceptance{By: command.author, Reason: fmt.Sprintf("%.300s", reason)}
			}
			continue
		}
		rejections = append(rejections, fmt.Sprintf("%s asked to accept %.80s, but %s.", command.author, pattern, cause))
	}
	return accepted, rejections, nil
}
