package githubtest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// CheckoutOptions are inputs of actions/checkout.
type CheckoutOptions struct {
	// SparseCheckout holds directories, or patterns if NonCone is set. It implies the Filter blob:none.
	SparseCheckout []string
	NonCone        bool
	Filter         string
	// LFS replaces pointers with their content, and makes git require git-lfs.
	LFS bool
	// Submodules checks them out recursively.
	Submodules bool
}

// SSHPrefix starts the SSH URL of a repository on the fake, which serves no SSH.
const SSHPrefix = "git@127.0.0.1:"

// Checkout replaces the workspace with a depth-1 checkout of commit.
func (j *Job) Checkout(commit string) { j.CheckoutWithOptions(commit, CheckoutOptions{}) }

// CheckoutWithOptions does what actions/checkout does with options and persist-credentials: false.
func (j *Job) CheckoutWithOptions(commit string, options CheckoutOptions) {
	server := j.repo.server
	// These stand for the credentials and the SSH rewrite, which last only as long as that step.
	var temporarySettings []string
	for _, prefix := range []string{server.URL + "/", SSHPrefix, "ssh://git@127.0.0.1/"} {
		temporarySettings = append(temporarySettings, "-c", "url.file://"+filepath.ToSlash(server.gitRoot)+"/.insteadOf="+prefix)
	}
	runCheckoutGit := func(args ...string) {
		j.RunGit(append(append(temporarySettings, "-c", "protocol.file.allow=always"), args...)...)
	}

	requireNoError(j.t, os.RemoveAll(j.Workspace))
	runGit(j.t, j.Root, "init", "--quiet", "--template=", j.Workspace)
	appendGitConfig(j.t, j.Workspace, "[remote \"origin\"]\nurl = "+server.URL+"/"+Repository+"\nfetch = +refs/heads/*:refs/remotes/origin/*\n")
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1"}
	if options.Filter != "" {
		fetch = append(fetch, "--filter="+options.Filter)
	} else if options.SparseCheckout != nil {
		fetch = append(fetch, "--filter=blob:none")
	}
	runCheckoutGit(append(fetch, "origin", commit)...)
	if options.NonCone {
		runCheckoutGit("config", "core.sparseCheckout", "true")
		j.writeFile(".git/info/sparse-checkout", "\n"+strings.Join(options.SparseCheckout, "\n")+"\n")
	} else if options.SparseCheckout != nil {
		runCheckoutGit(append([]string{"sparse-checkout", "set"}, options.SparseCheckout...)...)
	}
	runCheckoutGit("checkout", "--quiet", "--force", "--detach", commit)
	if options.Submodules {
		runCheckoutGit("submodule", "--quiet", "update", "--init", "--force", "--depth=1", "--recursive")
	}
	if options.LFS {
		j.installLFS()
	}
}

// installLFS leaves the workspace as git lfs install --local and a checkout would.
func (j *Job) installLFS() {
	for name := range strings.SplitSeq(j.RunGit("ls-files", "-z"), "\x00") {
		pointer, _ := os.ReadFile(filepath.Join(j.Workspace, name)) // fails outside the sparse set
		if match := regexp.MustCompile(`(?m)^oid sha256:((..)(..).{60})$`).FindStringSubmatch(string(pointer)); match != nil {
			content := j.repo.server.lfsObjects[match[1]]
			j.writeFile(name, content)
			j.writeFile(filepath.Join(".git/lfs/objects", match[2], match[3], match[1]), content)
		}
	}
	appendGitConfig(j.t, j.Workspace, "[filter \"lfs\"]\nclean = git-lfs clean -- %f\nsmudge = git-lfs smudge -- %f\nprocess = git-lfs filter-process\nrequired = true\n")
}

func (j *Job) writeFile(name, content string) {
	file := filepath.Join(j.Workspace, name)
	requireNoError(j.t, os.MkdirAll(filepath.Dir(file), 0o755))
	requireNoError(j.t, os.WriteFile(file, []byte(content), 0o644))
}

// PinSubmodules commits, on branch, a .gitmodules and exactly these submodules: a path, its URL and its commit in turn.
func (r *Repo) PinSubmodules(branch string, submodules ...string) string {
	var settings strings.Builder
	for i := 0; i < len(submodules); i += 3 {
		settings.WriteString("[submodule \"" + submodules[i] + "\"]\npath = " + submodules[i] + "\nurl = " + submodules[i+1] + "\n")
	}
	r.Commit(branch, ".gitmodules", settings.String())
	for entry := range strings.Lines(r.RunGit("ls-files", "--stage")) {
		if header, name, _ := strings.Cut(strings.TrimSpace(entry), "\t"); strings.HasPrefix(header, "160000") {
			r.RunGit("rm", "--quiet", "--force", name)
		}
	}
	requireNoError(r.server.t, os.WriteFile(filepath.Join(r.Dir, ".gitmodules"), []byte(settings.String()), 0o644))
	for i := 0; i < len(submodules); i += 3 {
		requireNoError(r.server.t, os.MkdirAll(filepath.Join(r.Dir, submodules[i]), 0o755))
		r.RunGit("update-index", "--add", "--cacheinfo", "160000,"+submodules[i+2]+","+submodules[i])
	}
	return r.Commit(branch)
}
