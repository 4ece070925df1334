package pipeline

import (
	"path/filepath"
	"strings"

	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/suites"
)

// ListInputFiles returns the paths that the run may read, which no output may replace. Some
// may be empty or not exist.
func (r Run) ListInputFiles() []string {
	c := r.Config
	paths := append(r.GetBaselineStore().ListFiles(), c.File, c.Live.PriceFile)
	for _, name := range []string{c.SaveBaseline, c.CheckRegression} {
		if name != "" {
			paths = append(paths, r.GetBaselineStore().GetPath(name))
		}
	}
	for _, spec := range r.buildPlan(suites.Mode{}).selections {
		// The copies omit the output file, so it must not be source code either.
		if compiler, ok := spec.factory.(suites.Compiler); ok && compiler.IsSourceFile(c.OutputFile) && fspath.Exists(c.OutputFile) {
			paths = append(paths, c.OutputFile)
		}
		names := []string{spec.Results}
		if lister, ok := spec.factory.(suites.FileLister); ok {
			names = append(names, lister.ListSpecFiles(spec.Spec)...)
		}
		for _, name := range names {
			if name != "" && !filepath.IsAbs(name) {
				name = filepath.Join(r.Dir, spec.Dir, name)
			}
			paths = append(paths, name)
		}
		paths = append(paths, listNamedFiles(filepath.Join(r.Dir, spec.Dir), spec.Command, spec.Setup, spec.Before)...)
	}
	return append(paths, listNamedFiles(r.Dir, c.Setup)...)
}

// listNamedFiles returns the existing files that shell commands name, relative to directory.
func listNamedFiles(directory string, commands ...string) (paths []string) {
	for _, command := range commands {
		// Splitting at quotes alone keeps a name with spaces whole.
		for _, separators := range []string{"'\" \t\n;|&<>()=", `'"`} {
			for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
				if !filepath.IsAbs(word) {
					word = filepath.Join(directory, word)
				}
				if fspath.Exists(word) {
					paths = append(paths, word)
				}
			}
		}
	}
	return paths
}
