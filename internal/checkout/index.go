package checkout

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"unicode"
)

// MayHideEdits reports whether the working tree has a file whose edits git status
// would not show, because it is marked assume-unchanged or skip-worktree.
// The files that a sparse checkout leaves out do not count.
func (r *Repo) MayHideEdits(ctx context.Context) (bool, error) {
	list, err := r.runGit(ctx, nil, "ls-files", "-v", "-z", "--recurse-submodules")
	return slices.ContainsFunc(splitNullSeparated(list), func(entry string) bool {
		tag, name := rune(entry[0]), entry[len("T "):]
		if unicode.ToUpper(tag) != 'S' {
			return unicode.IsLower(tag)
		}
		_, err := os.Lstat(filepath.Join(r.Root, name))
		return err == nil
	}), err
}

// ListTrackedFiles returns the set of files in the index, and in those of the submodules.
func (r *Repo) ListTrackedFiles(ctx context.Context) (map[string]bool, error) {
	list, err := r.runGit(ctx, nil, "ls-files", "-z", "--recurse-submodules")
	tracked := map[string]bool{}
	for _, name := range splitNullSeparated(list) {
		tracked[name] = true
	}
	return tracked, err
}
