package isolation

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// IgnoredFiles decides which of the files that git ignores are copied to the sides.
//
// An ignored file exists in one version only, and may be a cache or build output that lets
// a side skip its own work. So it is withheld from both sides unless a suite needs it, and
// a suite that needs one which the change may have produced has a [Fault].
//
// All names are slash-separated and relative to the project root.
type IgnoredFiles struct {
	workspace         *workspace.Workspace
	redirector        *Redirector
	hasSetup, hasBase bool
	// names lists, sorted, the ignored files that the sides may get. withheld is the subset that neither has now.
	names, withheld []string
	// headFiles lists, sorted, the files of head that are not ignored. It is nil if there is no base.
	headFiles []string
}

// SelectFiles determines the ignored files that each side starts with. untracked are treated as ignored too.
func (f *IgnoredFiles) SelectFiles(ctx context.Context, untracked []string) (err error) {
	w := f.workspace
	if f.hasSetup {
		localSettings := newLocalSettingsPattern()
		f.names = slices.Sorted(slices.Values(slices.DeleteFunc(untracked, func(name string) bool { return !localSettings.MatchString(name) })))
		return nil
	}
	if w.Repo == nil {
		return nil
	}
	isExcluded := func(name string) bool { return w.IsFathomOutput(name) || w.IsResultFile(name) }
	if f.names, err = w.Repo.ListIgnoredFiles(ctx, isExcluded); err != nil || !f.hasBase {
		return err
	}
	f.names = append(f.names, slices.DeleteFunc(untracked, isExcluded)...)
	slices.Sort(f.names)
	// A vendor directory matches only head's go.mod, and the go command does not require it.
	var vendorDirectories []string
	for _, name := range f.names {
		if strings.HasSuffix("/"+name, "/vendor/modules.txt") {
			vendorDirectories = append(vendorDirectories, path.Dir(name)+"/")
		}
	}
	f.names = slices.DeleteFunc(f.names, func(name string) bool {
		return slices.ContainsFunc(vendorDirectories, func(directory string) bool { return strings.HasPrefix(name, directory) })
	})
	return nil
}

// IsEmpty reports whether the sides get no ignored file.
func (f *IgnoredFiles) IsEmpty() bool { return len(f.names) == 0 }

// CopySelectedFiles copies the selected files to side, and redirects all of its symbolic links.
func (f *IgnoredFiles) CopySelectedFiles(ctx context.Context, side *workspace.Side) error {
	if !side.IsHead { // a file that base tracks and head ignores exists in both versions
		f.names = slices.DeleteFunc(f.names, func(name string) bool { return fspath.Exists(filepath.Join(side.Root, name)) })
	}
	return f.copyFiles(ctx, side, f.names)
}

// CopyWithheldFiles copies the withheld files to side.
func (f *IgnoredFiles) CopyWithheldFiles(ctx context.Context, side *workspace.Side) error {
	if len(f.withheld) == 0 {
		return nil
	}
	return f.copyFiles(ctx, side, f.withheld)
}

// copyFiles copies names from the working tree to side, except those that side has or
// that no longer exist, and then redirects all of side's symbolic links.
func (f *IgnoredFiles) copyFiles(ctx context.Context, side *workspace.Side, names []string) error {
	existing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, err := os.Lstat(filepath.Join(f.workspace.Root, name))
		return err != nil
	})
	if err := checkout.CopyFiles(ctx, os.DirFS(f.workspace.Root), existing, side.Root); err != nil {
		return err
	}
	return f.redirector.redirectLinks(side)
}

// LinkEntries creates a symbolic link in side for .git and for each ignored file or
// directory, so that commands run there as they would in the working tree.
func (f *IgnoredFiles) LinkEntries(ctx context.Context, side *workspace.Side) error {
	names, err := f.workspace.Repo.ListIgnoredEntries(ctx)
	if err != nil {
		return err
	}
	for _, name := range append(names, ".git") {
		link := filepath.Join(side.Root, name)
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(filepath.Join(f.workspace.Root, name), link); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// WithholdFiles removes from sides the derivable files for which isKnownInput is false.
func (f *IgnoredFiles) WithholdFiles(isKnownInput func(name string) bool, sides ...*workspace.Side) error {
	f.withheld = slices.DeleteFunc(f.FilterDerivable(f.names), isKnownInput)
	for _, side := range sides {
		if side.Root == "" {
			continue
		}
		if err := side.RemoveFiles(f.withheld); err != nil {
			return err
		}
		removeEmptyParents(side, f.withheld)
	}
	return nil
}

// dropRecreatedFiles stops treating as ignored the withheld files that side has since
// created. Each side makes its own version of those.
func (f *IgnoredFiles) dropRecreatedFiles(side *workspace.Side) {
	recreated := map[string]bool{}
	for _, name := range f.withheld {
		recreated[name] = fspath.Exists(filepath.Join(side.Root, name))
	}
	isRecreated := func(name string) bool { return recreated[name] }
	f.names, f.withheld = slices.DeleteFunc(f.names, isRecreated), slices.DeleteFunc(f.withheld, isRecreated)
}

// FilterDerivable returns those of names that are ignored and are not local settings, so that a change could have produced them.
func (f *IgnoredFiles) FilterDerivable(names []string) []string {
	localSettings := newLocalSettingsPattern()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, isIgnored := slices.BinarySearch(f.names, name)
		return !isIgnored || localSettings.MatchString(name)
	})
}

