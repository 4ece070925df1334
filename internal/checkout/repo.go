// Package checkout reads a git repository and copies versions of it elsewhere.
// It never changes the working tree, the index or the stash.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/process"
)

// ErrNotRepository is returned by [Open] for a directory outside any repository.
var ErrNotRepository = errors.New("not in a git repository")

// A Repo is a git working tree.
type Repo struct {
	// Root is the top directory of the working tree.
	Root string
	env  []string
	// credentials holds alternative sets of variables for requests to a remote.
	credentials [][]string
}

// SetCredentials makes each request to a remote try the variable sets of
// alternatives in order, and then git's own configuration.
func (r *Repo) SetCredentials(alternatives ...[]string) { r.credentials = alternatives }

// withEnv returns a copy of r whose git commands also get env.
func (r *Repo) withEnv(env ...string) *Repo {
	return &Repo{Root: r.Root, env: slices.Concat(r.env, env), credentials: r.credentials}
}

// noLazyFetch keeps a partial clone from fetching a missing object on its own.
// For a commit, that would fetch its whole history.
const noLazyFetch = "GIT_NO_LAZY_FETCH=1"

// Open finds the repository that holds dir. git runs with env.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	// Inside a git hook, these variables would point git at the repository that ran the hook.
	env = slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name)
	})
	// git runs in a background process group, where a prompt on the terminal would stop it forever.
	r := &Repo{Root: dir, env: append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=force")}
	root, err := r.runGit(ctx, nil, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) || (err != nil && strings.Contains(err.Error(), "not a git repository")) {
		return nil, fmt.Errorf("%s is %w, or git is not installed", dir, ErrNotRepository)
	}
	r.Root = filepath.FromSlash(root)
	return r, err
}

// runGit returns a command's output without its last newline.
func (r *Repo) runGit(ctx context.Context, env []string, args ...string) (string, error) {
	return r.runGitWithInput(ctx, env, "", args...)
}

// runGitWithInput is [Repo.runGit] with stdin as standard input. args may start with -c options.
func (r *Repo) runGitWithInput(ctx context.Context, env []string, stdin string, args ...string) (string, error) {
	var options []string
	for _, setting := range []string{
		"safe.directory=*", // a container's root does not own the checkout, and the user has chosen to run its code
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.splitIndex=false", "checkout.workers=0",
		"index.sparse=false", // converting a temporary index would fetch the blobs outside the sparse set
		// git-lfs may be configured but not installed. lfs.go does the filter's work.
		"filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.clean=", "filter.lfs.required=false",
	} {
		options = append(options, "-c", setting)
	}
	for args[0] == "-c" {
		options, args = append(options, args[:2]...), args[2:]
	}
	cmd := exec.Command("git", append(options, args...)...)
	var stdout bytes.Buffer
	var stderr process.Excerpt
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Root, slices.Concat(r.env, env), &stdout, &stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	if err := process.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, &stderr)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// ResolveCommit returns the commit that ref names.
func (r *Repo) ResolveCommit(ctx context.Context, ref string) (string, error) {
	commit, err := r.runGit(ctx, []string{noLazyFetch}, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("%q is not a branch, tag or commit of this repository; check the name, or fetch it", ref)
	}
	return commit, err
}

// ListParents returns a commit's parents, even those that a shallow clone lacks.
func (r *Repo) ListParents(ctx context.Context, commit string) (parents []string, err error) {
	object, err := r.runGit(ctx, nil, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// GetOriginURL returns the address of the remote named origin.
func (r *Repo) GetOriginURL(ctx context.Context) (string, error) {
	return r.runGit(ctx, nil, "remote", "get-url", "origin")
}

// FindMergeBase returns the best common ancestor of a and b.
func (r *Repo) FindMergeBase(ctx context.Context, a, b string) (string, error) {
	commit, err := r.runGit(ctx, []string{noLazyFetch}, "merge-base", "--end-of-options", a, b)
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("%s and %s have no commit in common here; in a shallow clone, run git fetch --unshallow", a, b)
	}
	return commit, err
}

// GetHeadState returns the commit checked out, empty before the first, and whether the
// working tree holds exactly that commit, apart from ignored files and skip.
func (r *Repo) GetHeadState(ctx context.Context, skip SkipFunc) (commit string, clean bool, err error) {
	commit, _ = r.ResolveCommit(ctx, "HEAD")
	status, err := r.runGit(ctx, nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	if err != nil {
		return commit, false, err
	}
	var modified []string
	for _, entry := range splitNullSeparated(status) {
		switch name := entry[len("XY "):]; {
		case skip(name):
		case strings.HasPrefix(entry, " M"):
			modified = append(modified, name)
		default:
			return commit, false, nil
		}
	}
	clean, err = r.matchIndex(ctx, modified)
	return commit, commit != "" && clean, err
}

// matchIndex reports whether all of names, which git status lists as modified,
// differ from the index only by holding LFS content in place of its pointer.
func (r *Repo) matchIndex(ctx context.Context, names []string) (bool, error) {
	if len(names) == 0 {
		return true, nil
	}
	slices.Sort(names)
	pointers, err := r.listLFSPointers(ctx, func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found
	})
	if err != nil {
		return false, err
	}
	for _, name := range names {
		if submodule := r.openNested(name); submodule != nil {
			pinned, _ := r.runGit(ctx, nil, "rev-parse", ":0:"+name)
			if commit, clean, err := submodule.GetHeadState(ctx, func(string) bool { return false }); !clean || commit != pinned {
				return false, err
			}
		} else if pointer, ok := pointers[name]; !ok || !pointer.matchesFile(filepath.Join(r.Root, name)) {
			return false, nil
		}
	}
	return true, nil
}

func splitNullSeparated(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
