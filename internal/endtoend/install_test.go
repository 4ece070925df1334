//go:build acceptance && linux

package endtoend

import (
	"os"
	"os/exec"
	"testing"
)

// assertWorkingInstall checks program's version, and that it detects a regression with an empty home directory.
func assertWorkingInstall(t *testing.T, program string) {
	if actual := runScript(t, "/", `"$1" --version`, program); actual != "fathom "+version {
		t.Errorf("--version prints %q", actual)
	}
	dir := t.TempDir()
	writeFiles(t, dir, buildGoProject(1)...)
	runScript(t, dir, `git init --quiet && git add --all && git commit --quiet --message first`)
	writeFiles(t, dir, buildGoProject(4)...)
	runScript(t, dir, `git commit --quiet --all --message second`)

	cmd := exec.Command(program, "compare", "--base", "HEAD~1")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GOCACHE=" + runScript(t, "/", "go env GOCACHE")}
	assertContains(t, runWithExitCode(t, 1, cmd), "Fill", "allocations")
}

func TestReleaseArchiveComparesTwoCommits(t *testing.T) {
	t.Parallel()
	assertWorkingInstall(t, release.fathom)
}

// gitInstallPreamble configures a shell to fetch this module from the repository $1 into an empty
// module cache. Dependencies come from the host's module cache, used as a proxy, and
// from the default proxy for any go.mod files that the cache lacks.
const gitInstallPreamble = `
	go -C "$1" list -deps ./... >/dev/null
	export GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY) GOPRIVATE=` + module + ` GONOPROXY=` + module + ` GOSUMDB=off
	export GOCACHE=$(go env GOCACHE) GOFLAGS='-modcacherw -trimpath' CGO_ENABLED=0
	export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$1.insteadOf GIT_CONFIG_VALUE_0=https://` + module + `
	export HOME=$PWD/.home GOPATH=$PWD/.home/go GOMODCACHE=$PWD/.home/modules GOBIN=$PWD
`

func TestGoInstallFromGitComparesTwoCommits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	runScript(t, dir, gitInstallPreamble+"go install "+module+"/cmd/fathom@"+version, release.source)
	assertWorkingInstall(t, dir+"/fathom")
}

func TestAnotherModuleRunsTheDocumentedExamples(t *testing.T) {
	t.Parallel()
	out := runScript(t, t.TempDir(), gitInstallPreamble+`
		go mod init example.test/user
		for package in executor bench; do
			mkdir $package
			cp "$1/$package"/example*_test.go $package
		done
		go get `+module+`@`+version+`
		go test -mod=mod -v ./...`, release.source)
	assertContains(t, out, "--- PASS: Example ", "--- PASS: ExampleCompare ")
}
