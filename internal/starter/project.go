package starter

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/textfile"
)

// A project is the files in and below one directory that git does not ignore.
// All paths are slash-separated, and relative to that directory.
type project struct {
	dir   string
	files []string // sorted
}

func readProject(ctx context.Context, repo *checkout.Repo, subdirectory string) (project, error) {
	prefix := strings.TrimPrefix(subdirectory+"/", "./")
	excludedDirectories := strings.Fields("examples fixtures node_modules site-packages testdata third_party vendor")
	files, err := repo.ListFiles(ctx, func(string) bool { return false })
	p := project{dir: filepath.Join(repo.Root, subdirectory)}
	for _, name := range files {
		name, inside := strings.CutPrefix(name, prefix)
		if inside && !slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(element string) bool {
			return slices.Contains(excludedDirectories, element) || (element != "." && element[0] == '.')
		}) {
			p.files = append(p.files, name)
		}
	}
	slices.Sort(p.files)
	return p, err
}

func (p project) hasFile(elements ...string) bool {
	_, found := slices.BinarySearch(p.files, path.Join(elements...))
	return found
}

func (p project) readFile(elements ...string) string {
	if !p.hasFile(elements...) {
		return ""
	}
	return readFilePrefix(filepath.Join(p.dir, path.Join(elements...)))
}

// readFilePrefix returns about the first MiB of the file name, which suffices for detection, or "" on an error.
func readFilePrefix(name string) string {
	const maxBytes = 1 << 20
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := textfile.Read(file, maxBytes)
	return string(text)
}

// findFiles returns the files whose path matches the regular expression name and, unless content is empty, whose text matches content.
func (p project) findFiles(name, content string) (files []string) {
	namePattern, contentPattern := regexp.MustCompile(name), regexp.MustCompile(content)
	for _, file := range p.files {
		if namePattern.MatchString(file) && (content == "" || contentPattern.MatchString(p.readFile(file))) {
			files = append(files, file)
		}
	}
	return files
}

// findNearestDirectory returns dir or its nearest ancestor that contains one of names, or "".
func (p project) findNearestDirectory(dir string, names ...string) string {
	for ; !slices.ContainsFunc(names, func(name string) bool { return p.hasFile(dir, name) }); dir = path.Dir(dir) {
		if dir == "." {
			return ""
		}
	}
	return dir
}

// findAncestorDirectory is like findNearestDirectory, but excludes dir itself.
func (p project) findAncestorDirectory(dir string, names ...string) string {
	if dir == "." {
		return ""
	}
	return p.findNearestDirectory(path.Dir(dir), names...)
}

// groupByManifest groups files by the nearest directory that contains one of manifests, and omits files that have none.
func (p project) groupByManifest(files []string, manifests ...string) map[string][]string {
	groups := map[string][]string{}
	for _, file := range files {
		if dir := p.findNearestDirectory(path.Dir(file), manifests...); dir != "" {
			groups[dir] = append(groups[dir], file)
		}
	}
	return groups
}

// hasOnlyManifest reports whether manifest is the only language manifest in the project's top directory.
func (p project) hasOnlyManifest(manifest string) bool {
	return slices.Equal(p.findFiles(`^(go\.mod|package\.json|Cargo\.toml|pyproject\.toml)$`, ""), []string{manifest})
}

// getRelativePath returns the path to, relative to the directory from.
func getRelativePath(from, to string) string {
	relative, _ := filepath.Rel(filepath.FromSlash(from), filepath.FromSlash(to)) // cannot fail: both are relative to one directory
	return filepath.ToSlash(relative)
}

// quoteShellWord quotes text for a POSIX shell, if necessary.
func quoteShellWord(text string) string {
	if regexp.MustCompile(`^[\w./@+-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
