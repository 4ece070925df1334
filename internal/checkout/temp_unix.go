//go:build unix

package checkout

import (
	"io/fs"
	"os"
	"syscall"
)

// isOwnedByUser reports whether entry belongs to the current user. Another user
// could replace a directory with a symbolic link while it is being removed.
func isOwnedByUser(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
