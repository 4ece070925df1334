package artifacts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/github"
)

const (
	baselineFile = "baseline.json"
	// maxDownloads bounds the number of unusable artifacts that one search downloads.
	maxDownloads = 3
)

// A BaselineStore loads and saves the baselines of Event.Branch.
// It reports failures as warnings, because a verdict does not depend on a baseline.
type BaselineStore struct {
	Store
	Event workflow.Event
	// IsMerging is set if the saved results are merged from parts, so that another job may save the same baseline.
	IsMerging bool
}

// BuildBaselineName returns the artifact name for the baselines of invocation on branch.
// Each paid model and set of workloads in settings has its own name.
func BuildBaselineName(invocation workflow.Invocation, branch string, settings config.Config) string {
	components := []string{invocation.Title(), branch}
	for _, suite := range settings.Suites {
		if suite.Kind == config.Agents && settings.Live.Paid() {
			components = append(append(components, settings.Live.Provider, settings.Live.ModelName()), suite.Workloads...)
		}
	}
	return baselinePrefix + workflow.BuildSlug(components...)
}

// Load returns the baseline called name of commit, or else of its nearest ancestor with
// a usable one, or nil. notes describes the artifacts that were skipped.
func (s BaselineStore) Load(ctx context.Context, name, commit string, settings config.Config) (stored *baseline.Baseline, notes []string) {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	index, err := s.listBaselines(ctx, name, commit)
	if err == nil && settings.Sampling.Shard.Count > 1 && len(index.ancestors) > 0 {
		index.ancestors, err = s.selectCreatedBeforeRun(ctx, index.ancestors)
	}
	var found baselineSearchResult
	if err == nil {
		found, err = s.findFirstUsable(ctx, index.ancestors)
	}
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		s.Step.Warnf("Going on without history, because no baseline could be read: %v.", err)
	}
	if found.stored != nil {
		labelRetainedResults(found.stored, settings.GetSamplingOptions().Filter)
	}
	return found.stored, found.notes
}

// A baselineIndex lists the baseline artifacts of one name, relative to one commit.
type baselineIndex struct {
	// lineage is the commit and its first parents, and ancestors their artifacts. Both are ordered nearest first.
	lineage   []string
	ancestors []github.Artifact
	// all is ordered newest first.
	all []github.Artifact
}

func (s BaselineStore) listBaselines(ctx context.Context, name, commit string) (index baselineIndex, err error) {
	if index.lineage, err = s.Client.ListFirstParents(ctx, commit); err != nil {
		return index, err
	}
	workflowPath, _, _ := strings.Cut(strings.TrimPrefix(s.Step.Getenv("GITHUB_WORKFLOW_REF"), s.Step.Getenv("GITHUB_REPOSITORY")+"/"), "@")
	index.all, err = s.Client.ListArtifacts(ctx, github.Source{Name: name, Branch: s.Event.Branch, Workflow: workflowPath}, index.lineage...)
	if errors.Is(err, github.ErrForbidden) {
		return index, fmt.Errorf("%w; give the job the permission `actions: read`", err)
	}
	getDistance := func(a github.Artifact) int { return slices.Index(index.lineage, a.Commit) }
	index.ancestors = slices.DeleteFunc(slices.Clone(index.all), func(a github.Artifact) bool { return getDistance(a) < 0 })
	slices.SortStableFunc(index.ancestors, func(a, b github.Artifact) int { return getDistance(a) - getDistance(b) })
	return index, err
}

// selectCreatedBeforeRun drops the artifacts created after the run, so that every
// shard uses the same baseline, even one that starts late or is re-run.
func (s BaselineStore) selectCreatedBeforeRun(ctx context.Context, artifacts []github.Artifact) ([]github.Artifact, error) {
	created, err := s.Client.GetRunCreationTime(ctx, s.RunID)
	return slices.DeleteFunc(artifacts, func(a github.Artifact) bool { return !a.Created.Before(created) }), err
}

type baselineSearchResult struct {
	// stored is the first usable baseline, or nil.
	stored *baseline.Baseline
	// notes has one entry for each unusable artifact before it.
	notes []string
}

// findFirstUsable skips unusable artifacts. It returns an error if a download fails for any other reason.
func (s BaselineStore) findFirstUsable(ctx context.Context, artifacts []github.Artifact) (found baselineSearchResult, err error) {
	for _, artifact := range artifacts[:min(maxDownloads, len(artifacts))] {
		if found.stored, err = downloadBaseline(ctx, s.Client, artifact); !errors.Is(err, github.ErrUnusable) {
			break
		}
		found.notes, err = append(found.notes, describeSkippedBaseline(artifact, err)), nil
	}
	if len(found.notes) > 0 {
		s.Step.Warnf("%s", strings.Join(found.notes, " "))
	}
	if found.stored != nil {
		fmt.Fprintf(s.Step, "Using the baseline of %.12s.\n", artifacts[len(found.notes)].Commit)
	}
	return found, err
}

func describeSkippedBaseline(artifact github.Artifact, err error) string {
	return fmt.Sprintf("The baseline of %.12s was skipped, because %v.", artifact.Commit, err)
}

func downloadBaseline(ctx context.Context, client *github.Client, artifact github.Artifact) (*baseline.Baseline, error) {
	files, err := client.Download(ctx, artifact, baselineFile)
	if err != nil {
		return nil, err
	}
	stored, err := baseline.Decode(bytes.NewReader(files[baselineFile]), artifact.Name+"/"+baselineFile)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", github.ErrUnusable, err)
	}
	// The baseline of an edited working tree names no commit.
	if stored.Commit != artifact.Commit && stored.Commit != "" {
		return nil, fmt.Errorf("%w: it measures commit %.12s", github.ErrUnusable, stored.Commit)
	}
	return stored, nil
}

// labelRetainedResults keeps the results that a filtered save retained from being
// judged as those of the commit and machine of stored. It ignores those that filter, if not nil, excludes.
func labelRetainedResults(stored *baseline.Baseline, filter func(suite, name string) bool) {
	isSelected := func(result bench.Result) bool { return filter == nil || filter(result.Suite, result.CaseName()) }
	latestCommit := stored.Commit
	for _, part := range stored.SplitByCode()[1:] {
		if !slices.ContainsFunc(part.Results.Results, isSelected) {
			continue
		}
		if part.Commit != latestCommit {
			stored.Commit = part.Commit
		}
		if _, isComparable := part.Host.Comparable(stored.Host); !isComparable {
			stored.Host.CPU = ""
		}
	}
}
