package github

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

const (
	maxArchiveFiles = 256
	maxFileBytes    = 64 << 20
)

// Files are the contents of an artifact, by slash-separated path.
type Files map[string][]byte

func createArchive(files Files) ([]byte, error) {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := z.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := z.Close()
	return archive.Bytes(), err
}

// extractFiles returns the named files of an archive. Nothing is written to disk.
func extractFiles(archive []byte, names []string) (Files, error) {
	z, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	if len(z.File) > maxArchiveFiles {
		return nil, fmt.Errorf("it holds more than %d files", maxArchiveFiles)
	}
	for _, f := range z.File {
		if !fs.ValidPath(strings.TrimSuffix(f.Name, "/")) {
			return nil, fmt.Errorf("it holds the path %.100q", f.Name)
		}
		// The reader fails on data past the declared size.
		if f.UncompressedSize64 > maxFileBytes && slices.Contains(names, f.Name) {
			return nil, fmt.Errorf("it holds a file larger than %d MiB", maxFileBytes>>20)
		}
	}
	files := Files{}
	for _, name := range names {
		f, err := z.Open(name)
		if err != nil {
			return nil, err
		}
		files[name], err = io.ReadAll(f)
		if f.Close(); err != nil {
			return nil, err
		}
	}
	return files, nil
}
