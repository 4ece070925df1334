//go:build unix

package tools

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner sets the owner and group of the file name to those of original, if the process has
// permission.
func copyOwner(root *os.Root, name string, original fs.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok && root.Chown(name, int(stat.Uid), int(stat.Gid)) != nil {
		_ = root.Chown(name, -1, int(stat.Gid)) // only root may change the owner, but any member may set the group
	}
}
