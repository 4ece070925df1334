package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

// byteCountScript reports one benchmark for each file named *.dat, with the file's size as its cost.
const byteCountScript = `for file in $(find . -name '*.dat' | sort); do echo "Benchmark${file#.} 1 $(($(wc -c < $file))) allocs/op"; done`

const lfsAttributes = "*.dat filter=lfs diff=lfs merge=lfs -text\n"

// A checkoutFixture is a private repository whose benchmarks are those of byteCountScript.
type checkoutFixture struct {
	*githubtest.Server
	*githubtest.Repo
	t *testing.T
}

func newCheckoutFixture(t *testing.T) checkoutFixture {
	t.Parallel()
	server := githubtest.New(t)
	f := checkoutFixture{server, server.NewRepo(githubtest.Repository), t}
	f.Commit("main", "bench.sh", byteCountScript, ".gitignore", "*.log\n", "fathom.toml", "tolerance = 20\n", ".github/workflows/benchmarks.yml", "run: sh bench.sh\n")
	return f
}

// startJob returns the job of a pull request from the branch "change".
func (f checkoutFixture) startJob(options githubtest.CheckoutOptions, fork bool) *githubtest.Job {
	return f.configureJob(f.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change", Fork: fork}), options)
}

// configureJob checks out the commit of job with options. git-lfs fails in job, as if it were not installed.
func (f checkoutFixture) configureJob(job *githubtest.Job, options githubtest.CheckoutOptions) *githubtest.Job {
	job.CheckoutWithOptions(job.Vars["GITHUB_SHA"], options)
	job.SetInput("run", "sh bench.sh")
	job.SetInput("scenario", "none")
	job.SetInput("iterations", "2")
	binDir := f.t.TempDir()
	if err := os.WriteFile(filepath.Join(binDir, "git-lfs"), []byte("#!/bin/sh\nexit 127\n"), 0o755); err != nil {
		f.t.Fatal(err)
	}
	job.Vars["PATH"] = binDir + string(os.PathListSeparator) + os.Getenv("PATH")
	return job
}

// runAction returns the log.
func (f checkoutFixture) runAction(job *githubtest.Job, expectedCode int) string {
	f.t.Helper()
	var log strings.Builder
	code := run(f.t.Context(), []string{"action"}, console{stdout: &log, stderr: &log, env: job.Env()})
	assertStepExitCode(f.t, log.String(), code, expectedCode)
	return log.String()
}

// assertRegression runs the Action, expects exit code 1, and compares each row as "FILE BASE HEAD".
func (f checkoutFixture) assertRegression(job *githubtest.Job, expectedRows ...string) {
	f.t.Helper()
	f.runAction(job, 1)
	report, err := os.ReadFile(filepath.Join(job.Vars["RUNNER_TEMP"], job.ReadOutputs()["json-file"]))
	if err != nil {
		f.t.Fatal(err)
	}
	f.assertRows(report, expectedRows)
}

func (f checkoutFixture) assertRows(report []byte, expectedRows []string) {
	f.t.Helper()
	var comparison bench.Comparison
	if err := json.Unmarshal(report, &comparison); err != nil {
		f.t.Fatalf("%v:\n%s", err, report)
	}
	formatValue := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprint(*value)
	}
	var rows []string
	for _, row := range comparison.Rows {
		rows = append(rows, strings.TrimLeft(strings.TrimPrefix(row.Name, "Benchmark"), "/")+" "+formatValue(row.Base)+" "+formatValue(row.Head))
	}
	slices.Sort(rows)
	if diff := cmp.Diff(expectedRows, rows); diff != "" {
		f.t.Errorf("rows (-expected +actual):\n%s", diff)
	}
}

func (f checkoutFixture) assertGitRequestCount(suffix string, expected int) {
	f.t.Helper()
	requests := slices.DeleteFunc(f.DrainGitRequests(), func(request string) bool { return !strings.HasSuffix(request, suffix) })
	if len(requests) != expected {
		f.t.Errorf("expected %d requests for %s, got %q", expected, suffix, requests)
	}
}

// repeatByte returns content of size bytes that differs for each seed.
func repeatByte(seed rune, size int) string { return strings.Repeat(string(seed), size) }

