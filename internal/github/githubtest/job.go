package githubtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Job is the state that a runner prepares for a step: a depth-1 checkout without
// credentials, an event payload, empty command files and environment variables.
type Job struct {
	Run *Run
	// Root is laid out like /github in a container action.
	Root      string
	Workspace string
	// Vars are the runner's variables, inputs included.
	Vars map[string]string

	t     testing.TB
	repo  *Repo
	event object
}

// NewPushJob prepares the job for a push to branch.
func (r *Repo) NewPushJob(branch string) *Job {
	sha := r.getBranchTip(branch)
	return r.newJob(Run{Event: "push", Branch: branch, SHA: sha}, sha, "refs/heads/"+branch, object{"after": sha})
}

// NewEventJob prepares the job for an event that names no change: schedule or workflow_dispatch.
func (r *Repo) NewEventJob(event, branch string) *Job {
	sha := r.getBranchTip(branch)
	return r.newJob(Run{Event: event, Branch: branch, SHA: sha}, sha, "refs/heads/"+branch, object{})
}

// NewWorkflowRunJob prepares the workflow_run job that follows run. Its workspace is empty,
// and its event lists no pull requests, as for a fork.
func (r *Repo) NewWorkflowRunJob(run *Run) *Job {
	sha := r.getBranchTip("main")
	started := r.server.StartRun(Run{Event: "workflow_run", Branch: "main", SHA: sha, Workflow: ".github/workflows/publish.yml"})
	j := r.newJobWithoutCheckout(started, sha, "refs/heads/main", object{"workflow_run": object{
		"id": run.ID, "event": run.Event, "head_branch": run.Branch, "head_sha": run.SHA,
		"head_repository": encodeRepository(run.Fork), "pull_requests": []object{},
	}})
	j.Vars["GITHUB_WORKFLOW"], j.Vars["GITHUB_JOB"] = "Publish benchmarks", "publish"
	return j
}

// NewSiblingJob prepares another job of the same run, with an empty workspace.
func (j *Job) NewSiblingJob(id string) *Job {
	sibling := j.repo.newJobWithoutCheckout(j.Run, j.Vars["GITHUB_SHA"], j.Vars["GITHUB_REF"], j.event)
	sibling.Vars["GITHUB_JOB"] = id
	return sibling
}

// A PullRequest asks to merge Branch into main.
type PullRequest struct {
	Number int
	Branch string
	// Fork makes the token read-only.
	Fork bool
	// Dependabot also makes the token read-only, unless the workflow has permissions that raise it.
	Dependabot, HasPermissions bool
}

// NewPullRequestJob prepares the job for a push to a pull request. The workspace holds
// the test merge, and the event's base.sha is the root commit, the most outdated value possible.
func (r *Repo) NewPullRequestJob(pr PullRequest) *Job {
	head := r.getBranchTip(pr.Branch)
	ref := fmt.Sprintf("refs/pull/%d/merge", pr.Number)
	merge := r.createMergeCommit(pr.Branch, ref)
	first, _, _ := strings.Cut(r.RunGit("rev-list", "--max-parents=0", "main"), "\n")
	opened := openPullRequest{pr, head, first}
	r.server.addPullRequest(opened)
	job := r.newJob(Run{Event: "pull_request", Branch: pr.Branch, SHA: head, Fork: pr.Fork}, merge, ref, object{
		"number": pr.Number, "pull_request": opened.encode(),
	})
	if pr.Dependabot {
		job.Vars["GITHUB_ACTOR"] = "dependabot[bot]"
		job.SetInput("github-token", r.server.IssueToken(Grant{Login: Bot, ReadOnly: !pr.HasPermissions}))
	}
	return job
}

// NewMergeGroupJob prepares the job for a pull request at the front of main's merge queue.
func (r *Repo) NewMergeGroupJob(pr PullRequest) *Job {
	base := r.getBranchTip("main")
	queue := fmt.Sprintf("gh-readonly-queue/main/pr-%d-%s", pr.Number, base)
	merge := r.createMergeCommit(pr.Branch, "refs/heads/"+queue)
	return r.newJob(Run{Event: "merge_group", Branch: queue, SHA: merge}, merge, "refs/heads/"+queue, object{
		"merge_group": object{"head_sha": merge, "head_ref": "refs/heads/" + queue, "base_sha": base, "base_ref": "refs/heads/main"},
	})
}

