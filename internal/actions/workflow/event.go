package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/internal/jsonerror"
)

// An Event describes what triggered the workflow run.
type Event struct {
	Name string
	// Branch is the branch whose baselines apply: the pushed branch, or the target of Change. It is empty for a tag.
	Branch string
	// Change is nil if the step only measures a commit.
	Change *Change
	// CompletedRun is set for the workflow_run event, which measures nothing.
	CompletedRun *CompletedRun
}

// A Change is a commit to compare with a base.
type Change struct {
	// Head is the commit that receives the check.
	Head string
	// PullRequest is the number of the pull request that receives the comment, or 0.
	PullRequest int
	IsFork      bool
	// Base and QueuedPullRequest are set for a merge group.
	Base              string
	QueuedPullRequest int
	// BaseOverride is the tag, branch or commit that the input check-regression selects as the base.
	BaseOverride string
}

// A CompletedRun is the run that triggered a workflow_run event.
type CompletedRun struct {
	ID         int64
	Event      string
	Branch     string                                 `json:"head_branch"`
	Head       string                                 `json:"head_sha"`
	Repository struct{ Owner struct{ Login string } } `json:"head_repository"`
}

// payload holds the fields of GITHUB_EVENT_PATH that the Action reads.
type payload struct {
	PullRequest struct {
		Number     int
		Head, Base struct {
			SHA, Ref string
			Repo     struct {
				FullName string `json:"full_name"`
			}
		}
	} `json:"pull_request"`
	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	WorkflowRun CompletedRun `json:"workflow_run"`
}

// ReadEvent parses the event that triggered step. It returns an error for an unsupported event.
func ReadEvent(step *Step) (Event, error) {
	switch name := step.Getenv("GITHUB_EVENT_NAME"); name {
	case "push", "schedule", "workflow_dispatch":
		return Event{Name: name, Branch: parseBranch(step.Getenv("GITHUB_REF"))}, nil
	case "pull_request", "merge_group", "workflow_run":
		e, err := readPayload(name, step.Getenv("GITHUB_EVENT_PATH"))
		if err != nil {
			return Event{}, fmt.Errorf("GITHUB_EVENT_PATH: %w", err)
		}
		return e, nil
	case "pull_request_target":
		return Event{}, errors.New("refusing to run on pull_request_target, which would give a pull request's code your secrets and a write token; use pull_request")
	case "":
		return Event{}, errors.New("GITHUB_EVENT_NAME is not set: this command is for GitHub Actions; elsewhere, use fathom compare")
	default:
		return Event{}, fmt.Errorf("there is nothing to measure on the event %s; use push, pull_request, merge_group, schedule or workflow_dispatch", name)
	}
}

func readPayload(name, path string) (Event, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Event{}, err
	}
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("%s: %w", path, jsonerror.Explain(err, ""))
	}
	e := Event{Name: name}
	switch pr, group := p.PullRequest, p.MergeGroup; {
	case name == "pull_request" && pr.Number > 0 && IsCommitHash(pr.Head.SHA) && pr.Base.Ref != "":
		e.Branch, e.Change = pr.Base.Ref, &Change{Head: pr.Head.SHA, PullRequest: pr.Number, IsFork: pr.Head.Repo != pr.Base.Repo}
	case name == "merge_group" && IsCommitHash(group.HeadSHA) && IsCommitHash(group.BaseSHA):
		e.Branch, e.Change = parseBranch(group.BaseRef), &Change{Head: group.HeadSHA, Base: group.BaseSHA, QueuedPullRequest: parseQueuedPullRequest(group.HeadRef)}
	case name == "workflow_run" && p.WorkflowRun.ID > 0 && IsCommitHash(p.WorkflowRun.Head):
		e.CompletedRun = &p.WorkflowRun
	default:
		return Event{}, fmt.Errorf("%s lacks the commits or the number of a %s event", path, name)
	}
	return e, nil
}

// IsCommitHash reports whether text is a full SHA-1 or SHA-256 commit hash.
func IsCommitHash(text string) bool {
	return regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`).MatchString(text)
}

func parseBranch(ref string) string {
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// parseQueuedPullRequest returns the pull request number in ref, the branch of a merge queue, or 0.
func parseQueuedPullRequest(ref string) (number int) {
	if match := regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`).FindStringSubmatch(ref); match != nil {
		number, _ = strconv.Atoi(match[1])
	}
	return number
}
