// Package workspace reads the job's git checkout, which usually has one commit and may
// have no credentials. It selects and fetches the base commit, and loads the configuration.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/checkout"
)

const fetchTimeout = 10 * time.Minute

// A Workspace is the checkout that a step measures.
type Workspace struct {
	Repo *checkout.Repo
	// Directory is the step's working directory, with symbolic links resolved.
	Directory string
	// Env is the environment of subprocesses. FetchEnv adds the git credentials for downloading dependencies.
	Env, FetchEnv []string
}

// Open returns the Workspace that contains the working directory of step.
func Open(ctx context.Context, step *workflow.Step) (*Workspace, error) {
	env := step.Env()
	// actions/setup-go pins the toolchain that it installed, which is not mounted in the container.
	if step.IsInContainer() && step.Getenv("GOTOOLCHAIN") == "local" {
		env = append(slices.Clone(env), "GOTOOLCHAIN=auto")
	}
	directory, err := filepath.EvalSymlinks(step.WorkingDirectory())
	if err != nil {
		return nil, fmt.Errorf("input working-directory: the workspace has no directory %q", step.GetInput("working-directory"))
	}
	repo, err := checkout.Open(ctx, directory, env)
	if err != nil {
		return nil, fmt.Errorf("%w; run actions/checkout before this step", err)
	}
	repo.SetCredentials(listCheckoutCredentials(step)...)
	fetchEnv := buildGitEnv(step, buildTokenSettings(step, cmp.Or(step.GetInput("modules-token"), step.Token())))
	return &Workspace{Repo: repo, Directory: directory, Env: env, FetchEnv: fetchEnv}, nil
}

// ReadWorkflowFiles returns the contents of the YAML files under .github in HEAD.
// The same batch fetches the files that git status needs in a sparse checkout.
func (w *Workspace) ReadWorkflowFiles(ctx context.Context) (contents []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	isWorkflow := func(name string) bool {
		return strings.HasPrefix(name, ".github/") && slices.Contains([]string{".yml", ".yaml"}, path.Ext(name))
	}
	files, err := w.Repo.ReadFiles(ctx, "HEAD", func(name string) bool { return isWorkflow(name) || checkout.IsGitMetadata(name) })
	for name, content := range files {
		if isWorkflow(name) {
			contents = append(contents, content)
		}
	}
	return contents, err
}

// MapLinesToHead converts the line numbers of each Cause in rows from the profiled test merge
// to the commit head, which receives the check. It drops the lines that head does not contain.
func (w *Workspace) MapLinesToHead(ctx context.Context, rows []bench.Row, head string) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	files := map[string]bool{}
	for _, row := range rows {
		if row.Cause != nil {
			for _, line := range row.Cause.Lines {
				files[line.File] = true
			}
		}
	}
	if len(files) > 0 && w.fetchCommit(ctx, head) == nil {
		// A partial clone fetches the files in one batch. After a failure, no line is mapped.
		_, _ = w.Repo.ReadFiles(ctx, head, func(name string) bool { return files[name] })
	}
	for i, row := range rows {
		if row.Cause == nil || len(row.Cause.Lines) == 0 {
			continue
		}
		cause := *row.Cause // several rows may point to one Cause
		cause.Lines, rows[i].Cause = nil, &cause
		for _, line := range row.Cause.Lines {
			if line.Line, _ = w.Repo.FollowLine(ctx, "HEAD", head, line.File, line.Line); line.Line > 0 {
				cause.Lines = append(cause.Lines, line)
			}
		}
	}
}