// commitPartialCloneChange doubles inside/a.dat and outside/b.dat, and edits 30 other files.
func (f checkoutFixture) commitPartialCloneChange() {
	for i, branch := range []string{"main", "change"} {
		files := []string{"inside/a.dat", repeatByte('a', 1000*(i+1)), "outside/b.dat", repeatByte('b', 1000*(i+1)), "outside/.gitignore", "x\n"}
		for n := range 30 {
			files = append(files, fmt.Sprintf("inside/%d/notes.txt", n), fmt.Sprint(branch, n))
		}
		f.Commit(branch, files...)
	}
}

func TestActionCatchesRegressionInPartialClone(t *testing.T) {
	t.Parallel()
	inside, all := []string{"inside/a.dat 1000 2000"}, []string{"inside/a.dat 1000 2000", "outside/b.dat 1000 2000"}
	for name, test := range map[string]struct {
		options githubtest.CheckoutOptions
		rows    []string
		// fetchCount is one each for head's files outside the sparse set, and base's commit, trees and blobs.
		fetchCount int
	}{
		"cone":      {githubtest.CheckoutOptions{SparseCheckout: []string{"inside"}}, inside, 3},
		"non-cone":  {githubtest.CheckoutOptions{SparseCheckout: []string{"/*.sh", "*.txt", "*.dat", "!b.dat"}, NonCone: true}, inside, 3},
		"blob:none": {githubtest.CheckoutOptions{Filter: "blob:none"}, all, 2},
		"tree:0":    {githubtest.CheckoutOptions{Filter: "tree:0"}, all, 3},
	} {
		t.Run(name, func(t *testing.T) {
			f := newCheckoutFixture(t)
			f.commitPartialCloneChange()
			job := f.startJob(test.options, false)
			index := job.RunGit("ls-files", "-t", "--stage")
			f.assertRegression(job, test.rows...)
			f.assertGitRequestCount("info/refs", test.fetchCount)
			if job.RunGit("ls-files", "-t", "--stage") != index || job.RunGit("status", "--porcelain") != "" {
				t.Error("the index or the working tree changed")
			}

			// A fork uses base's fathom.toml, and a checkout of the head needs the merge base.
			f.Commit("change", "fathom.toml", "tolerance = 500\n")
			job = f.startJob(test.options, true)
			job.CheckoutWithOptions(f.RunGit("rev-parse", "change"), test.options)
			f.assertRegression(job, test.rows...)
		})
	}
}

// commitLFSChange edits, keeps, deletes, moves into LFS and moves out of LFS one file each, and doubles plain/a.dat.
func (f checkoutFixture) commitLFSChange() {
	f.Commit("main", "lfs/.gitattributes", lfsAttributes+"in.dat -filter\n", "plain/a.dat", repeatByte('a', 1000),
		"lfs/edited.dat", f.AddLFSObject(repeatByte('e', 1000)), "lfs/same.dat", f.AddLFSObject(repeatByte('s', 3000)),
		"lfs/deleted.dat", f.AddLFSObject(repeatByte('d', 4000)), "lfs/in.dat", repeatByte('i', 5000), "lfs/out.dat", f.AddLFSObject(repeatByte('o', 6000)))
	f.Commit("change")
	f.RunGit("rm", "--quiet", "lfs/deleted.dat")
	f.Commit("change", "lfs/.gitattributes", lfsAttributes+"out.dat -filter\n", "plain/a.dat", repeatByte('a', 2000),
		"lfs/edited.dat", f.AddLFSObject(repeatByte('e', 2000)), "lfs/in.dat", f.AddLFSObject(repeatByte('i', 5000)), "lfs/out.dat", repeatByte('o', 6000))
}

func listLFSContentRows() []string {
	return []string{"lfs/deleted.dat 4000 -", "lfs/edited.dat 1000 2000", "lfs/in.dat 5000 5000", "lfs/out.dat 6000 6000", "lfs/same.dat 3000 3000", "plain/a.dat 1000 2000"}
}

func TestActionGivesBothSidesLFSContent(t *testing.T) {
	f := newCheckoutFixture(t)
	f.commitLFSChange()
	for _, sparse := range [][]string{nil, {"lfs", "plain"}} {
		f.assertRegression(f.startJob(githubtest.CheckoutOptions{LFS: true, SparseCheckout: sparse}, false), listLFSContentRows()...)
		f.assertGitRequestCount("objects/batch", 1)
	}
}

