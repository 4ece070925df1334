//go:build acceptance && linux

package endtoend

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// buildVitest4Project returns a project whose benchmark takes n milliseconds.
// The benchmark imports build output, so each side must run its own build.
func buildVitest4Project(n int) []string {
	return []string{
		".gitignore", "node_modules\ndist\n",
		"package.json", `{"type": "module", "scripts": {"build": "cp -r src dist"}, "devDependencies": {"vitest": "4.1.12"}}`,
		"src/work.js", fmt.Sprintf("export function work() { for (const end = performance.now() + %d; performance.now() < end; ); return 42; }", n),
		"work.bench.js", `import { bench } from "vitest";
import { work } from "./dist/work.js";
bench("work", () => { if (work() !== 42) throw new Error("wrong answer"); }, { time: 20, warmupTime: 0 });`,
	}
}

// buildVitest5Project returns buildVitest4Project for Vitest 5, which has another benchmark API and other flags.
func buildVitest5Project(n int) []string {
	return append(buildVitest4Project(n),
		"package.json", `{"type": "module", "scripts": {"build": "cp -r src dist"}, "devDependencies": {"vitest": "5.1.2"}}`,
		"work.bench.js", `import { test } from "vitest";
import { work } from "./dist/work.js";
test("work", async ({ bench }) => {
	await bench("work", () => { if (work() !== 42) throw new Error("wrong answer"); }).run({ time: 20, iterations: 5, warmup: false });
});`)
}

func buildPythonProject(n int) []string {
	return []string{
		"pyproject.toml", "[project]\nname = 'widget'\nversion = '1'\n",
		"src/widget/__init__.py", fmt.Sprintf("import time\n\ndef work():\n    time.sleep(%d / 1000)\n    return 42\n", n),
		"tests/test_work.py", "from widget import work\n\ndef test_work(benchmark):\n    assert benchmark(work) == 42\n",
	}
}

func buildCargoProject(n int) []string {
	return []string{
		"Cargo.toml", "[package]\nname = 'widget'\nversion = '1.0.0'\nedition = '2021'\n",
		"src/lib.rs", fmt.Sprintf("pub fn work() -> usize { (0..%d).map(std::hint::black_box).filter(|&i| i < 42).count() }", 1000*n),
		"benches/speed.rs", "#![feature(test)]\nextern crate test;\n#[bench]\nfn work(b: &mut test::Bencher) { b.iter(|| assert_eq!(widget::work(), 42)) }\n",
	}
}

func TestInitConfigurationDetectsRegression(t *testing.T) {
	t.Parallel()
	lint, err := filepath.Abs("../../.ci/lint-workflows")
	requireNoError(t, err)
	npmEnv := []string{"npm_config_prefer_offline=true", "npm_config_audit=false"}
	for name, c := range map[string]struct {
		files          func(n int) []string
		prepareCommand string
		env            []string
	}{
		"go":      {files: buildGoProject, prepareCommand: ":"},
		"vitest4": {files: buildVitest4Project, prepareCommand: "npm install --package-lock-only", env: npmEnv},
		"vitest5": {files: buildVitest5Project, prepareCommand: "npm install --package-lock-only", env: npmEnv},
		"cargo":   {files: buildCargoProject, prepareCommand: ":"},
		// Use Debian's packages instead of the package index.
		"python": {files: buildPythonProject, prepareCommand: ":", env: []string{
			"PATH=" + filepath.Dir(release.fathom) + ":/usr/bin:" + os.Getenv("PATH"), "PYTHONPATH=/usr/lib/python3/dist-packages",
			"PIP_NO_INDEX=1", "PIP_NO_BUILD_ISOLATION=0",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			runInProject := func(code int, script string) {
				cmd := newShellCommand(dir, script)
				cmd.Env = append(os.Environ(), c.env...)
				runWithExitCode(t, code, cmd)
			}
			writeFiles(t, dir, c.files(1)...)
			runInProject(0, c.prepareCommand+`; git init --quiet --initial-branch=trunk; fathom init; git add --all; git commit --quiet --message first`)
			runScript(t, dir, `"$1" "$PWD"/.github/workflows/*`, lint)

			writeFiles(t, dir, c.files(20)...)
			runInProject(1, `fathom compare --base trunk --iterations 2 --warmup 0 --output json --output-file .git/report.json`)
			var report struct {
				Rows []struct{ Verdict, Method string }
			}
			requireNoError(t, json.Unmarshal([]byte(runScript(t, dir, "cat .git/report.json")), &report))
			assertContains(t, fmt.Sprint(report.Rows), "{regressed paired}")
		})
	}
}
