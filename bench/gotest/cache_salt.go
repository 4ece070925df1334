package gotest

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/fathom-bench/internal/process"
)

// The build cache keys a package by the files in its own directory. The key omits headers from other directories
// and the output of pkg-config, so one side could reuse the other's object code. A salt makes the key of such a
// package distinct.

// assignCacheSalts fills in m.cacheSalts.
func (m *module) assignCacheSalts() error {
	m.cacheSalts = map[string]string{}
	uniqueSalt := rand.Text()
	searchesProject := slices.ContainsFunc([]string{"PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"},
		func(name string) bool { return strings.Contains(process.Getenv(m.env, name), m.opts.Root) })
	for importPath, p := range m.packages {
		switch vendored := p.getVendoredModuleDirectory(); {
		case p.Standard || !p.hasNativeCode():
		case searchesProject || (m.isLocalPackage(p) && vendored == ""):
			m.cacheSalts[importPath] = uniqueSalt
		case vendored != "": // these can take minutes to compile, and rarely change
			hash, err := dirhash.HashDir(vendored, "", dirhash.Hash1)
			if err != nil {
				return fmt.Errorf("hashing %s: %w", m.opts.getRelativePath(vendored), err)
			}
			m.cacheSalts[importPath] = hash
		}
	}
	return nil
}

// getVendoredModuleDirectory returns the directory of p's module below vendor, or "".
func (p *pkg) getVendoredModuleDirectory() string {
	if p.Module == nil {
		return ""
	}
	suffix := filepath.FromSlash("/vendor/" + p.Module.Path)
	if parent, _, found := strings.Cut(p.Dir, suffix); found {
		return parent + suffix
	}
	return ""
}

// getCacheSaltFlags returns the build flags that apply the salts to the suite's packages.
// The compiler's -D flag is part of the key, and has no effect in a module.
func (s *Suite) getCacheSaltFlags() (flags []string) {
	for _, p := range s.listLinkedPackages() {
		salt := s.module.cacheSalts[p.ImportPath]
		if salt == "" {
			continue
		}
		importPath, _, _ := strings.Cut(p.ImportPath, " ") // as in "PATH [PATH.test]"
		flags = append(flags, fmt.Sprintf("-gcflags=%s=-D=%s %s", importPath, salt, s.getUserCompilerFlags(importPath)))
	}
	return flags
}

// getUserCompilerFlags returns the -gcflags value in GOFLAGS that applies to importPath. The salt flag would
// otherwise override it.
func (s *Suite) getUserCompilerFlags(importPath string) (flags string) {
	for flag := range strings.FieldsSeq(s.module.toolchain.GOFLAGS) {
		value, found := strings.CutPrefix(flag, "-gcflags=")
		pattern, rest, _ := strings.Cut(value, "=")
		if strings.HasPrefix(value, "-") {
			pattern, rest = s.importPath, value
		}
		if found && (pattern == "all" || matchPattern(pattern, importPath)) {
			flags = rest
		}
	}
	return flags
}

// HasProjectNativeCode reports whether building the suite compiles C or assembly that may include the project's headers.
func (s *Suite) HasProjectNativeCode() bool {
	return slices.ContainsFunc(s.listLinkedPackages(), func(p *pkg) bool {
		return s.module.cacheSalts[p.ImportPath] != "" && p.getVendoredModuleDirectory() == ""
	})
}
