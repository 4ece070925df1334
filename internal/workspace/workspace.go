// Package workspace manages the temporary directory of one run: a copy of the project
// for each side of a comparison, and the environment in which commands run there.
//
// Head is copied too, so that the two sides differ only in their code and the
// user's working tree is never modified.
package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench/gotest"
	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/fspath"
)

// Options describes the project to open. Relative paths are relative to Dir.
type Options struct {
	// Dir is the directory to measure.
	Dir string
	// Env is the process environment. Measured code gets it without credentials.
	// FetchEnv is added to it for module downloads only.
	Env, FetchEnv []string
	// CommitOnly means that uncommitted files were left by an earlier CI step, and are not edits.
	CommitOnly bool
	// UsesDirAsRoot makes Dir the project root if it is in neither a repository nor a Go module.
	UsesDirAsRoot bool
	// OutputFile, ProfileDir and BaselineDir are where fathom writes. They are left out of the copies.
	OutputFile, ProfileDir, BaselineDir string
	// ResultFiles lists the files from which suites read results. They do not count as edits.
	ResultFiles []string
}

// A Workspace is a project and the temporary directory that holds its copies. Paths have no symbolic links.
type Workspace struct {
	// Dir is the directory to measure.
	Dir string
	// Root is the project's top-level directory, and Subdirectory is Dir relative to it. Both are empty if there is no project.
	Root, Subdirectory string
	// Repo is nil outside a git repository.
	Repo *checkout.Repo
	// HeadCommit is the commit that is checked out. IsClean is set if the working tree equals it.
	HeadCommit string
	IsClean    bool
	// Temp is the temporary directory.
	Temp      string
	StartTime time.Time

	options       Options
	tempDirectory *checkout.TempDirectory
	// trackedFiles is nil unless options.CommitOnly is set.
	trackedFiles map[string]bool
}

// Open finds the project that contains options.Dir, and creates the temporary directory. The caller must call Close.
func Open(ctx context.Context, options Options) (w *Workspace, err error) {
	w = &Workspace{options: options, StartTime: time.Now()}
	if w.Dir, err = getRealPath(options.Dir); err != nil {
		return nil, err
	}
	switch repo, err := checkout.Open(ctx, w.Dir, options.Env); {
	case errors.Is(err, checkout.ErrNotRepository):
		if w.Root = gotest.FindProjectRoot(w.Dir); w.Root == "" && options.UsesDirAsRoot {
			w.Root = w.Dir
		}
	case err != nil:
		return nil, err
	default:
		w.Repo, w.Root = repo, repo.Root
		if err := w.updateCleanState(ctx); err != nil {
			return nil, err
		}
	}
	if w.Root != "" {
		if w.Subdirectory, err = filepath.Rel(w.Root, w.Dir); err != nil {
			return nil, err
		}
	}
	parent, err := getRealPath(os.TempDir())
	if err != nil {
		return nil, err
	}
	if w.tempDirectory, err = checkout.CreateTempDirectory(parent); err != nil {
		return nil, err
	}
	w.Temp = w.tempDirectory.Path
	return w, nil
}

// Close removes the temporary directory.
func (w *Workspace) Close() {
	_ = w.tempDirectory.Close() // the next run removes what is left
}

func getRealPath(directory string) (string, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(directory)
}

// ResolvePath returns the absolute path in the working tree of file, which is absolute or relative to w.Dir.
func (w *Workspace) ResolvePath(file string) string {
	return fspath.MakeAbsolute(w.Dir, fspath.ResolveLinks(file))
}

// IsFathomOutput reports whether fathom itself writes name, a slash-separated path relative to w.Root.
func (w *Workspace) IsFathomOutput(name string) bool {
	file := filepath.Join(w.Root, name)
	directory, extension := filepath.Dir(file), path.Ext(name)
	baselineDirectory := fspath.MakeAbsolute(w.Dir, w.options.BaselineDir)
	return slices.Contains(strings.Split(name, "/"), ".fathom") || fspath.IsWithin(w.Temp, file) ||
		file == fspath.MakeAbsolute(w.Dir, w.options.OutputFile) ||
		(directory == fspath.MakeAbsolute(w.Dir, w.options.ProfileDir) && extension == ".pprof") ||
		directory == filepath.Join(baselineDirectory, "kept") ||
		(directory == baselineDirectory && directory != w.Root && extension == ".json")
}

// IsResultFile reports whether name, relative to w.Root, is one of [Options.ResultFiles].
func (w *Workspace) IsResultFile(name string) bool {
	return slices.ContainsFunc(w.options.ResultFiles, func(file string) bool { return w.ResolvePath(file) == filepath.Join(w.Root, name) })
}

// IsRedirectedOutput reports whether name, relative to w.Root, is this process's standard output or standard error.
func (w *Workspace) IsRedirectedOutput(name string) bool {
	file, err := os.Stat(filepath.Join(w.Root, name))
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(info, file)
	})
}
