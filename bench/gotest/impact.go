package gotest

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Impact describes whether a change can affect a package's benchmarks.
type Impact int

// The values of Impact, in increasing order.
const (
	// Unaffected means that the test binary is the same, and cannot open any changed file.
	Unaffected Impact = iota
	// AffectedIfOpened means that the test binary is the same and can open files, but
	// only documentation and the Go source of other packages changed.
	AffectedIfOpened
	// Affected means that the test binary, or data that it may read, differs.
	Affected
)

// AssessImpact returns the impact of the changed files, which are slash-separated
// paths from the root, on the two sides of a package.
func AssessImpact(base, head *Suite, changed []string) Impact {
	if base.err != nil || head.err != nil || base.describeBuildInputs() != head.describeBuildInputs() {
		return Affected
	}
	inputs, opensFiles := head.Inputs(), head.CanOpenFiles()
	slices.Sort(inputs)
	// Any other file type is assumed to be read, because a benchmark may open it only in a later iteration, or
	// only stat it.
	rarelyRead := regexp.MustCompile(`(?i)\.(go|md|mdx|markdown|rst|adoc)$|^\.github/.*\.ya?ml$|(^|/)docs?/.*\.(png|jpe?g|gif|svg|txt)$|` +
		`(^|/)((readme|licen[cs]e|notice|authors|changelog|codeowners)(\.txt)?|\.gitignore|go\.(mod|sum|work|work\.sum))$`)
	impact := Unaffected
	for _, file := range changed {
		_, compiled := slices.BinarySearch(inputs, file)
		switch {
		case compiled || path.Ext(file) == ".pgo":
			return Affected
		case !opensFiles:
		case !rarelyRead.MatchString(file) || strings.Contains("/"+file, "/testdata/"):
			return Affected
		default:
			impact = AffectedIfOpened
		}
	}
	return impact
}

// CanOpenFiles reports whether a package outside the standard library imports one that
// opens files or starts programs, or has native code, which may include any header.
func (s *Suite) CanOpenFiles() bool {
	opensFiles := regexp.MustCompile(`^(C|syscall|plugin|io/ioutil|path/filepath|archive/zip|crypto/tls|go/(parser|build|importer)|` +
		`(os|net|debug)(/.*)?|(text|html)/template)$`)
	for i, p := range s.listLinkedPackages() {
		if isGeneratedMain := i == 0; !p.Standard && !isGeneratedMain &&
			(p.hasNativeCode() || len(p.SysoFiles) > 0 || slices.ContainsFunc(p.Imports, opensFiles.MatchString)) {
			return true
		}
	}
	return false
}

// describeBuildInputs returns a description of all inputs of the test binary, except the content of local files.
func (s *Suite) describeBuildInputs() string {
	var description strings.Builder
	fmt.Fprintln(&description, s.module.toolchain.GOVERSION)
	for _, p := range s.listLinkedPackages() {
		fmt.Fprintln(&description, p.ImportPath, p.DefaultGODEBUG)
		for m := p.Module; m != nil; m = m.Replace {
			fmt.Fprintln(&description, m.Path, m.Version, m.GoVersion)
		}
	}
	fmt.Fprintln(&description, s.Inputs())
	return description.String()
}

// Inputs returns the files compiled into the suite, as slash-separated paths relative to the root. It omits the
// toolchain and versioned modules, and lists both a symbolic link and its target.
func (s *Suite) Inputs() (files []string) {
	for _, p := range s.listLinkedPackages() {
		if !s.module.isLocalPackage(p) {
			continue
		}
		for _, file := range p.listInputFiles() {
			files = append(files, s.module.opts.getRelativePath(file))
			if target, err := filepath.EvalSymlinks(file); err == nil && target != file {
				files = append(files, s.module.opts.getRelativePath(target))
			}
		}
	}
	return files
}
