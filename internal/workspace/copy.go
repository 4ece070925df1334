package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/org/fathom-bench/internal/checkout"
)

// A Label names one copy of the project. Base and Head have the same length,
// because the length of a path affects allocation sizes.
type Label string

// The copies.
const (
	Base Label = "base"
	Head Label = "head"
	// Snapshot is head's source before set-up, which a saved baseline stores.
	Snapshot Label = "kept"
)

// GetCopyRoot returns the top-level directory of the copy with the given label.
func (w *Workspace) GetCopyRoot(label Label) string {
	return filepath.Join(w.Temp, string(label), "src", filepath.Base(w.Root))
}

// CopyWorkingTree copies the files that git does not ignore to destination, and returns their names.
func (w *Workspace) CopyWorkingTree(ctx context.Context, destination string) (files []string, err error) {
	if w.Repo != nil {
		files, err = w.Repo.ListFiles(ctx, w.IsFathomOutput)
	} else {
		files, err = checkout.ListProjectFiles(w.Root, w.IsFathomOutput)
	}
	if err == nil {
		err = checkout.CopyFiles(ctx, os.DirFS(w.Root), files, destination)
	}
	if err != nil {
		return nil, fmt.Errorf("copying the working tree: %w", err)
	}
	return files, nil
}

// CopyHeadCommit copies the files of w.HeadCommit to destination. It returns their names, and
// those of the untracked files that it left out. It requires a repository and [Options.CommitOnly].
func (w *Workspace) CopyHeadCommit(ctx context.Context, destination string) (tracked, untracked []string, err error) {
	files, err := w.Repo.ListFiles(ctx, w.IsFathomOutput)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range files {
		if w.trackedFiles[name] {
			tracked = append(tracked, name)
		} else {
			untracked = append(untracked, name)
		}
	}
	if w.IsClean {
		return tracked, untracked, checkout.CopyFiles(ctx, os.DirFS(w.Root), tracked, destination)
	}
	return tracked, untracked, w.Repo.Export(ctx, w.HeadCommit, destination)
}

// updateCleanState sets w.HeadCommit and w.IsClean.
func (w *Workspace) updateCleanState(ctx context.Context) (err error) {
	if w.options.CommitOnly && w.trackedFiles == nil {
		if w.trackedFiles, err = w.Repo.ListTrackedFiles(ctx); err != nil {
			return err
		}
	}
	w.HeadCommit, w.IsClean, err = w.Repo.GetHeadState(ctx, func(name string) bool {
		isFromEarlierStep := w.trackedFiles != nil && !w.trackedFiles[name]
		return isFromEarlierStep || w.IsFathomOutput(name) || w.IsResultFile(name) || w.IsRedirectedOutput(name)
	})
	return err
}

// ConfirmCleanState clears w.IsClean if the working tree has been edited since Open,
// or if git is configured to skip some files when it looks for edits.
func (w *Workspace) ConfirmCleanState(ctx context.Context) error {
	if !w.IsClean {
		return nil
	}
	commit := w.HeadCommit
	if err := w.updateCleanState(ctx); err != nil {
		return err
	}
	mayHideEdits, err := w.Repo.MayHideEdits(ctx)
	w.IsClean = w.IsClean && w.HeadCommit == commit && !mayHideEdits
	return err
}
