package starter

import (
	"maps"
	"path"
	"regexp"
	"slices"
)

func detectGo(p project, d *detection) {
	modules := slices.Sorted(maps.Keys(p.groupByManifest(p.findFiles(`_test\.go$`, `(?m)^func Benchmark`), "go.mod")))
	if len(modules) == 0 {
		return
	}
	d.addStep(step{Uses: "actions/setup-go@v7", Input: "go-version-file", File: path.Join(modules[0], "go.mod")})

	// A module that embeds files, and contains a package.json with a build script, probably embeds that script's output.
	var frontEnds, embedders map[string][]string
	if frontEnds = p.groupByManifest(p.findFiles(`(^|/)package\.json$`, `"build"\s*:`), "go.mod"); len(frontEnds) > 0 {
		embedders = p.groupByManifest(p.findFiles(`\.go$`, `(?m)^\s*//go:embed `), "go.mod")
	}
	documentationPath := regexp.MustCompile(`(^|/)(docs?|site|website)/`)
	for _, dir := range modules {
		s := suite{description: "Go benchmarks", dir: dir, keyValues: []string{"go", "./..."}}
		if dir != "." {
			s.name = dir
		}
		d.suites = append(d.suites, s)
		for _, manifest := range frontEnds[dir] {
			if len(embedders[dir]) > 0 && !documentationPath.MatchString(manifest) {
				readPackage(p, path.Dir(manifest)).addSetup(p, d)
			}
		}
	}
}
