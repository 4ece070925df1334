package checkout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// openNested returns the repository checked out in the directory name of r, or nil.
func (r *Repo) openNested(name string) *Repo {
	if !r.hasPath(filepath.Join(name, ".git")) {
		return nil
	}
	return &Repo{Root: filepath.Join(r.Root, name), env: r.env, credentials: r.credentials}
}

// exportSubmodules exports those of links, the submodules of e.commit, that the
// working tree has checked out or no longer has at all.
func (e export) exportSubmodules(ctx context.Context, links []treeEntry) error {
	if len(links) == 0 {
		return nil
	}
	headLinks, err := e.repo.listIndex(ctx)
	if err != nil {
		return err
	}
	headLinks = slices.DeleteFunc(headLinks, func(entry treeEntry) bool { return !entry.isSubmodule() })
	usesSubmodules := slices.ContainsFunc(headLinks, func(link treeEntry) bool { return e.repo.openNested(link.name) != nil })
	for _, link := range links {
		isRemoved := !slices.ContainsFunc(headLinks, func(headLink treeEntry) bool { return headLink.name == link.name })
		isCheckedOut := e.repo.openNested(link.name) != nil
		if !isCheckedOut && (!isRemoved || len(headLinks) > 0 && !usesSubmodules) {
			continue
		}
		submodule, err := e.fetchSubmodule(ctx, link)
		if err != nil && !isCheckedOut && !usesSubmodules && ctx.Err() == nil {
			// Nothing shows that the project checks out submodules, and a change must be able to remove a dead one.
			continue
		}
		if err == nil {
			inner := export{repo: submodule, commit: link.objectID, tempDir: e.tempDir}
			if e.outputDir != "" {
				inner.outputDir = filepath.Join(e.outputDir, link.name)
			}
			err = inner.run(ctx)
		}
		if err != nil {
			return &SubmoduleError{Path: link.name, Err: err}
		}
	}
	return nil
}

// A SubmoduleError is a failure to fetch or export the submodule at Path.
type SubmoduleError struct {
	Path string
	Err  error
}

func (e *SubmoduleError) Error() string { return fmt.Sprintf("submodule %s: %v", e.Path, e.Err) }
func (e *SubmoduleError) Unwrap() error { return e.Err }

// fetchSubmodule returns a repository that has the commit that link pins.
func (e export) fetchSubmodule(ctx context.Context, link treeEntry) (submodule *Repo, err error) {
	name, url := e.readSubmoduleConfig(ctx, link.name)
	if submodule = e.repo.openNested(link.name); submodule == nil {
		if submodule, err = e.openRemovedSubmodule(ctx, name, url); err != nil {
			return nil, err
		}
	}
	// As git submodule does, restrict the protocols of a URL that a commit supplies.
	submodule = submodule.withEnv("GIT_PROTOCOL_FROM_USER=0")
	remotes := []string{"origin"}
	if url != "" {
		remotes = append(remotes, url) // the change may have replaced the URL
	}
	return submodule, submodule.fetchCommitFrom(ctx, link.objectID, remotes...)
}

// readSubmoduleConfig returns the name and absolute URL that .gitmodules in e.commit gives the submodule at path, if any.
func (e export) readSubmoduleConfig(ctx context.Context, path string) (name, url string) {
	list, _ := e.repo.runGit(ctx, nil, "config", "--blob", e.commit+":.gitmodules", "--list", "-z") // fails if there is no such file
	settings := map[string]string{}
	for _, entry := range splitNullSeparated(list) {
		key, value, _ := strings.Cut(strings.TrimPrefix(entry, "submodule."), "\n")
		settings[key] = value
		if section, ok := strings.CutSuffix(key, ".path"); ok && value == path {
			name = section
		}
	}
	origin, err := e.repo.runGit(ctx, nil, "config", "remote.origin.url")
	if err != nil {
		origin = filepath.ToSlash(e.repo.Root)
	}
	return name, resolveSubmoduleURL(origin, settings[name+".url"])
}

// resolveSubmoduleURL resolves a url that starts with ./ or ../ against origin,
// which may also have the form user@host:path.
func resolveSubmoduleURL(origin, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	directory := strings.TrimSuffix(origin, "/") + "/"
	for {
		if rest, ok := strings.CutPrefix(url, "../"); ok {
			url, directory = rest, directory[:strings.LastIndexAny(directory[:max(0, len(directory)-1)], "/:")+1]
		} else if url, ok = strings.CutPrefix(url, "./"); !ok {
			return directory + url
		}
	}
}

// openRemovedSubmodule returns the repository that git kept for the submodule
// name, or else one of our own in the git directory, whose origin is url.
func (e export) openRemovedSubmodule(ctx context.Context, name, url string) (*Repo, error) {
	if url == "" || !filepath.IsLocal(name) {
		return nil, fmt.Errorf(".gitmodules of commit %.12s has no valid entry for it", e.commit)
	}
	gitDir, err := e.repo.getGitPath(ctx, filepath.Join("modules", name))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err == nil {
		return e.openGitDir(gitDir)
	}
	// A repository in modules/ would make git submodule add refuse that name.
	if gitDir, err = e.repo.getGitPath(ctx, fmt.Sprintf("fathom-modules/%.8x", sha256.Sum256([]byte(url)))); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(gitDir, 0o755); err != nil {
		return nil, err
	}
	submodule, err := e.openGitDir(gitDir)
	if err != nil {
		return nil, err
	}
	if _, err := submodule.runGit(ctx, nil, "init", "--quiet", "--template="); err != nil {
		return nil, err
	}
	_, err = submodule.runGit(ctx, nil, "config", "--", "remote.origin.url", url)
	return submodule, err
}