func TestActionGivesBothSidesLFSPointers(t *testing.T) {
	f := newCheckoutFixture(t)
	f.commitLFSChange()
	job := f.startJob(githubtest.CheckoutOptions{}, false)
	job.RunGit("config", "filter.lfs.process", "git-lfs filter-process") // as in a hosted runner's system configuration
	job.RunGit("config", "filter.lfs.required", "true")
	// A pointer has 129 bytes.
	f.assertRegression(job, "lfs/deleted.dat 129 -", "lfs/edited.dat 129 129", "lfs/in.dat 129 129", "lfs/out.dat 6000 6000", "lfs/same.dat 129 129", "plain/a.dat 1000 2000")
}

func TestActionFetchesLFSContentWithInstalledGitLFS(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	f := newCheckoutFixture(t)
	f.commitLFSChange()
	for _, sparse := range [][]string{nil, {"lfs", "plain"}} {
		job := f.startJob(githubtest.CheckoutOptions{LFS: true, SparseCheckout: sparse}, false)
		delete(job.Vars, "PATH")
		f.assertRegression(job, listLFSContentRows()...)
		f.assertGitRequestCount("objects/batch", 1)
		if refs := job.RunGit("for-each-ref"); refs != "" {
			t.Errorf("refs were created: %s", refs)
		}
	}
}

