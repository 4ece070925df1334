package fileaccess

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func createTree(t *testing.T, names ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func watchTree(t *testing.T, root string) *Watcher {
	t.Helper()
	watcher, err := Watch(append(ListDirectories(root, func(directory string) bool { return filepath.Base(directory) == "skipped" }), "/does/not/exist"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(watcher.Close)
	return watcher
}

func TestWatcherRecordsAccessesOfOtherProcesses(t *testing.T) {
	root := createTree(t, "read", "unread", "replaced", "a/linked", "a/executed", "listed/entry", "skipped/file",
		"node_modules/@scope/p/package.json", "node_modules/@scope/p/lib/index.js")
	watcher := watchTree(t, root)
	command := exec.Command("/bin/sh", "-ec", `ln -s a/linked link; cat read link skipped/file node_modules/@scope/p/package.json node_modules/@scope/p/lib/index.js
		a/executed; ls listed; echo >new; cat new; mv new replaced; cat replaced`)
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	expected := Accesses{
		Files:       []string{root + "/a/executed", root + "/a/linked", root + "/node_modules/@scope/p/package.json", root + "/read"},
		Directories: []string{root + "/listed"},
	}
	if difference := cmp.Diff(expected, watcher.TakeAccesses()); difference != "" {
		t.Error(difference)
	}
	if difference := cmp.Diff(Accesses{}, watcher.TakeAccesses()); difference != "" {
		t.Errorf("second call: %s", difference)
	}
	watcher.Close()
	if !watcher.TakeAccesses().Incomplete {
		t.Error("a closed watcher claims to be complete")
	}
}

func TestWatcherReportsQueueOverflow(t *testing.T) {
	var queueLength int
	if limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events"); err == nil {
		_, _ = fmt.Sscan(string(limit), &queueLength)
	}
	if queueLength == 0 || queueLength > 1<<17 {
		t.Skipf("the queue holds %d events", queueLength)
	}
	root := createTree(t, "0", "1")
	watcher := watchTree(t, root)
	watcher.mutex.Lock() // keeps the queue from being read
	for i := range queueLength + 1 {
		_, _ = os.ReadFile(filepath.Join(root, fmt.Sprint(i%2)))
	}
	watcher.mutex.Unlock()
	if !watcher.TakeAccesses().Incomplete {
		t.Error("expected an incomplete result")
	}
}
