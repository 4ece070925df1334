package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/suites/scenario"
	"github.com/org/fathom-bench/internal/workspace"
)

// A session is a plan with its workspace and its prepared sides.
type session struct {
	*plan
	workspace     *workspace.Workspace
	guard         *isolation.Guard
	outputWatcher *workspace.OutputWatcher
	// base is nil until it is prepared.
	base, head   *side
	openSamplers []bench.Suite
}

// A copyHook is called with the files of head's copy, before anything is added to the copy or changed in it.
type copyHook func(ctx context.Context, w *workspace.Workspace, files []string) error

// prepareHead plans the run, opens a session and prepares head in it. afterCopy may be nil. The caller must close the session.
func (r Run) prepareHead(ctx context.Context, mode suites.Mode, afterCopy copyHook) (*session, error) {
	if err := r.CheckModelCost(mode.IsAgainstCommit()); err != nil {
		return nil, err
	}
	p := r.buildPlan(mode)
	w, err := workspace.Open(ctx, p.getWorkspaceOptions())
	if err != nil {
		return nil, err
	}
	s := &session{
		plan: p, workspace: w, guard: isolation.NewGuard(w, p.getIsolationOptions()),
		outputWatcher: &workspace.OutputWatcher{Workspace: w}, head: &side{Side: &workspace.Side{IsHead: true}},
	}
	s.reportProgress(bench.Progress{Stage: "preparing"})
	if err = s.copyHead(ctx, afterCopy); err == nil {
		err = s.setUpHead(ctx)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	for _, sampler := range s.openSamplers {
		_ = sampler.Close() // its files are removed with the workspace in any case
	}
	s.outputWatcher.Close()
	s.guard.Close()
	s.workspace.Close()
}

// copyHead copies the working tree, with the ignored files that both sides start with, unless head can run in place.
func (s *session) copyHead(ctx context.Context, afterCopy copyHook) (err error) {
	w, head := s.workspace, s.head.Side
	needsIsolation := s.needsIsolation(w.Repo != nil)
	overwritesUserFile := w.Repo != nil && s.hasSelection(func(sel *selection) bool {
		path := w.ResolvePath(sel.getResultsPath())
		return sel.writesResults() && fspath.IsWithin(w.Root, path) && fspath.Exists(path)
	})
	var files, untracked []string
	if w.Root != "" && (needsIsolation || overwritesUserFile) {
		head.Root = w.GetCopyRoot(workspace.Head)
		if s.CommitOnly && s.HasBase && w.Repo != nil {
			files, untracked, err = w.CopyHeadCommit(ctx, head.Root)
		} else {
			files, err = w.CopyWorkingTree(ctx, head.Root)
		}
	}
	if err == nil && !s.HasBase {
		err = w.ConfirmCleanState(ctx)
	}
	if err != nil || head.Root == "" {
		return err
	}
	if afterCopy != nil {
		if err := afterCopy(ctx, w, files); err != nil {
			return err
		}
	}
	if s.HasBase {
		s.guard.WatchWorkingTree(files)
	}
	if !needsIsolation { // the copy only protects the user's result file
		return cmp.Or(s.completeCopy(ctx, head), s.guard.Ignored.LinkEntries(ctx, head))
	}
	if err := s.guard.Ignored.SelectFiles(ctx, untracked); err != nil {
		return err
	}
	return s.completeCopy(ctx, head)
}

// completeCopy adds the run's directory and the selected ignored files to the copy of target.
func (s *session) completeCopy(ctx context.Context, target *workspace.Side) error {
	if err := os.MkdirAll(filepath.Join(target.Root, s.workspace.Subdirectory), 0o755); err != nil {
		return err
	}
	return s.guard.Ignored.CopySelectedFiles(ctx, target)
}

// setUpHead sets up head, and adds the built-in scenarios if they are selected or if there is nothing else to measure.
func (s *session) setUpHead(ctx context.Context) error {
	if err := cmp.Or(setUpSide(ctx, s, s.head), s.outputWatcher.CheckUnread()); err != nil {
		return err
	}
	if s.head.err != nil {
		return fmt.Errorf("head %w", s.head.err)
	}
	c := s.Config
	if !s.MeasuresFathom || s.hasSelection((*selection).runsScenarios) || (c.Scenarios == nil && len(c.Suites)+len(s.head.suites) > 0) {
		return nil
	}
	builtIn, err := s.createBuiltInScenarios(scenario.Options{})
	s.head.suites = append(s.head.suites, builtIn...)
	return err
}

// createBuiltInScenarios returns the selected scenarios on the fathom executor that opts describes.
func (s *session) createBuiltInScenarios(opts scenario.Options) (builtIn []suite, err error) {
	opts.Temp = s.workspace.Temp
	created, err := suites.CreateScenarios(s.Config.Scenarios, opts)
	for _, one := range created {
		builtIn, s.openSamplers = append(builtIn, suite{Suite: one}), append(s.openSamplers, one.Benchmarks)
	}
	return builtIn, err
}

// prepareBaseCommit exports commit and sets it up as s.base.
func (s *session) prepareBaseCommit(ctx context.Context, commit string) error {
	w := s.workspace
	if w.Repo == nil {
		return fmt.Errorf("%s is %w", w.Dir, checkout.ErrNotRepository)
	}
	if err := w.Repo.Export(ctx, commit, w.GetCopyRoot(workspace.Base)); err != nil {
		return fmt.Errorf("base %.12s could not be checked out: %w", commit, err)
	}
	return s.setUpBase(ctx)
}

// setUpBase sets up the source that has been written to base's copy as s.base.
func (s *session) setUpBase(ctx context.Context) error {
	s.base = &side{Side: &workspace.Side{Root: s.workspace.GetCopyRoot(workspace.Base)}}
	if err := s.completeCopy(ctx, s.base.Side); err != nil {
		return err
	}
	return setUpSide(ctx, s, s.base)
}
