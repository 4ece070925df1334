package isolation

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/fileaccess"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// A WorkingTreeWatcher observes accesses to the working tree. Both sides
// run in copies, so base has no reason to open a file there.
type WorkingTreeWatcher struct {
	workspace *workspace.Workspace
	ignored   *IgnoredFiles
	watcher   *fileaccess.Watcher
}

// IsActive is false if there is no base, or if accesses cannot be observed on this system.
func (t *WorkingTreeWatcher) IsActive() bool { return t.watcher != nil }

func (t *WorkingTreeWatcher) startWatching(toolDirectories []string) {
	w := t.workspace
	directories := fileaccess.ListDirectories(w.Root, func(directory string) bool {
		return filepath.Base(directory) == ".git" || directory == w.Temp || slices.Contains(toolDirectories, directory) || isPythonEnvironment(directory)
	})
	t.watcher, _ = fileaccess.Watch(append(directories, filepath.Join(w.Root, ".git"))) // on failure the static checks apply
}

// listAccesses calls run, and returns the names of the working tree's files that were opened meanwhile.
func (t *WorkingTreeWatcher) listAccesses(run func()) []string {
	t.watcher.TakeAccesses()
	run()
	return fspath.GetRelativeNames(t.workspace.Root, t.watcher.TakeAccesses().Files...)
}

// FindAccess calls run. It returns the name of a file in the working tree that was
// opened meanwhile and that is ignored or differs from base's version, or "".
func (t *WorkingTreeWatcher) FindAccess(run func()) string {
	return t.findHeadVersion(t.listAccesses(run))
}

func isGitFile(name string) bool { return name == ".git" || strings.HasPrefix(name, ".git/") }

// findHeadVersion returns one of opened of which base has no equal tracked version, or "".
func (t *WorkingTreeWatcher) findHeadVersion(opened []string) string {
	if len(opened) == 0 {
		return ""
	}
	w := t.workspace
	executable, _ := os.Executable() // it runs the built-in agent loop, and may have been built in the working tree
	// Python reads an editable install's metadata whichever side's modules it imports,
	// and a shell prompt or an editor runs git status.
	metadata := regexp.MustCompile(`\.egg-info/|(^|/)\.git(ignore|attributes|modules)$`)
	ignored := t.ignored.FilterDerivable(opened)
	slices.Sort(ignored)
	for _, name := range opened {
		file := filepath.Join(w.Root, name)
		if file == executable || isGitFile(name) || w.IsFathomOutput(name) || metadata.MatchString(name) || t.isBeingEdited(name) {
			continue
		}
		if _, isIgnored := slices.BinarySearch(ignored, name); isIgnored || !checkout.AreFilesEqual(file, filepath.Join(w.GetCopyRoot(workspace.Base), name)) {
			return name
		}
	}
	return ""
}

// isBeingEdited reports whether the source file name was saved during this run, which
// explains accesses to it: editors and language servers read what they write.
func (t *WorkingTreeWatcher) isBeingEdited(name string) bool {
	info, err := os.Stat(filepath.Join(t.workspace.Root, name))
	if err != nil { // an editor's temporary file
		return true
	}
	_, isSource := slices.BinarySearch(t.ignored.headFiles, name)
	return isSource && info.ModTime().After(t.workspace.StartTime) && info.ModTime().Before(time.Now())
}
