package starter

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// detectPython gives each side a virtual environment, so that each imports its own code.
func detectPython(p project, d *detection) {
	projects := map[string][]string{}
	for _, file := range p.findFiles(`\.py$`, `def test\w*\([^)]*\bbenchmark\b`) {
		dir := cmp.Or(p.findNearestDirectory(path.Dir(file), "pyproject.toml", "setup.py"), ".")
		projects[dir] = append(projects[dir], getRelativePath(dir, file))
	}
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		d.needsHost = true
		d.addStep(p.newSetupStep("actions/setup-python@v7", "python-version", "3.x", dir, ".python-version"))
		s := suite{description: "pytest-benchmark tests", name: qualifySuiteName(dir, "pytest"), dir: dir}
		if p.findNearestDirectory(dir, "uv.lock") != "" {
			d.addStep(step{Run: "pipx install uv"})
			s.setup, s.env = "uv sync --all-extras --all-groups", `UV_PROJECT_ENVIRONMENT = "$PWD/.venv"`
		} else {
			s.setup = "python3 -m venv .venv && .venv/bin/python -m pip install " + strings.Join(listPipArguments(p, dir), " ")
		}
		// Use many short runs, because the samples of one process are correlated.
		s.keyValues = []string{
			"run", ".venv/bin/python -m pytest " + strings.Join(listTestPaths(projects[dir]), " ") + " --benchmark-only --benchmark-max-time 0.1 --benchmark-json " + resultsFile,
			"results", resultsFile,
		}
		d.suites = append(d.suites, s)
	}
}

// listTestPaths returns the directories of files, so that pytest does not fail on a file that one side lacks.
// pytest collects only test_*.py and *_test.py from a directory, so other files are listed individually.
func listTestPaths(files []string) (paths []string) {
	for _, file := range files {
		if name := path.Base(file); strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") {
			file = path.Dir(file)
		}
		paths = append(paths, quoteShellWord(file))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// listPipArguments returns the arguments of pip install for the project in dir and its benchmark dependencies.
func listPipArguments(p project, dir string) (args []string) {
	const plugin = "pytest-benchmark"
	mentionsPlugin := func(text string) bool {
		return strings.Contains(strings.ReplaceAll(strings.ToLower(text), "_", "-"), plugin)
	}
	var manifest struct {
		Build   map[string]any `toml:"build-system"`
		Project struct {
			Name   string
			Extras map[string][]string `toml:"optional-dependencies"`
		}
	}
	_ = toml.Unmarshal([]byte(p.readFile(dir, "pyproject.toml")), &manifest) // pip reports an invalid manifest
	if manifest.Build != nil || manifest.Project.Name != "" || p.hasFile(dir, "setup.py") {
		target := "."
		for _, extra := range slices.Sorted(maps.Keys(manifest.Project.Extras)) {
			if slices.ContainsFunc(manifest.Project.Extras[extra], mentionsPlugin) {
				target = ".[" + extra + "]"
			}
		}
		args = append(args, "-e", quoteShellWord(target))
	}
	for _, file := range p.findFiles(`requirements[^/]*(/[^/]+)?\.txt$`, "") {
		if name := getRelativePath(dir, file); name == "requirements.txt" || (!strings.HasPrefix(name, "../") && mentionsPlugin(p.readFile(file))) {
			args = append(args, "-r", quoteShellWord(name))
		}
	}
	return append(args, plugin)
}