// IsForeignDirectory reports whether, in a comparison, directory has ignored files
// and no others, as in an ignored clone of another project.
func (f *IgnoredFiles) IsForeignDirectory(directory string) bool {
	isInDirectory := func(name string) bool { return path.Dir(name) == directory }
	return f.hasBase && slices.ContainsFunc(f.names, isInDirectory) && !slices.ContainsFunc(f.headFiles, isInDirectory)
}

// CheckInputs returns a fault if changedSources may have produced one of inputs, the ignored files
// that suite needs. Unless suite is an [InputClassifier], any change may have produced any file.
func (f *IgnoredFiles) CheckInputs(suite any, inputs, changedSources []string) *Fault {
	if len(changedSources) == 0 {
		return nil
	}
	classifier, hasClassifier := suite.(InputClassifier)
	for _, name := range inputs {
		if !hasClassifier || classifier.MayDeriveInput(name, changedSources) {
			return &Fault{
				Reason:      "needs " + name + ", which git ignores and the change may have produced; create it on each side with --setup",
				AffectsHead: isOlderThanAny(f.workspace.Root, name, changedSources), // then it was not built from head's source either
			}
		}
	}
	return nil
}

// An InputClassifier is a suite that compiles its own source on each side, so that not every change can produce its ignored inputs.
type InputClassifier interface {
	// IsSourceFile reports whether name is only ever read by the compiler.
	IsSourceFile(name string) bool
	// MayDeriveInput reports whether changedSources, which is not empty, may have produced the ignored file name.
	MayDeriveInput(name string, changedSources []string) bool
}

// UnknownSource is an element of changedSources that stands for source code whose changes git does not track.
const UnknownSource = "<unknown>"

// FilterSources returns those of the changed files from which something could be built.
func FilterSources(changed []string) []string {
	metadata := regexp.MustCompile(`(?i)^\.github/|(^|/)((readme|licen[cs]e|notice|authors|changelog|contributing|codeowners)(\.(md|txt|rst|adoc))?|\.gitignore|fathom\.toml)$`)
	return slices.DeleteFunc(slices.Clone(changed), metadata.MatchString)
}

// newLocalSettingsPattern matches the files that configure a checkout, and that no change produces.
func newLocalSettingsPattern() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(\.env(\..*)?|\.envrc|\.npmrc|\.python-version|\.tool-versions|\.DS_Store|go\.work(\.sum)?)$|\.egg-info/`)
}

// isOlderThanAny reports whether the file name in root is missing, or was modified before one of others.
func isOlderThanAny(root, name string, others []string) bool {
	file, err := os.Stat(filepath.Join(root, name))
	return err != nil || slices.ContainsFunc(others, func(other string) bool {
		info, err := os.Stat(filepath.Join(root, other))
		return err == nil && info.ModTime().After(file.ModTime())
	})
}

// removeEmptyParents removes from side the empty directories above names, because
// a script may skip its work if its output directory exists.
func removeEmptyParents(side *workspace.Side, names []string) {
	for _, directory := range slices.Backward(slices.Sorted(maps.Keys(listParentDirectories(names)))) {
		if path := filepath.Join(side.Root, directory); !side.IsWorkingDirectory(path) {
			_ = os.Remove(path) // fails unless it is empty
		}
	}
}

// createParents creates in side the directories above names.
func createParents(side *workspace.Side, names []string) error {
	if side.Root == "" {
		return nil
	}
	for directory := range listParentDirectories(names) {
		if err := os.MkdirAll(filepath.Join(side.Root, directory), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// listParentDirectories returns the set of directories above names, "." included.
func listParentDirectories(names []string) map[string]bool {
	directories := map[string]bool{}
	for _, name := range names {
		for name = path.Dir(name); !directories[name]; name = path.Dir(name) {
			directories[name] = true
		}
	}
	return directories
}