func (r *Repo) createMergeCommit(branch, ref string) string {
	r.RunGit("checkout", "--quiet", "--detach", "main")
	r.RunGit("merge", "--quiet", "--no-ff", "--no-edit", branch)
	r.RunGit("update-ref", ref, "HEAD")
	return r.readRef("HEAD")
}

func (r *Repo) newJob(run Run, sha, ref string, event object) *Job {
	j := r.newJobWithoutCheckout(r.server.StartRun(run), sha, ref, event)
	j.Checkout(sha)
	return j
}

func (r *Repo) newJobWithoutCheckout(run *Run, sha, ref string, event object) *Job {
	s := r.server
	j := &Job{Run: run, Root: s.t.TempDir(), t: s.t, repo: r, event: event}
	j.Workspace = j.resolvePath("workspace")
	token := s.IssueToken(Grant{Login: Bot, ReadOnly: run.Fork})
	j.Vars = map[string]string{
		"CI": "true", "GITHUB_ACTIONS": "true",
		"GITHUB_SERVER_URL": s.URL, "GITHUB_API_URL": s.APIURL, "GITHUB_GRAPHQL_URL": s.APIURL + "/graphql",
		"GITHUB_REPOSITORY": Repository, "GITHUB_EVENT_NAME": run.Event, "GITHUB_SHA": sha, "GITHUB_REF": ref,
		"GITHUB_WORKFLOW": "Benchmarks", "GITHUB_WORKFLOW_REF": Repository + "/" + run.Workflow + "@" + ref, "GITHUB_JOB": "bench",
		"GITHUB_RUN_ID": strconv.FormatInt(j.Run.ID, 10), "GITHUB_RETENTION_DAYS": strconv.Itoa(retentionDays),
		"GITHUB_WORKSPACE": j.Workspace, "GITHUB_EVENT_PATH": j.resolvePath("workflow/event.json"), "RUNNER_TEMP": j.resolvePath("runner_temp"),
		"ACTIONS_RESULTS_URL": s.ResultsURL, "ACTIONS_RUNTIME_TOKEN": j.Run.RuntimeToken,
		"GITHUB_RUN_ATTEMPT": "1", "GITHUB_REPOSITORY_OWNER_ID": strconv.Itoa(ownerID),
		"INPUT_GITHUB-TOKEN": token, "INPUT_MATRIX": "null",
		"INPUT_STRATEGY": `{"fail-fast": true, "job-index": 0, "job-total": 1, "max-parallel": 1}`, // also outside a matrix
	}
	for _, dir := range []string{"workspace", "home", "workflow", "file_commands", "runner_temp"} {
		requireNoError(s.t, os.Mkdir(j.resolvePath(dir), 0o755))
	}
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_ARTIFACTS", "GITHUB_ARTIFACTS_LIST"} {
		j.Vars[name] = j.resolvePath("file_commands/" + strings.ToLower(name))
		requireNoError(s.t, os.WriteFile(j.Vars[name], nil, 0o644))
	}
	payload, err := json.Marshal(event)
	requireNoError(s.t, err)
	requireNoError(s.t, os.WriteFile(j.Vars["GITHUB_EVENT_PATH"], payload, 0o644))
	return j
}

func (j *Job) resolvePath(name string) string { return filepath.Join(j.Root, filepath.FromSlash(name)) }

// PersistCredentials leaves the job's token in the checkout, as actions/checkout does by default.
func (j *Job) PersistCredentials() {
	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + j.Vars["INPUT_GITHUB-TOKEN"]))
	j.RunGit("config", "http."+j.repo.server.URL+"/.extraheader", "AUTHORIZATION: basic "+basic)
}

// RunGit runs git in the workspace and returns its trimmed output.
func (j *Job) RunGit(args ...string) string { return runGit(j.t, j.Workspace, args...) }

// SetInput sets one of the step's inputs.
func (j *Job) SetInput(name, value string) { j.Vars["INPUT_"+strings.ToUpper(name)] = value }

// Env returns the environment of a step that runs on the runner itself.
func (j *Job) Env() []string {
	env := slices.DeleteFunc(getHostEnv(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := j.Vars[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(j.Vars)) {
		env = append(env, name+"="+j.Vars[name])
	}
	return append(env, disableSSH)
}
