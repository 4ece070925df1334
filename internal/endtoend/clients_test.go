//go:build acceptance && linux

package endtoend

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

// nodeToolsDirectory is where .ci/run installs GitHub's official npm packages.
const nodeToolsDirectory = "../../.ci/node"

// The push uploads its baseline to a second server, and @actions/artifact copies it to the first.
func TestBaselineUploadedByTheOfficialClientIsUsed(t *testing.T) {
	t.Parallel()
	runActionStep := func(job *githubtest.Job, code int) string {
		job.SetInput("scenario", "none")
		cmd := exec.Command(release.fathom, "action")
		cmd.Dir, cmd.Env = job.Workspace, job.Env()
		return runWithExitCode(t, code, cmd)
	}
	server, repo := newRepository(t)
	secondServer := githubtest.New(t)
	push := repo.NewPushJob("main")
	// The client treats other host names as GitHub Enterprise Server. It sends no request to this URL.
	clientEnv := append(push.Env(), "GITHUB_SERVER_URL=http://github.localhost")
	push.Vars["ACTIONS_RESULTS_URL"], push.Vars["ACTIONS_RUNTIME_TOKEN"] = secondServer.ResultsURL, secondServer.StartRun(*push.Run).RuntimeToken
	runActionStep(push, 0)
	if len(secondServer.Artifacts()) != 1 || len(server.Artifacts()) != 0 {
		t.Fatalf("the second server has %d artifacts and the first has %d, expected 1 and 0", len(secondServer.Artifacts()), len(server.Artifacts()))
	}

	artifact, dir := secondServer.Artifacts()[0], t.TempDir()
	writeFiles(t, dir, "baseline.json", string(githubtest.ExtractFile(t, artifact.Zip, "baseline.json")))
	upload := exec.Command("node", "--input-type=module", "--eval", `
		import artifact from "@actions/artifact";
		const [name, dir] = process.argv.slice(1);
		await artifact.uploadArtifact(name, [dir + "/baseline.json"], dir, { retentionDays: 7 });`, artifact.Name, dir)
	upload.Dir, upload.Env = nodeToolsDirectory, clientEnv
	runWithExitCode(t, 0, upload)

	repo.Commit("change", buildGoProject(4)...)
	assertContains(t, runActionStep(repo.NewPullRequestJob(githubtest.PullRequest{Number: 1, Branch: "change"}), 1), "Using the baseline of")
}

func TestRESTTrafficMatchesGitHubSchema(t *testing.T) {
	t.Parallel()
	// .ci/run has already recorded the traffic.
	dir := os.Getenv("FATHOM_TEST_REST_TRAFFIC")
	if dir == "" {
		dir = t.TempDir()
		runScript(t, "../..", githubtest.RecordVariable+`=$1 go test -count=1 ./internal/actions/...`, dir)
	}
	assertContains(t, runScript(t, nodeToolsDirectory, `node rest.mjs "$1"`, dir),
		"actions/list-artifacts-for-repo", "actions/download-artifact", "issues/create-comment", "issues/update-comment", "checks/create")
}

func TestSchemaCheckRejectsInvalidTraffic(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var expectedMessages []string
	for i, c := range []struct {
		method, path, body, reply, expected string
		status                              int
	}{
		{"GET", "/artefacts", "", "{}", "no such operation", 200},
		{"GET", "/actions/artifacts?branch=main", "", "{}", `"branch"`, 200},
		{"POST", "/issues/1/comments", `{}`, "{}", `required property 'body'`, 201},
		{"POST", "/check-runs", `{"name":"n","head_sha":"s","status":"completed","conclusion":"fine"}`, "{}", "checks/create request", 201},
		{"GET", "/actions/runs/1", "", `{"fork":true}`, `"fork"`, 200},
	} {
		exchange, err := json.Marshal(map[string]any{"method": c.method, "url": "/repos/o/r" + c.path, "body": c.body, "status": c.status, "reply": c.reply})
		requireNoError(t, err)
		writeFiles(t, dir, fmt.Sprint(i), string(exchange))
		expectedMessages = append(expectedMessages, c.expected)
	}
	assertContains(t, runWithExitCode(t, 1, newShellCommand(nodeToolsDirectory, `node rest.mjs "$1"`, dir)), expectedMessages...)
}
