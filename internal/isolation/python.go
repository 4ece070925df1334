package isolation

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// pythonEnvironments handles a project that is installed in a Python environment that both
// sides share. Such an environment holds only one version of the project. An install record
// (a .pth file, an egg link, an import hook or direct_url.json) says where it came from.
type pythonEnvironments struct {
	workspace  *workspace.Workspace
	redirector *Redirector
	// recordsNamingCopy holds the paths of the install records that refer to a side's copy.
	recordsNamingCopy map[string]bool
}

func isPythonProgram(file string) bool {
	return filepath.Ext(file) == ".py" || strings.HasPrefix(filepath.Base(file), "python") || strings.Contains(parseShebang(readSmallTextFile(file)), "python")
}

func isPythonEnvironment(directory string) bool {
	return fspath.Exists(filepath.Join(directory, "pyvenv.cfg")) || fspath.Exists(filepath.Join(directory, "conda-meta"))
}

// findPythonEnvironment returns the Python environment below root that contains path, or "".
func findPythonEnvironment(root, path string) string {
	for directory := path; directory != root && fspath.IsWithin(root, directory); directory = filepath.Dir(directory) {
		if isPythonEnvironment(directory) {
			return directory
		}
	}
	return ""
}

// pinImports puts the side's own code first on env's PYTHONPATH, ahead of any installed
// version of the project. It returns an error if some import cannot be redirected that way.
func (p *pythonEnvironments) pinImports(env *workspace.Environment, command string) (err error) {
	if env.Root == "" {
		return nil
	}
	p.linkEnvironments(env, command)
	var searchPath []string
	for _, record := range listInstallRecords(env, command) {
		content, _ := os.ReadFile(record) // Python cannot use an unreadable record either
		if strings.Contains(string(content), filepath.Base(p.workspace.Temp)) {
			p.recordsNamingCopy[record] = true
		}
		directories, isComplete := p.findImportDirectories(env, record, string(content))
		if !isComplete || slices.ContainsFunc(directories, func(directory string) bool { return !fspath.Exists(directory) }) {
			err = NewSameProgramError("the project is installed in a Python environment that both share (" + record + "); make one in setup")
		}
		searchPath = append(searchPath, directories...)
	}
	if len(searchPath) > 0 {
		searchPath = append(searchPath, filepath.SplitList(env.Getenv("PYTHONPATH"))...)
		env.Setenv("PYTHONPATH", strings.Join(slices.Compact(searchPath), string(filepath.ListSeparator)))
	}
	return err
}

// linkEnvironments links the working tree's Python environments, which are not copied, into the side's copy if command names them, as in .venv/bin/pytest.
func (p *pythonEnvironments) linkEnvironments(env *workspace.Environment, command string) {
	root := p.workspace.Root
	for word := range splitShellWords(command) {
		workingTreePath := root + strings.TrimPrefix(filepath.Join(env.Dir, word), env.Root)
		if directory := findPythonEnvironment(root, workingTreePath); directory != "" {
			_ = os.Symlink(directory, env.Root+strings.TrimPrefix(directory, root)) // fails if set-up created an environment there
		}
	}
}

// listInstallRecords returns the install records of the Python environments outside the side that command may use.
func listInstallRecords(env *workspace.Environment, command string) (records []string) {
	home := env.Getenv("HOME")
	prefixes := []string{env.Getenv("VIRTUAL_ENV"), env.Getenv("CONDA_PREFIX"), filepath.Join(home, ".local"), filepath.Join(home, "Library", "Python", "*"), "/usr/local"}
	for _, reference := range findFileReferences(env, command+"\npython3\npython") {
		for _, bin := range []string{fspath.ResolveLinks(filepath.Dir(reference.file)), filepath.Dir(fspath.ResolveLinks(reference.file))} {
			parent := filepath.Dir(bin)
			prefixes = append(prefixes, bin, parent)
			if filepath.Base(bin) == "shims" { // of pyenv, asdf or mise
				prefixes = append(prefixes, filepath.Join(parent, "versions", "*"), filepath.Join(parent, "installs", "python", "*"))
			}
		}
	}
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		if prefix == "" || fspath.IsWithin(env.SideDirectory, prefix) {
			continue
		}
		for _, sitePackages := range []string{"lib/python*/*-packages", "Lib/site-packages"} {
			for _, pattern := range []string{"*.pth", "*.egg-link", "_*editable*.py", "*.dist-info/direct_url.json"} {
				matches, _ := filepath.Glob(filepath.Join(prefix, sitePackages, pattern))
				records = append(records, matches...)
			}
		}
	}
	return records
}

// mapToSide returns the path in env's copy that corresponds to file, and whether file is in the working tree's code or in either copy.
func (p *pythonEnvironments) mapToSide(env *workspace.Environment, file string) (mapped string, isProjectFile bool) {
	file = fspath.ResolveLinks(file)
	for _, label := range []workspace.Label{workspace.Base, workspace.Head} {
		if root := p.workspace.GetCopyRoot(label); fspath.IsWithin(root, file) {
			return env.Root + file[len(root):], true
		}
	}
	return env.Root + strings.TrimPrefix(file, p.workspace.Root), p.redirector.isProjectCode(file) && fspath.Exists(file)
}

