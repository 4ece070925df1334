package checkout

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// A treeEntry is a file, symbolic link or submodule of a commit or an index.
type treeEntry struct{ mode, objectID, name string }

func (e treeEntry) isSubmodule() bool { return e.mode == "160000" }
func (e treeEntry) isRegular() bool   { return strings.HasPrefix(e.mode, "100") }

// listIndex returns the index entries that match pathspecs, or all of them.
func (r *Repo) listIndex(ctx context.Context, pathspecs ...string) (list []treeEntry, err error) {
	output, err := r.runGit(ctx, nil, append([]string{"ls-files", "--stage", "-z", "--"}, pathspecs...)...)
	for _, line := range splitNullSeparated(output) {
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode, object, stage
		list = append(list, treeEntry{fields[0], fields[1], name})
	}
	return list, err
}

// listTree returns the entries of commit. It first fetches the trees that a partial clone lacks.
func (r *Repo) listTree(ctx context.Context, commit string) (list []treeEntry, err error) {
	if err := r.fetchMissingObjects(ctx, commit, func(string) bool { return true }, "--filter=blob:none"); err != nil {
		return nil, err
	}
	output, err := r.runGit(ctx, nil, "ls-tree", "-r", "-z", "--end-of-options", commit)
	for _, line := range splitNullSeparated(output) {
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode, type, object
		list = append(list, treeEntry{fields[0], fields[2], name})
	}
	return list, err
}

// fetchBlobs fetches the blobs of files, which are entries of commit, that a partial clone lacks.
func (r *Repo) fetchBlobs(ctx context.Context, commit string, files []treeEntry) error {
	required := map[string]bool{}
	for _, file := range files {
		required[file.objectID] = true
	}
	return r.fetchMissingObjects(ctx, commit, func(objectID string) bool { return required[objectID] })
}

// fetchMissingObjects fetches, in one request, the missing objects of commit that
// git rev-list reports with listOptions and that isRequired accepts. A tree comes with its subtrees.
func (r *Repo) fetchMissingObjects(ctx context.Context, commit string, isRequired func(objectID string) bool, listOptions ...string) error {
	remote := r.findPromisorRemote(ctx)
	if remote == "" {
		return nil
	}
	list, err := r.runGit(ctx, nil, slices.Concat([]string{"rev-list", "--objects", "--no-walk", "--quiet", "--missing=print"}, listOptions, []string{"--end-of-options", commit, "--"})...)
	var missing strings.Builder
	for line := range strings.SplitSeq(list, "\n") {
		if objectID, ok := strings.CutPrefix(line, "?"); ok && isRequired(objectID) {
			fmt.Fprintln(&missing, objectID)
		}
	}
	if missing.Len() == 0 {
		return err
	}
	// With negotiation, the server would omit the objects of commits that the clone has.
	args := append([]string{"-c", "fetch.negotiationAlgorithm=noop"}, buildFetchArgs("--filter=blob:none", "--stdin", "--end-of-options", remote)...)
	if _, err := r.runRemoteGit(ctx, missing.String(), args...); err != nil {
		return fmt.Errorf("could not fetch the objects of commit %.12s that this partial clone lacks: %w", commit, err)
	}
	return nil
}

// findPromisorRemote returns the remote that has the objects that a partial clone lacks, or "" in a complete clone.
func (r *Repo) findPromisorRemote(ctx context.Context) string {
	settings, _ := r.runGit(ctx, nil, "config", "--get-regexp", `^remote\..*\.promisor$|^extensions\.partialclone$`) // fails if none is set
	for line := range strings.SplitSeq(settings, "\n") {
		if remote, ok := strings.CutPrefix(line, "extensions.partialclone "); ok {
			return remote
		} else if remote, ok := strings.CutSuffix(line, ".promisor true"); ok {
			return strings.TrimPrefix(remote, "remote.")
		}
	}
	return ""
}

// readBlobs returns the content of files by name.
func (r *Repo) readBlobs(ctx context.Context, files []treeEntry) (map[string]string, error) {
	contents := map[string]string{}
	if len(files) == 0 {
		return contents, nil
	}
	var objectIDs strings.Builder
	for _, file := range files {
		fmt.Fprintln(&objectIDs, file.objectID)
	}
	output, err := r.runGitWithInput(ctx, nil, objectIDs.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		header, rest, _ := strings.Cut(output, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size > len(rest) {
			return nil, fmt.Errorf("git cat-file: %s: unexpected header %q", file.name, header)
		}
		contents[file.name], output = rest[:size], strings.TrimPrefix(rest[size:], "\n")
	}
	return contents, nil
}

// ReadFiles returns the files of commit that include accepts, by slash-separated
// path from the root. A partial clone fetches them in one batch.
func (r *Repo) ReadFiles(ctx context.Context, commit string, include func(name string) bool) (map[string]string, error) {
	files, err := r.listTree(ctx, commit)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file treeEntry) bool { return file.isSubmodule() || !include(file.name) })
	if err := r.fetchBlobs(ctx, commit, files); err != nil {
		return nil, err
	}
	return r.readBlobs(ctx, files)
}

// ReadFile returns one file of commit, or [fs.ErrNotExist].
func (r *Repo) ReadFile(ctx context.Context, commit, name string) (string, error) {
	files, err := r.ReadFiles(ctx, commit, func(candidate string) bool { return candidate == name })
	content, ok := files[name]
	if err == nil && !ok {
		err = fs.ErrNotExist
	}
	return content, err
}
