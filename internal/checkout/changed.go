package checkout

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ListChangedFiles lists the files that differ between directories a and b, or exist in only one.
func ListChangedFiles(ctx context.Context, a, b string) ([]string, error) {
	var names []string
	for _, root := range []string{a, b} {
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	err := forEachChunk(ctx, len(names), func(first, end int) error {
		buffer := make([]byte, 128<<10)
		for i := first; i < end; i++ {
			if compareFiles(filepath.Join(a, names[i]), filepath.Join(b, names[i]), buffer) {
				names[i] = ""
			}
		}
		return nil
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}

// AreFilesEqual reports whether two files or symbolic links exist and have the same content.
func AreFilesEqual(a, b string) bool { return compareFiles(a, b, make([]byte, 32<<10)) }

// compareFiles reports whether a and b have the same type, executable bit and content. It returns
// false if either is unreadable.
func compareFiles(a, b string, buffer []byte) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	const compared = fs.ModeType | 0o100
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() || infoA.Mode()&compared != infoB.Mode()&compared {
		return false
	}
	if !infoA.Mode().IsRegular() {
		targetA, errA := os.Readlink(a)
		targetB, errB := os.Readlink(b)
		return errA == nil && errB == nil && targetA == targetB
	}
	fileA, err := os.Open(a)
	if err != nil {
		return false
	}
	defer fileA.Close()
	fileB, err := os.Open(b)
	if err != nil {
		return false
	}
	defer fileB.Close()
	half := int64(len(buffer) / 2)
	for left := infoA.Size(); left > 0; left -= half {
		partA, partB := buffer[:min(left, half)], buffer[half:half+min(left, half)]
		_, errA = io.ReadFull(fileA, partA)
		_, errB = io.ReadFull(fileB, partB)
		if errA != nil || errB != nil || !bytes.Equal(partA, partB) {
			return false
		}
	}
	return true
}