// findImportDirectories returns the side's directories that contain the project's modules
// that record provides, and whether they contain all of them. content is that of record.
func (p *pythonEnvironments) findImportDirectories(env *workspace.Environment, record, content string) (directories []string, isComplete bool) {
	switch {
	case filepath.Ext(record) == ".json":
		return p.findDistributionDirectories(env, filepath.Dir(record), content)
	case filepath.Ext(record) != ".py":
		for line := range strings.Lines(content) {
			if directory, isProjectFile := p.mapToSide(env, strings.TrimSpace(line)); isProjectFile {
				directories = append(directories, directory)
			}
		}
	case strings.HasPrefix(filepath.Base(record), "__editable__"): // setuptools maps each package to its directory
		for _, entry := range regexp.MustCompile(`'([\w.]+)': '([^']+)'`).FindAllStringSubmatch(content, -1) {
			if file, isProjectFile := p.mapToSide(env, entry[2]); isProjectFile {
				directory, hasPackageName := strings.CutSuffix(strings.TrimSuffix(file, ".py"), filepath.FromSlash("/"+strings.ReplaceAll(entry[1], ".", "/")))
				if directories = append(directories, directory); !hasPackageName {
					return nil, false
				}
			}
		}
	default: // the import hooks of other build backends take precedence over PYTHONPATH
		for word := range splitShellWords(content) {
			if _, isProjectFile := p.mapToSide(env, word); isProjectFile {
				return nil, false
			}
		}
	}
	return directories, true
}

// findDistributionDirectories is findImportDirectories for a non-editable install. If this side's set-up made
// the install, it is copied before the other side's replaces it. Otherwise the side's source is used.
func (p *pythonEnvironments) findDistributionDirectories(env *workspace.Environment, distInfo, directURL string) (directories []string, isComplete bool) {
	var origin struct {
		URL     string
		DirInfo struct{ Editable bool } `json:"dir_info"`
	}
	_ = json.Unmarshal([]byte(directURL), &origin) // a malformed record leaves URL empty
	address, err := url.Parse(origin.URL)
	if err != nil || address.Scheme != "file" || origin.DirInfo.Editable {
		return nil, true
	}
	source := filepath.FromSlash(address.Path)
	if filepath.VolumeName(strings.TrimLeft(source, `\`)) != "" {
		source = source[1:]
	}
	project, isProjectFile := p.mapToSide(env, source)
	if !isProjectFile {
		return nil, true
	}
	files := listInstalledFiles(distInfo)
	if fspath.IsWithin(env.Root, source) {
		destination := filepath.Join(env.Temp, "python")
		return []string{destination}, checkout.CopyFiles(context.Background(), os.DirFS(filepath.Dir(distInfo)), files, destination) == nil
	}
	if filepath.Ext(project) == ".whl" {
		project = env.Dir
	}
	seen := map[string]bool{}
	for _, file := range files {
		topLevelName, _, _ := strings.Cut(file, "/")
		switch extension := path.Ext(file); {
		case extension == ".so" || extension == ".pyd":
			return nil, false
		case extension == ".py" && !seen[topLevelName]:
			directory := findImportRoot(project, topLevelName)
			if directory == "" {
				return nil, false
			}
			directories, seen[topLevelName] = append(directories, directory), true
		}
	}
	return directories, true
}

// listInstalledFiles returns the files of the distribution that distInfo describes, relative to site-packages.
func listInstalledFiles(distInfo string) (files []string) {
	content, _ := os.ReadFile(filepath.Join(distInfo, "RECORD")) // some installers write none
	for line := range strings.Lines(string(content)) {
		if file, _, _ := strings.Cut(line, ","); filepath.IsLocal(file) && fspath.Exists(filepath.Join(filepath.Dir(distInfo), file)) {
			files = append(files, file)
		}
	}
	return files
}

// findImportRoot returns the directory of project that contains the package or module name, or "".
func findImportRoot(project, name string) string {
	for _, pattern := range []string{"src", ".", "*"} {
		if matches := findMatchingFiles(filepath.Join(pattern, name), []string{project}); len(matches) > 0 {
			return filepath.Dir(matches[0])
		}
	}
	return ""
}

// restoreRecords rewrites the install records that refer to a copy, which is about to be removed, to refer to the working tree.
func (p *pythonEnvironments) restoreRecords() {
	formatURL := func(directory string) string {
		return (&url.URL{Scheme: "file", Path: filepath.ToSlash(directory)}).String()
	}
	var replacements []string
	for _, label := range []workspace.Label{workspace.Base, workspace.Head} {
		copyRoot := p.workspace.GetCopyRoot(label)
		replacements = append(replacements, formatURL(copyRoot), formatURL(p.workspace.Root), copyRoot, p.workspace.Root)
	}
	for record := range p.recordsNamingCopy {
		if content, err := os.ReadFile(record); err == nil {
			_ = os.WriteFile(record, []byte(strings.NewReplacer(replacements...).Replace(string(content))), 0o644) // the user can reinstall
		}
	}
}
