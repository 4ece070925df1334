package checkout

import (
	"context"
	"path"
	"slices"
)

// maxIgnoredBytes bounds an ignored file or directory that is still treated as part of the project.
const maxIgnoredBytes = 256 << 20

// ListIgnoredEntries lists the ignored files, and in place of their files the directories that are ignored whole.
func (r *Repo) ListIgnoredEntries(ctx context.Context) (names []string, err error) {
	list, err := r.runGit(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range splitNullSeparated(list) {
		names = append(names, path.Clean(name))
	}
	return names, err
}

// ListIgnoredFiles lists the ignored files that a build or a benchmark may need, such as
// generated assets and downloaded fixtures. It leaves out what other tools
// installed or cached, and any file or directory of over 256 MiB.
func (r *Repo) ListIgnoredFiles(ctx context.Context, skip SkipFunc) (files []string, err error) {
	names, err := r.ListIgnoredEntries(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		inner, err := listFilesBelow(r.Root, name, skip, maxIgnoredBytes)
		if err == nil { // too large or unreadable: the project is unlikely to need it
			files = append(files, inner...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