func TestPushDistinguishesLFSContentFromEdit(t *testing.T) {
	f := newCheckoutFixture(t)
	f.commitLFSChange()
	for i, expectedCommit := range []string{f.RunGit("rev-parse", "main"), ""} {
		job := f.configureJob(f.NewPushJob("main"), githubtest.CheckoutOptions{LFS: true, SparseCheckout: []string{"*.sh", "*.dat"}, NonCone: true})
		if expectedCommit == "" {
			if err := os.WriteFile(filepath.Join(job.Workspace, "lfs/same.dat"), []byte(repeatByte('x', 3000)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		f.runAction(job, 0)
		var saved bench.Results
		if err := json.Unmarshal(githubtest.ExtractFile(t, f.Artifacts()[i].Zip, "baseline.json"), &saved); err != nil || saved.Commit != expectedCommit {
			t.Errorf("expected the commit %q, got %q: %v", expectedCommit, saved.Commit, err)
		}
	}
}

func TestActionFailsWithoutBasesLFSContent(t *testing.T) {
	f := newCheckoutFixture(t)
	f.Commit("main", ".gitattributes", lfsAttributes, "a.dat", strings.Replace(f.AddLFSObject("a"), "size 1", "size 2", 1))
	f.Commit("change", "a.dat", f.AddLFSObject("abcd"))
	if log := f.runAction(f.startJob(githubtest.CheckoutOptions{LFS: true}, false), 2); !strings.Contains(log, "a.dat") || !strings.Contains(log, "does not exist on the server") {
		t.Errorf("the log does not name the file and the cause:\n%s", log)
	}
}

func TestActionCatchesRegressionInSubmodule(t *testing.T) {
	t.Parallel()
	const libURL, innerURL = githubtest.SSHPrefix + "octo/lib", "ssh://git@127.0.0.1/octo/inner"
	// Each case commits both branches, given the commits of octo/lib and octo/inner with 1000 and 2000 bytes.
	for name, test := range map[string]struct {
		commit func(f checkoutFixture, lib *githubtest.Repo, libCommits, innerCommits [2]string)
		rows   []string
	}{
		"SSH URL": {func(f checkoutFixture, _ *githubtest.Repo, lib, _ [2]string) {
			f.PinSubmodules("main", "lib", libURL, lib[0])
			f.PinSubmodules("change", "lib", libURL, lib[1])
		}, []string{"lib/a.dat 1000 2000"}},
		"relative URL": {func(f checkoutFixture, _ *githubtest.Repo, lib, _ [2]string) {
			f.PinSubmodules("main", "third/lib", "../lib", lib[0])
			f.PinSubmodules("change", "third/lib", "../lib", lib[1])
		}, []string{"third/lib/a.dat 1000 2000"}},
		"changed URL": {func(f checkoutFixture, _ *githubtest.Repo, lib, inner [2]string) {
			f.PinSubmodules("main", "lib", libURL, lib[0])
			f.PinSubmodules("change", "lib", innerURL, inner[1])
		}, []string{"lib/a.dat 1000 2000"}},
		"nested": {func(f checkoutFixture, lib *githubtest.Repo, _, inner [2]string) {
			f.PinSubmodules("main", "lib", libURL, lib.PinSubmodules("main", "inner", innerURL, inner[0]))
			f.PinSubmodules("change", "lib", libURL, lib.PinSubmodules("main", "inner", innerURL, inner[1]))
		}, []string{"lib/a.dat 2000 2000", "lib/inner/a.dat 1000 2000"}},
		"added": {func(f checkoutFixture, _ *githubtest.Repo, lib, _ [2]string) {
			f.Commit("main", "lib/a.dat", repeatByte('a', 1000))
			f.Commit("change")
			f.RunGit("rm", "--quiet", "-r", "lib")
			f.PinSubmodules("change", "lib", libURL, lib[1])
		}, []string{"lib/a.dat 1000 2000"}},
		"removed, with a nested relative URL": {func(f checkoutFixture, lib *githubtest.Repo, _, inner [2]string) {
			f.PinSubmodules("main", "lib", libURL, lib.PinSubmodules("main", "inner", "../inner", inner[0]))
			f.PinSubmodules("change")
			f.Commit("change", "lib/a.dat", repeatByte('a', 2000), "lib/inner/a.dat", repeatByte('a', 2000))
		}, []string{"lib/a.dat 2000 2000", "lib/inner/a.dat 1000 2000"}},
		"removed, and its repository deleted": {func(f checkoutFixture, _ *githubtest.Repo, lib, _ [2]string) {
			f.Commit("main", "a.dat", repeatByte('a', 1000))
			f.PinSubmodules("main", "lib", "../deleted", lib[0])
			f.PinSubmodules("change")
			f.Commit("change", "a.dat", repeatByte('a', 2000))
		}, []string{"a.dat 1000 2000"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newCheckoutFixture(t)
			lib, inner := f.NewRepo("octo/lib"), f.NewRepo("octo/inner")
			var libCommits, innerCommits [2]string
			for i := range 2 {
				libCommits[i], innerCommits[i] = lib.Commit("main", "a.dat", repeatByte('l', 1000*(i+1))), inner.Commit("main", "a.dat", repeatByte('i', 1000*(i+1)))
			}
			test.commit(f, lib, libCommits, innerCommits)
			job := f.startJob(githubtest.CheckoutOptions{Submodules: true}, false)
			job.SetInput("github-token", f.IssueToken(githubtest.Grant{Login: githubtest.Bot, Repositories: []string{"octo/lib"}}))
			job.SetInput("modules-token", f.IssueToken(githubtest.Grant{Repositories: []string{"octo/inner"}}))
			f.assertRegression(job, test.rows...)
		})
	}
}

// assertCompareRows runs fathom compare in the workspace of job, which then has credentials as a developer's clone does.
func (f checkoutFixture) assertCompareRows(job *githubtest.Job, expectedRows ...string) {
	f.t.Helper()
	job.PersistCredentials()
	base := f.RunGit("rev-parse", "main")
	job.RunGit("fetch", "--quiet", "--deepen=1", "origin", job.Vars["GITHUB_SHA"])
	f.DrainGitRequests()
	executable, err := exec.LookPath("fathom") // TestMain provides it
	if err != nil {
		f.t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.Command(executable, "compare", "--base", base, "--run", "sh bench.sh", "--iterations", "2", "--output", "json")
	cmd.Dir, cmd.Env, cmd.Stderr = job.Workspace, []string{"PATH=" + job.Vars["PATH"], "HOME=" + job.Root}, &stderr
	report, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != 1 {
		f.t.Fatalf("expected exit code 1, got %s:\n%s%s", cmd.ProcessState, report, &stderr)
	}
	f.assertRows(report, expectedRows)
}

func TestCompareFetchesMissingObjectsOfSparseClone(t *testing.T) {
	f := newCheckoutFixture(t)
	f.commitPartialCloneChange()
	job := f.startJob(githubtest.CheckoutOptions{SparseCheckout: []string{"inside"}, Filter: "tree:0"}, false)
	job.RunGit("sparse-checkout", "reapply", "--sparse-index")
	f.assertCompareRows(job, "inside/a.dat 1000 2000")
	f.assertGitRequestCount("info/refs", 2)
}

func TestCompareFetchesLFSContent(t *testing.T) {
	f := newCheckoutFixture(t)
	f.commitLFSChange()
	f.assertCompareRows(f.startJob(githubtest.CheckoutOptions{LFS: true}, false), listLFSContentRows()...)
}
