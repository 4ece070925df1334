package isolation

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/org/fathom-bench/bench/gotest"
	"github.com/org/fathom-bench/internal/workspace"
)

// SeparateBuildCaches makes the Go builds of commands in env depend on the side's header
// files, which Go's build cache does not track outside a package's directory.
func (g *Guard) SeparateBuildCaches(env *workspace.Environment) {
	digest, isCached := g.headerDigests[env.Side]
	if !isCached && env.Root != "" {
		digest = hashHeaders(os.DirFS(env.Root))
		g.headerDigests[env.Side] = digest
	}
	if digest == "" {
		return
	}
	macro := "FATHOM_HEADERS_" + digest
	env.Setenv("CGO_CPPFLAGS", strings.TrimSpace(env.Getenv("CGO_CPPFLAGS")+" -D"+macro))
	goMod, _ := os.ReadFile(filepath.Join(gotest.ModuleRoot(env.Dir), "go.mod")) // without a module there is no Go assembly
	if module := modfile.ModulePath(goMod); module != "" && !strings.Contains(env.Getenv("GOFLAGS"), "-asmflags") {
		env.Setenv("GOFLAGS", strings.TrimSpace(fmt.Sprintf("%s -asmflags=%s/...=-D=%s", env.Getenv("GOFLAGS"), module, macro)))
	}
}

// hashHeaders returns a digest of the project's files that C or assembly may include
// from another directory, or "" if it has none of those or no go.mod.
func hashHeaders(project fs.FS) string {
	hash, hasModule, hasHeader := sha256.New(), false, false
	_ = fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		hasModule = hasModule || entry.Name() == "go.mod"
		if slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".inc", ".c", ".cc", ".cpp"}, path.Ext(name)) {
			content, _ := fs.ReadFile(project, name) // the build reports an unreadable file
			_, _ = fmt.Fprintf(hash, "%s %d %s", name, len(content), content)
			hasHeader = true
		}
		return nil
	})
	if !hasModule || !hasHeader {
		return ""
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
