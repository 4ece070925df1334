package githubtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Repo is a private repository that the server hosts.
type Repo struct {
	// Dir is the server's own copy, with a work tree to make commits in.
	Dir string

	server *Server
}

// NewRepo creates an empty repository named OWNER/NAME, on the branch main.
func (s *Server) NewRepo(name string) *Repo {
	r := &Repo{Dir: filepath.Join(s.gitRoot, name), server: s}
	runGit(s.t, s.gitRoot, "init", "--quiet", "--template=", "--initial-branch=main", r.Dir)
	appendGitConfig(s.t, r.Dir, "[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n")
	return r
}

// disableSSH makes every SSH URL fail without a connection, as it does for a runner without a key.
const disableSSH = "GIT_SSH_COMMAND=false"

func appendGitConfig(t testing.TB, dir, settings string) {
	name := filepath.Join(dir, ".git", "config")
	content, err := os.ReadFile(name)
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(name, append(content, settings...), 0o644))
}

// RunGit runs git in the repository and returns its trimmed output.
func (r *Repo) RunGit(args ...string) string { return runGit(r.server.t, r.Dir, args...) }

// Commit writes files, given as alternating paths and contents, on branch and
// returns the commit. A new branch starts from the last commit made.
func (r *Repo) Commit(branch string, files ...string) string {
	switch {
	case r.readRef("HEAD") == "ref: refs/heads/"+branch:
	case r.getBranchTip(branch) == "":
		r.RunGit("checkout", "--quiet", "-B", branch)
	default:
		r.RunGit("checkout", "--quiet", branch)
	}
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(r.Dir, file[0])
		requireNoError(r.server.t, os.MkdirAll(filepath.Dir(path), 0o755))
		requireNoError(r.server.t, os.WriteFile(path, []byte(file[1]), 0o644))
	}
	r.RunGit("add", "--all")
	r.RunGit("commit", "--quiet", "--allow-empty", "--message", "Change "+branch)
	return r.getBranchTip(branch)
}

// getBranchTip returns the commit of branch, or "" if there is none.
func (r *Repo) getBranchTip(branch string) string { return r.readRef("refs/heads/" + branch) }

// readRef reads ref from its file, because starting git dominates the run time of the tests.
func (r *Repo) readRef(ref string) string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, ".git", ref))
	return strings.TrimSpace(string(content))
}

func runGit(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "safe.directory=*", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(getHostEnv(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_DEFAULT_REF_FORMAT=files", disableSSH)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// getHostEnv is the test's environment without the job or git hook that it may run in.
func getHostEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		prefix, _, _ := strings.Cut(entry, "_")
		return slices.Contains([]string{"GIT", "GITHUB", "RUNNER", "ACTIONS", "INPUT"}, prefix)
	})
}

// DrainGitRequests returns, since the last call, "OWNER/NAME/info/refs" for each git
// command that connected and "OWNER/NAME/info/lfs/objects/batch" for each LFS batch.
func (s *Server) DrainGitRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.gitRequests
	s.gitRequests = nil
	return requests
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	owner, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	name, rest, _ := strings.Cut(rest, "/")
	repository := owner + "/" + strings.TrimSuffix(name, ".git")
	_, token, _ := r.BasicAuth()
	s.mu.Lock()
	grant := s.tokens[token]
	s.mu.Unlock()
	body, _ := io.ReadAll(r.Body) // CGI does not support chunked encoding
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	if rest != "git-upload-pack" { // each git command starts with one request for info/refs
		s.mu.Lock()
		s.gitRequests = append(s.gitRequests, repository+"/"+rest)
		s.mu.Unlock()
	}

	switch {
	case len(r.Header.Values("Authorization")) > 1:
		http.Error(w, `Duplicate header: "Authorization"`, http.StatusBadRequest)
	case grant == nil:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
	case repository != Repository && !slices.Contains(grant.Repositories, repository):
		http.Error(w, "Repository not found.", http.StatusNotFound)
	case rest == "info/lfs/objects/batch" && strings.HasSuffix(name, ".git"):
		s.serveLFSBatch(w, r)
	default:
		program, _ := exec.LookPath("git")
		r.URL.Path = "/" + repository + "/" + rest
		backend := cgi.Handler{
			Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
			Env: []string{"GIT_PROJECT_ROOT=" + s.gitRoot, "GIT_HTTP_EXPORT_ALL=1"},
		}
		backend.ServeHTTP(w, r)
	}
}

func (s *Server) listCommits(w http.ResponseWriter, r *http.Request, _ *Grant) {
	sha := r.URL.Query().Get("sha")
	if s.ancestry[sha] == nil {
		cmd := exec.Command("git", "-c", "safe.directory=*", "rev-list", "--parents", "--end-of-options", sha, "--")
		cmd.Dir, cmd.Env = filepath.Join(s.gitRoot, Repository), getHostEnv()
		s.ancestry[sha], _ = cmd.Output()
	}
	lines := s.ancestry[sha]
	if !bytes.HasPrefix(lines, []byte(sha)) {
		writeError(w, http.StatusNotFound, "Not Found")
		return
	}
	var list []object
	for line := range strings.Lines(string(lines)) {
		commits, parents := strings.Fields(line), []object{}
		for _, parent := range commits[1:] {
			parents = append(parents, object{"sha": parent})
		}
		list = append(list, object{"sha": commits[0], "parents": parents})
	}
	writeJSON(w, http.StatusOK, selectPage(w, r, list))
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
