// Package pipeline runs the stages behind the command line and the Action, each in the
// file of its name: plan, prepare, pair, sample, judge, explain. [Run.Compare] is the whole sequence.
//
// It knows the kinds of suite only through package suites, and leaves every verdict to [bench.Evaluate].
package pipeline

import (
	"context"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/suites"
)

// A Run is the input of the pipeline.
type Run struct {
	Config config.Config
	// Dir is the directory to measure.
	Dir string
	// Env is the process environment. Measured code gets it without credentials.
	Env []string
	// FetchEnv is added to Env for module downloads only.
	FetchEnv []string
	// MeasuresRunner adds the built-in scenarios as a description of the machine, unless Config selects no scenario.
	MeasuresRunner bool
	// CommitOnly means that uncommitted files were left by an earlier step of a CI job, and are not
	// part of the change. A comparison then omits edits, and treats untracked files as ignored.
	CommitOnly bool
	// UsesBaseRules means that Config was read from base's file, not from head's.
	UsesBaseRules bool
	// ModelCalls may be nil. Runs that share one share a cost limit.
	ModelCalls *ModelCalls
	Progress   func(bench.Progress)
}

// A Base is the version to compare with.
type Base struct {
	Commit string
	// Stored, if not nil, is the baseline of Commit or of an ancestor.
	// Its results are used for any suite that Commit can no longer run.
	Stored *baseline.Baseline
}

// Compare compares the working tree with a commit.
func (r Run) Compare(ctx context.Context, against Base) (*bench.Comparison, error) {
	s, err := r.prepareHead(ctx, suites.Mode{HasBase: true}, nil)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.prepareBaseCommit(ctx, against.Commit); err != nil {
		return nil, err
	}
	c, err := compareSides(ctx, s, against)
	if err != nil {
		return nil, err
	}
	c.Notes = append(c.Notes, describeRuleChanges(s)...)
	c.Reproduce = formatReproduceCommands(s.Config, s.workspace.Subdirectory, against.Commit)
	return c, addRunnerComparison(ctx, s, c, against.Stored)
}

// compareSides runs the stages that follow the preparation of both sides of s.
func compareSides(ctx context.Context, s *session, against Base) (*bench.Comparison, error) {
	pairs, err := pairSuites(ctx, s)
	if err != nil {
		return nil, err
	}
	prepareDuration := time.Since(s.workspace.StartTime)
	against.Stored = s.dropOtherModelResults(against.Stored)
	evidence, opts, err := collectEvidence(ctx, s, pairs, against)
	if err != nil {
		return nil, err
	}
	c, err := judgeEvidence(s, evidence, opts, against)
	if err != nil {
		return nil, err
	}
	c.Timing.Prepare = prepareDuration
	return explainRegressions(ctx, s, pairs, c), context.Cause(ctx)
}

// Bench measures the working tree.
func (r Run) Bench(ctx context.Context) (*bench.Results, error) {
	s, err := r.prepareHead(ctx, suites.Mode{MeasuresFathom: !r.MeasuresRunner}, nil)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return measureHead(ctx, s)
}

// FindMergeBase returns the merge base of ref and HEAD.
func (r Run) FindMergeBase(ctx context.Context, ref string) (string, error) {
	repo, err := checkout.Open(ctx, r.Dir, r.Env)
	if err != nil {
		return "", err
	}
	if _, err := repo.ResolveCommit(ctx, ref); err != nil {
		return "", err
	}
	return repo.FindMergeBase(ctx, ref, "HEAD")
}
