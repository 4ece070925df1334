package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// maxPointerBytes is the Git LFS specification's limit on a pointer file.
const maxPointerBytes = 1024

// An lfsPointer identifies the content of a Git LFS file by its SHA-256 and size.
type lfsPointer struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

var lfsPointerPattern = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*\z`)

func parseLFSPointer(text string) (lfsPointer, bool) {
	match := lfsPointerPattern.FindStringSubmatch(text)
	if match == nil {
		return lfsPointer{}, false
	}
	size, _ := strconv.ParseInt(match[2], 10, 64) // 18 digits cannot overflow
	return lfsPointer{match[1], size}, true
}

func (p lfsPointer) String() string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", p.OID, p.Size)
}

// getObjectPath returns where git-lfs stores the content of p, given its storage directory.
func (p lfsPointer) getObjectPath(storageDir string) string {
	return filepath.Join(storageDir, "objects", p.OID[:2], p.OID[2:4], p.OID)
}

func (p lfsPointer) matchesFile(file string) bool {
	if info, err := os.Stat(file); err != nil || info.Size() != p.Size {
		return false
	}
	actual, err := computeLFSPointer(file)
	return err == nil && actual == p
}

func computeLFSPointer(file string) (lfsPointer, error) {
	content, err := os.Open(file)
	if err != nil {
		return lfsPointer{}, err
	}
	defer content.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	return lfsPointer{hex.EncodeToString(hash.Sum(nil)), size}, err
}

// inspectFile reports whether file is a regular file, and whether it holds an LFS pointer.
func inspectFile(file string) (isRegular, isPointer bool) {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false, false
	}
	if info.Size() <= maxPointerBytes {
		content, _ := os.ReadFile(file) // an unreadable file is not a pointer
		_, isPointer = parseLFSPointer(string(content))
	}
	return true, isPointer
}

// listLFSPointers returns the pointers of the index's LFS files that include accepts, by name.
func (r *Repo) listLFSPointers(ctx context.Context, include func(name string) bool) (map[string]lfsPointer, error) {
	files, err := r.listIndex(ctx, ":(attr:filter=lfs)")
	if err != nil {
		return nil, err
	}
	contents, err := r.readBlobs(ctx, slices.DeleteFunc(files, func(file treeEntry) bool { return !file.isRegular() || !include(file.name) }))
	pointers := map[string]lfsPointer{}
	for name, content := range contents {
		if pointer, ok := parseLFSPointer(content); ok {
			pointers[name] = pointer
		}
	}
	return pointers, err
}

// exportLFSFiles gives each exported file the form, content or pointer, that it
// has in the working tree. pointers are those of e.commit, and exported holds the names of all its exported files.
func (e export) exportLFSFiles(ctx context.Context, pointers map[string]lfsPointer, exported map[string]bool) error {
	headPointers, err := e.repo.listLFSPointers(ctx, e.repo.hasPath)
	if err != nil {
		return err
	}
	headHasContent := len(headPointers) == 0
	for name := range headPointers {
		_, isPointer := inspectFile(filepath.Join(e.repo.Root, name))
		headHasContent = headHasContent || !isPointer
		// The change moves this file into LFS, and the working tree lacks its content.
		if _, wasPointer := pointers[name]; isPointer && !wasPointer && exported[name] && e.outputDir != "" {
			if err := replaceWithPointer(filepath.Join(e.outputDir, name)); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(pointers, func(name string, _ lfsPointer) bool {
		isRegular, isPointer := inspectFile(filepath.Join(e.repo.Root, name))
		return isPointer || !isRegular && !headHasContent
	})
	return e.writeLFSContent(ctx, pointers)
}

func replaceWithPointer(file string) error {
	if isRegular, isPointer := inspectFile(file); !isRegular || isPointer {
		return nil
	}
	pointer, err := computeLFSPointer(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(pointer.String()), 0o644)
}

// writeLFSContent replaces the exported pointer files with their content, from
// the LFS storage, the working tree or else the server.
func (e export) writeLFSContent(ctx context.Context, pointers map[string]lfsPointer) error {
	if len(pointers) == 0 {
		return nil
	}
	storageDir, err := e.repo.getLFSStorageDir(ctx)
	if err != nil {
		return err
	}
	sources, missing := map[string]string{}, map[lfsPointer]bool{}
	var missingNames []string
	for name, pointer := range pointers {
		sources[name] = pointer.getObjectPath(storageDir)
		if info, err := os.Stat(sources[name]); err == nil && info.Size() == pointer.Size {
			continue
		}
		if file := filepath.Join(e.repo.Root, name); pointer.matchesFile(file) {
			sources[name] = file
		} else {
			missing[pointer], missingNames = true, append(missingNames, name)
		}
	}
	if len(missing) > 0 {
		if err := e.repo.fetchLFSObjects(ctx, slices.Collect(maps.Keys(missing)), storageDir); err != nil {
			return fmt.Errorf("could not fetch the Git LFS content of commit %.12s (%d missing, such as %s): %w", e.commit, len(missingNames), slices.Min(missingNames), err)
		}
	}
	if e.outputDir == "" {
		return nil
	}
	for name, source := range sources {
		if err := overwriteFile(filepath.Join(e.outputDir, name), source); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) getLFSStorageDir(ctx context.Context) (string, error) {
	dir, err := r.runGit(ctx, nil, "config", "--default=lfs", "lfs.storage")
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}
	return r.getGitPath(ctx, dir)
}

// overwriteFile copies the content of source into the existing file destination, which keeps its mode.
func overwriteFile(destination, source string) error {
	reader, err := os.Open(source)
	if err != nil {
		return err
	}
	defer reader.Close()
	writer, err := os.OpenFile(destination, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(writer, reader)
	return errors.Join(err, writer.Close())
}
