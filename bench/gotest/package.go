package gotest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const listedFields = "ImportPath,Dir,Standard,Module,Imports,Error,DefaultGODEBUG,TestGoFiles,XTestGoFiles," +
	"GoFiles,CgoFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles,SwigFiles,SwigCXXFiles,SysoFiles,EmbedFiles,InvalidGoFiles"

// A pkg is one package in the JSON output of go list.
type pkg struct {
	ImportPath, Dir string
	Standard        bool
	Module          *listedModule
	Imports         []string
	Error           *struct{ Pos, Err string }
	DefaultGODEBUG  string

	TestGoFiles, XTestGoFiles, InvalidGoFiles                   []string
	GoFiles, CgoFiles, CFiles, CXXFiles, MFiles, HFiles, FFiles []string
	SFiles, SwigFiles, SwigCXXFiles, SysoFiles, EmbedFiles      []string
}

type listedModule struct {
	Path, Version, GoVersion string
	Replace                  *listedModule
}

// hasNativeCode reports whether building p runs the C compiler or the assembler.
func (p *pkg) hasNativeCode() bool {
	return len(p.CgoFiles)+len(p.SFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
}

// locatesOwnSource reports whether p may find files through runtime.Caller.
func (p *pkg) locatesOwnSource() bool {
	return slices.ContainsFunc(p.resolvePaths(p.GoFiles, p.CgoFiles), func(file string) bool {
		call := "runtime.Caller(0)"
		if strings.HasSuffix(file, "_test.go") {
			call = "runtime.Caller"
		}
		source, _ := os.ReadFile(file) // the build reports an unreadable file
		return bytes.Contains(source, []byte(call))
	})
}

// listInputFiles returns the files that are compiled into p.
func (p *pkg) listInputFiles() []string {
	return p.resolvePaths(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.MFiles, p.HFiles, p.FFiles,
		p.SFiles, p.SwigFiles, p.SwigCXXFiles, p.SysoFiles, p.EmbedFiles)
}

// resolvePaths joins the file names in lists to p.Dir. It omits the generated test main, which is the only
// absolute name.
func (p *pkg) resolvePaths(lists ...[]string) (paths []string) {
	for _, name := range slices.Concat(lists...) {
		if !filepath.IsAbs(name) {
			paths = append(paths, filepath.Join(p.Dir, name))
		}
	}
	return paths
}

// listLinkedPackages returns every package in the suite's test binary, in a fixed order.
func (s *Suite) listLinkedPackages() (all []*pkg) {
	seen := map[string]bool{}
	var visit func(string)
	visit = func(importPath string) {
		p := s.module.packages[importPath]
		if p == nil || seen[importPath] {
			return
		}
		seen[importPath], all = true, append(all, p)
		for _, imported := range p.Imports {
			visit(imported)
		}
	}
	visit(s.importPath + ".test")
	return all
}
