package starter

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// A nodePackage is a directory with a package.json.
type nodePackage struct {
	dir string
	// root is the directory of the lock file. In a workspace it is an ancestor of dir.
	root string
	// manifests are those of dir and root.
	manifests      [2]gjson.Result
	packageManager packageManager
}

// A packageManager describes npm or an alternative to it.
type packageManager struct {
	name, lockFile, install, exec string
	// bootstrap is the command that installs the package manager on a runner that has Node.js.
	bootstrap string
}

func listPackageManagers() []packageManager {
	const corepack = "npm install --global corepack && corepack enable"
	return []packageManager{
		{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm exec", corepack},
		{"yarn", "yarn.lock", "yarn install --frozen-lockfile", "yarn run", corepack},
		{"bun", "bun.lock", "bun install --frozen-lockfile", "bunx", "npm install --global bun"},
		{"npm", "package-lock.json", "npm ci", "npx", ""},
	}
}

func readPackage(p project, dir string) nodePackage {
	n := nodePackage{dir: dir, root: dir, packageManager: packageManager{name: "npm", install: "npm install", exec: "npx"}}
	for ancestor := dir; ancestor != ""; ancestor = p.findAncestorDirectory(ancestor, "package.json") {
		if ancestor != dir && !p.hasFile(ancestor, "pnpm-workspace.yaml") && !gjson.Get(p.readFile(ancestor, "package.json"), "workspaces").Exists() {
			continue
		}
		n.root = ancestor
		if i := slices.IndexFunc(listPackageManagers(), func(i packageManager) bool { return p.hasFile(ancestor, i.lockFile) }); i >= 0 {
			n.packageManager = listPackageManagers()[i]
			break
		}
	}
	n.manifests = [2]gjson.Result{gjson.Parse(p.readFile(dir, "package.json")), gjson.Parse(p.readFile(n.root, "package.json"))}
	return n
}

// getDependencyVersion returns the version range that the manifests declare for name, or "".
func (n nodePackage) getDependencyVersion(name string) (version string) {
	for _, manifest := range n.manifests {
		version = cmp.Or(version, manifest.Get("devDependencies."+name).Str, manifest.Get("dependencies."+name).Str)
	}
	return version
}

// addSetup adds to d the steps and builds that install and build the package on each side.
func (n nodePackage) addSetup(p project, d *detection) {
	d.needsHost = true
	d.addStep(p.newSetupStep("actions/setup-node@v7", "node-version", "26", n.root, ".nvmrc", ".node-version"))
	if n.packageManager.bootstrap != "" {
		d.addStep(step{Run: n.packageManager.bootstrap})
	}
	d.addBuild(build{n.root, n.packageManager.install})
	// Prefer the workspace root's build script, which builds the packages in dependency order.
	if command := n.packageManager.name + " run build"; n.manifests[1].Get("scripts.build").Exists() {
		d.addBuild(build{n.root, command})
	} else if n.manifests[0].Get("scripts.build").Exists() {
		d.addBuild(build{n.dir, command})
	}
}

// buildVitestCommand returns the command that writes resultsFile, which changed in Vitest 5.
func (n nodePackage) buildVitestCommand(p project) string {
	// The manifest may say only "latest" or "catalog:".
	locked := regexp.MustCompile(`(?:/vitest":\s*\{\s*"version":\s*"|[\s"/]vitest@)\d+`).FindString(p.readFile(n.root, n.packageManager.lockFile))
	version := cmp.Or(locked, n.getDependencyVersion("vitest"))
	if major, err := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(version)); err == nil && major < 5 {
		return n.packageManager.exec + " vitest bench --run --outputJson " + resultsFile
	}
	return n.packageManager.exec + " vitest bench --run --reporter json --outputFile " + resultsFile
}

func detectNode(p project, d *detection) {
	benchFiles := p.groupByManifest(p.findFiles(`\.bench(mark)?\.[cm]?[jt]sx?$`, ""), "package.json")
	for _, manifest := range p.findFiles(`(^|/)package\.json$`, "") {
		n := readPackage(p, path.Dir(manifest))
		script := ""
		for _, name := range []string{"benchmarks", "benchmark", "bench"} {
			if n.manifests[0].Get("scripts." + name).Exists() {
				script = n.packageManager.name + " run " + name
			}
		}
		s := suite{dir: n.dir}
		switch {
		case len(benchFiles[n.dir]) > 0 && n.getDependencyVersion("vitest") != "":
			s.description, s.name, s.keyValues = "Vitest benchmarks", "vitest", []string{"run", n.buildVitestCommand(p), "results", resultsFile}
		case script != "" && n.getDependencyVersion("benchmark") != "":
			s.description, s.name, s.keyValues = "benchmark.js benchmarks", "benchmark.js", []string{"run", script}
		case script != "" && (n.dir != "." || len(benchFiles) == 0):
			// Timing the whole script would detect no regression if it runs for a fixed duration.
			s.description, s.name, s.keyValues, s.isDraft = "Use this if the script prints a format that fathom reads", "bench", []string{"run", script}, true
			d.warnings = append(d.warnings, fmt.Sprintf("`%s`%s uses no harness that init knows, so its suite is commented out.", script, formatLocationSuffix(n.dir)))
		case n.dir == "." && len(d.suites)+len(benchFiles) == 0 && p.hasOnlyManifest("package.json"):
			s.description, s.name, s.keyValues, s.isDraft = "Any command can be timed", "example", []string{"command", "node " + quoteShellWord(cmp.Or(n.manifests[0].Get("main").Str, "index.js"))}, true
		default:
			continue
		}
		if !s.isDraft || p.hasOnlyManifest("package.json") {
			n.addSetup(p, d)
		}
		s.name = qualifySuiteName(n.dir, s.name)
		d.suites = append(d.suites, s)
	}
}
