//go:build unix

package checkout

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// RestoreOwner changes the owner of the files that root created in .git to the repository's owner,
// whose git commands would otherwise fail on them.
func (r *Repo) RestoreOwner(ctx context.Context) error {
	if os.Geteuid() != 0 {
		return nil
	}
	dir, err := r.getGitPath(ctx, "")
	if err != nil {
		return err
	}
	var owner *syscall.Stat_t
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		stat := info.Sys().(*syscall.Stat_t)
		if owner == nil {
			owner = stat
		}
		switch {
		case owner.Uid == 0:
			return fs.SkipAll
		case stat.Uid == 0:
			return os.Lchown(path, int(owner.Uid), int(owner.Gid))
		}
		return nil
	})
}
