//go:build unix

package tools_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/org/fathom-bench/executor/tools"
)

func TestFileWriteKeepsOwner(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{"f": "old"})
	path := filepath.Join(w.dir, "f")
	if err := os.Chown(path, 1001, 1002); err != nil {
		t.Skip("changing a file's owner needs root:", err)
	}
	w.callTool("file_write", args{"path": "f", "content": "new"})
	var stat syscall.Stat_t
	assertNoError(t, syscall.Stat(path, &stat))
	if stat.Uid != 1001 || stat.Gid != 1002 || w.readFile("f") != "new" {
		t.Errorf("owner %d:%d and content %q, expected 1001:1002 and \"new\"", stat.Uid, stat.Gid, w.readFile("f"))
	}
}
