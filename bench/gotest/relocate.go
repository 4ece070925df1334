package gotest

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// relocateModuleFiles rewrites the local paths in the go.mod and go.work files under o.Root. A path outside the
// project keeps its original target, and a path into o.Origin points into the copy. Otherwise both sides would be
// built from head's code.
func (o *Options) relocateModuleFiles() error {
	if o.Origin == "" {
		return nil
	}
	return walkSourceFiles(o.Root, func(file string) error {
		name, dir := filepath.Base(file), filepath.Dir(file)
		if name != "go.mod" && name != "go.work" {
			return nil
		}
		// A vendored build ignores these paths, but requires them to match vendor/modules.txt.
		if _, err := os.Stat(filepath.Join(dir, "vendor", "modules.txt")); err == nil {
			return nil
		}
		syntax, lines := parseLocalPaths(file)
		isModified := false
		for path, line := range lines {
			if newPath := o.relocatePath(dir, *path); newPath != *path {
				line.Token[len(line.Token)-1], isModified = modfile.AutoQuote(newPath), true
			}
		}
		if !isModified {
			return nil
		}
		return os.WriteFile(file, modfile.Format(syntax), 0o644)
	})
}

// parseLocalPaths returns the lines of file that end in a directory path. It ignores syntax errors, which the go
// command reports.
func parseLocalPaths(file string) (syntax *modfile.FileSyntax, lines map[*string]*modfile.Line) {
	data, _ := os.ReadFile(file)
	lines = map[*string]*modfile.Line{}
	var replacements []*modfile.Replace
	if filepath.Base(file) == "go.mod" {
		if mod, err := modfile.Parse(file, data, nil); err == nil {
			syntax, replacements = mod.Syntax, mod.Replace
		}
	} else if work, err := modfile.ParseWork(file, data, nil); err == nil {
		syntax, replacements = work.Syntax, work.Replace
		for _, use := range work.Use {
			lines[&use.Path] = use.Syntax
		}
	}
	for _, r := range replacements {
		if r.New.Version == "" {
			lines[&r.New.Path] = r.Syntax
		}
	}
	return syntax, lines
}

func (o *Options) relocatePath(dir, path string) string {
	if !filepath.IsAbs(path) && isWithin(o.Root, filepath.Join(dir, path)) {
		return path
	}
	original := filepath.Join(o.Origin, o.getRelativePath(dir))
	if !filepath.IsAbs(path) {
		path = filepath.Join(original, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && isWithin(o.Origin, resolved) {
		rel, _ := filepath.Rel(original, resolved)
		return "./" + filepath.ToSlash(rel)
	}
	return path
}
