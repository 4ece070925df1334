package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/workspace"
)

// GetBaselineStore returns the store of named baselines.
func (r Run) GetBaselineStore() baseline.Store { return baseline.Store{Dir: r.Config.BaselineDir} }

// SaveBaseline measures the working tree and saves it as the baseline name, which retains the earlier
// results that the run did not select. It returns the results even if it cannot save them.
func (r Run) SaveBaseline(ctx context.Context, name string) (*bench.Results, error) {
	previous, err := r.GetBaselineStore().LoadForUpdate(name)
	if err != nil {
		return nil, err
	}
	var snapshotFiles []string
	// Head's copy is what gets measured, and set-up has not modified it yet.
	snapshotEdits := func(ctx context.Context, w *workspace.Workspace, files []string) error {
		if w.IsClean {
			return nil
		}
		snapshotFiles = files
		return checkout.CopyFiles(ctx, os.DirFS(w.GetCopyRoot(workspace.Head)), files, w.GetCopyRoot(workspace.Snapshot))
	}
	s, err := r.prepareHead(ctx, suites.Mode{MeasuresFathom: true}, snapshotEdits)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.checkSameModelInAllParts(name, previous); err != nil {
		return nil, err
	}
	results, err := measureHead(ctx, s)
	if results != nil && !s.workspace.IsClean {
		results.Commit = ""
	}
	if err != nil {
		return results, err
	}
	err = r.GetBaselineStore().Update(name, func(latest *baseline.Baseline) (_ *baseline.Baseline, err error) {
		if err := cmp.Or(s.checkSameModelInAllParts(name, latest), checkSavable(results, latest)); err != nil {
			return nil, err
		}
		b := baseline.New(results, latest)
		if latest != nil {
			isDeselectedAgent := newDeselectedAgentTest(s.plan, results)
			b.RetainResults(latest, func(r bench.Result) bool {
				return isSelected(s, r) && !results.Shard.IsAssignedElsewhere(r) && !isDeselectedAgent(r)
			})
		}
		b.Kept, err = storeCode(ctx, s, snapshotFiles)
		return b, err
	})
	if err != nil {
		return results, fmt.Errorf("baseline %q was not saved: %w", name, err)
	}
	return results, nil
}

// storeCode stores what a check needs to run head's code again. snapshotFiles is nil if the working tree is a commit.
func storeCode(ctx context.Context, s *session, snapshotFiles []string) (kept baseline.Kept, err error) {
	ranProjectCode := slices.ContainsFunc(s.head.suites, func(one suite) bool { return !one.isBuiltIn() }) ||
		slices.ContainsFunc(s.head.files, func(file suite) bool { return file.ResultFile.IsFromSetup })
	if snapshotFiles != nil && ranProjectCode {
		if kept.Source, err = s.GetBaselineStore().KeepSource(ctx, s.workspace.GetCopyRoot(workspace.Snapshot), snapshotFiles); err != nil {
			return kept, err
		}
	}
	canRerunAgentLoop := s.callsModel() && !s.Config.Live.Paid()
	if !canRerunAgentLoop && !slices.ContainsFunc(s.head.suites, suite.isBuiltIn) {
		return kept, nil
	}
	executable, err := os.Executable()
	if err == nil {
		kept.Executable, err = s.GetBaselineStore().KeepExecutable(executable)
	}
	return kept, err
}

// checkSavable returns an error if results are incomplete, or lack a benchmark that previous, which may be nil, has.
func checkSavable(results *bench.Results, previous *baseline.Baseline) error {
	if len(results.Results) == 0 {
		return errors.New("nothing could be measured")
	}
	if previous != nil && results.IsTruncated(&previous.Results) {
		return errors.New("the harness's output is truncated: it lacks a closing line that the baseline's had")
	}
	for _, f := range results.Failures {
		if f.ReasonCode == bench.ReasonHalted {
			return errors.New("the run was " + f.Reason)
		}
		if previous != nil && slices.ContainsFunc(previous.Results.Results, func(r bench.Result) bool {
			return r.Suite == f.Suite && (f.Name == "" || r.Name == f.Name || r.Case == f.Name || r.Framework == f.Name)
		}) {
			return errors.New("it holds results for a benchmark that fails now")
		}
	}
	return nil
}
