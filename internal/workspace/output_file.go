package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/fileaccess"
	"github.com/org/fathom-bench/internal/fspath"
)

// An OutputWatcher detects measured code that reads [Options.OutputFile], which the report
// would overwrite. Only a run shows whether a script or a benchmark reads it.
type OutputWatcher struct {
	Workspace *Workspace
	watcher   *fileaccess.Watcher
}

// AddSide copies the output file, if it exists, to side. On head it then watches the file.
func (o *OutputWatcher) AddSide(ctx context.Context, side *Side) error {
	w := o.Workspace
	path := fspath.ResolveLinks(fspath.MakeAbsolute(w.Dir, w.options.OutputFile))
	if info, err := os.Stat(path); w.options.OutputFile == "" || err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to overwrite
	}
	if names := fspath.GetRelativeNames(w.Root, path); side.Root != "" && len(names) > 0 {
		if err := checkout.CopyFiles(ctx, os.DirFS(w.Root), names, side.Root); err != nil {
			return fmt.Errorf("--output-file: %w", err)
		}
		path = filepath.Join(side.Root, names[0])
	}
	if side.IsHead {
		o.watcher, _ = fileaccess.Watch([]string{path}) // the files that commands name have been checked already
	}
	return nil
}

// CheckUnread returns an error if the output file has been opened since the previous call.
func (o *OutputWatcher) CheckUnread() error {
	if len(o.watcher.TakeAccesses().Files) == 0 {
		return nil
	}
	return fmt.Errorf("--output-file: the measured code opens %s, which the report would overwrite; name another file", o.Workspace.options.OutputFile)
}

// DiscardAccesses forgets the accesses so far, after fathom itself has read the file.
func (o *OutputWatcher) DiscardAccesses() { o.watcher.TakeAccesses() }

// Close stops watching.
func (o *OutputWatcher) Close() { o.watcher.Close() }
