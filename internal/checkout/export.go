package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Export writes the files of commit into dir as the working tree would have them:
// the same sparse set, the same submodules, and LFS content or pointers alike.
// It fetches what the repository lacks for that.
func (r *Repo) Export(ctx context.Context, commit, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return r.runExport(ctx, commit, dir, filepath.Dir(dir))
}

// Prefetch fetches all that [Repo.Export] needs for commit, so that it then
// needs no credentials.
func (r *Repo) Prefetch(ctx context.Context, commit string) error {
	return r.runExport(ctx, commit, "", os.TempDir())
}

// IsGitMetadata reports whether git reads the file name from the index when a
// sparse checkout omits it.
func IsGitMetadata(name string) bool {
	return slices.Contains([]string{".gitattributes", ".gitignore", ".gitmodules", ".lfsconfig"}, path.Base(name))
}

// An export is the work on one commit of one repository or submodule.
type export struct {
	repo   *Repo
	commit string
	// outputDir is empty to fetch without writing files.
	outputDir string
	// tempDir may hold temporary directories.
	tempDir string
}

func (r *Repo) runExport(ctx context.Context, commit, outputDir, tempParent string) error {
	tempDir, err := os.MkdirTemp(tempParent, "fathom-export-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDir)
	return export{r, commit, outputDir, tempDir}.run(ctx)
}

func (e export) run(ctx context.Context) error {
	files, err := e.selectFiles(ctx)
	if err != nil {
		return err
	}
	// A temporary index, unlike git archive, keeps files marked export-ignore.
	index, err := e.createIndex(ctx)
	if err != nil {
		return err
	}
	selected := map[string]bool{}
	var names strings.Builder
	for _, file := range files {
		selected[file.name] = true
		names.WriteString(file.name + "\x00")
	}
	if e.outputDir != "" {
		if _, err := index.runGitWithInput(ctx, nil, names.String(), "checkout-index", "--force", "-z", "--stdin", "--prefix="+filepath.ToSlash(e.outputDir)+"/"); err != nil {
			return err
		}
	}
	pointers, err := index.listLFSPointers(ctx, func(name string) bool { return selected[name] })
	if err != nil {
		return err
	}
	if err := e.exportLFSFiles(ctx, pointers, selected); err != nil {
		return err
	}
	return e.exportSubmodules(ctx, slices.DeleteFunc(files, func(file treeEntry) bool { return !file.isSubmodule() }))
}

// selectFiles returns the entries of e.commit in the sparse set, and fetches their blobs.
func (e export) selectFiles(ctx context.Context) (selected []treeEntry, err error) {
	files, err := e.repo.listTree(ctx, e.commit)
	if err != nil {
		return nil, err
	}
	excluded, err := e.listSparseExclusions(ctx)
	if err != nil {
		return nil, err
	}
	var required []treeEntry
	for _, file := range files {
		// The working tree may hold a file that the patterns exclude.
		isSelected := !excluded[file.name] || e.repo.hasPath(file.name)
		if isSelected {
			selected = append(selected, file)
		}
		if isSelected || IsGitMetadata(file.name) {
			required = append(required, file)
		}
	}
	return selected, e.repo.fetchBlobs(ctx, e.commit, required)
}

// listSparseExclusions returns the paths of e.commit that the working tree's sparse-checkout patterns exclude.
func (e export) listSparseExclusions(ctx context.Context) (map[string]bool, error) {
	if isSparse, _ := e.repo.runGit(ctx, nil, "config", "--type=bool", "core.sparseCheckout"); isSparse != "true" { // fails if it is not set
		return nil, nil
	}
	index, err := e.createIndex(ctx)
	if err != nil {
		return nil, err
	}
	// Cone patterns select the same files outside cone mode, in which git would read blobs that are not fetched yet.
	if _, err := index.runGit(ctx, nil, "-c", "core.sparseCheckoutCone=false", "sparse-checkout", "reapply"); err != nil {
		return nil, err
	}
	list, err := index.runGit(ctx, nil, "ls-files", "-t", "-z")
	excluded := map[string]bool{}
	for _, entry := range splitNullSeparated(list) {
		if name, ok := strings.CutPrefix(entry, "S "); ok {
			excluded[name] = true
		}
	}
	return excluded, err
}

// createIndex returns a view of e.repo with e.commit in a temporary index. Its
// working tree is empty, so git reads .gitattributes from e.commit.
func (e export) createIndex(ctx context.Context) (*Repo, error) {
	gitDir, err := e.repo.runGit(ctx, nil, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	index, err := e.openGitDir(gitDir)
	if err != nil {
		return nil, err
	}
	_, err = index.runGit(ctx, nil, "read-tree", "--end-of-options", e.commit)
	return index, err
}

// openGitDir returns the repository in gitDir, with an empty temporary index and working tree.
func (e export) openGitDir(gitDir string) (*Repo, error) {
	workTree, err := os.MkdirTemp(e.tempDir, "")
	repo := e.repo.withEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree, "GIT_INDEX_FILE="+workTree+".index")
	repo.Root = workTree
	return repo, err
}

// hasPath reports whether name exists in the working tree.
func (r *Repo) hasPath(name string) bool {
	_, err := os.Lstat(filepath.Join(r.Root, name))
	return err == nil
}

// getGitPath returns the absolute path of name in the git directory that all worktrees share.
func (r *Repo) getGitPath(ctx context.Context, name string) (string, error) {
	dir, err := r.runGit(ctx, nil, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return filepath.Join(dir, name), err
}
