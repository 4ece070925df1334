package starter

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type cargoManifest struct {
	Package struct{ Name string }
	Bench   []cargoTarget
}

type cargoTarget struct {
	Name, Path string
	Features   []string `toml:"required-features"`
}

// detectCargo adds one suite for each bench target, because their harnesses take different flags.
func detectCargo(p project, d *detection) {
	initialSuiteCount := len(d.suites)
	sources := p.groupByManifest(p.findFiles(`(^|/)benches/([^/]+|[^/]+/main)\.rs$`, ""), "Cargo.toml")
	for _, file := range p.findFiles(`(^|/)Cargo\.toml$`, "") {
		var manifest cargoManifest
		if err := toml.Unmarshal([]byte(p.readFile(file)), &manifest); err != nil {
			d.warnings = append(d.warnings, fmt.Sprintf("%s was left out: %v.", file, err))
			continue
		}
		dir := path.Dir(file)
		for _, target := range manifest.listTargets(dir, sources[dir]) {
			d.addCargoSuite(p, dir, target)
		}
		if dir == "." && manifest.Package.Name != "" && len(sources) == 0 && len(d.suites) == 0 && p.hasOnlyManifest("Cargo.toml") {
			d.suites = append(d.suites, suite{
				description: "Any command can be timed", name: "example", setup: "cargo build --release", isDraft: true,
				keyValues: []string{"command", "target/release/" + quoteShellWord(manifest.Package.Name)},
			})
		}
	}
	d.needsHost = d.needsHost || len(d.suites) > initialSuiteCount
}

// listTargets returns the declared bench targets and those that Cargo discovers in sources, each with its source path.
func (m cargoManifest) listTargets(dir string, sources []string) []cargoTarget {
	targets := slices.Clone(m.Bench)
	for i, t := range targets {
		if t.Path != "" {
			targets[i].Path = path.Join(dir, t.Path)
		}
	}
	for _, source := range sources {
		name := path.Base(strings.TrimSuffix(strings.TrimSuffix(source, ".rs"), "/main"))
		if i := slices.IndexFunc(targets, func(t cargoTarget) bool { return t.Name == name || t.Path == source }); i >= 0 {
			targets[i].Path = cmp.Or(targets[i].Path, source)
		} else {
			targets = append(targets, cargoTarget{Name: name, Path: source})
		}
	}
	return targets
}

func (d *detection) addCargoSuite(p project, dir string, target cargoTarget) {
	command := "cargo bench --bench " + quoteShellWord(target.Name)
	if len(target.Features) > 0 {
		command += " --features " + quoteShellWord(strings.Join(target.Features, ","))
	}
	s := suite{name: qualifySuiteName(dir, target.Name), dir: dir, setup: command + " --no-run"}
	switch source := p.readFile(target.Path); {
	case strings.Contains(source, "criterion"):
		// Use many short runs, because the samples of one process are correlated.
		s.description, s.keyValues = "Criterion benchmarks", []string{"run", command + " -- --noplot --warm-up-time 0.1 --measurement-time 0.1 --nresamples 1000 {name}"}
	case strings.Contains(source, "feature(test)"):
		s.description, s.keyValues = "libtest benchmarks, which the variable allows on a stable Rust", []string{"run", command + " -- --exact {name}"}
		s.env = `RUSTC_BOOTSTRAP = "1"`
	case regexp.MustCompile(`\bfn main\b|_main!`).MatchString(source):
		s.description, s.keyValues, s.isDraft = "Use this if it prints a format that fathom reads", []string{"run", command}, true
		d.warnings = append(d.warnings, target.Path+" uses no harness that init knows, so its suite is commented out.")
	default:
		return // a helper module, not a benchmark
	}
	d.suites = append(d.suites, s)
}
