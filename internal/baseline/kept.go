package baseline

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/org/fathom-bench/internal/atomicfile"
	"github.com/org/fathom-bench/internal/checkout"
)

func (s Store) getKeptDirectory() string { return filepath.Join(s.Dir, "kept") }

// getKeptPath gives an executable the extension .exe, which Windows requires and other systems ignore.
func (s Store) getKeptPath(hash string, isExecutable bool) string {
	if isExecutable {
		return filepath.Join(s.getKeptDirectory(), hash+".exe")
	}
	return filepath.Join(s.getKeptDirectory(), hash+".zip")
}

func (s Store) writeKeptFile(isExecutable bool, write func(io.Writer) error) (hash string, err error) {
	mode := fs.FileMode(0o644)
	if isExecutable {
		mode = 0o755
	}
	if err := os.MkdirAll(s.getKeptDirectory(), 0o755); err != nil {
		return "", err
	}
	err = atomicfile.Write(s.getKeptDirectory(), mode, func(w io.Writer) (string, error) {
		sum := sha256.New()
		err := write(io.MultiWriter(w, sum))
		hash = hex.EncodeToString(sum.Sum(nil))
		return s.getKeptPath(hash, isExecutable), err
	})
	return hash, err
}

// KeepExecutable copies a program into the store and returns its hash.
func (s Store) KeepExecutable(path string) (string, error) {
	return s.writeKeptFile(true, func(w io.Writer) error { return copyFile(w, path) })
}

// KeepSource zips the named files of dir into the store and returns the zip's hash.
func (s Store) KeepSource(ctx context.Context, dir string, names []string) (string, error) {
	return s.writeKeptFile(false, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, name := range names {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := addZipEntry(archive, filepath.Join(dir, name), name); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func addZipEntry(archive *zip.Writer, path, name string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(info.Mode())
	w, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		return copyFile(w, path)
	}
	target, err := os.Readlink(path)
	if err == nil {
		_, err = io.WriteString(w, target)
	}
	return err
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// GetExecutablePath returns the absolute path of the kept program with the given hash, after verifying the hash.
func (s Store) GetExecutablePath(hash string) (string, error) { return s.verifyKeptFile(hash, true) }

// HasSource reports whether the store holds an undamaged copy of a kept source.
func (s Store) HasSource(hash string) bool {
	_, err := s.verifyKeptFile(hash, false)
	return err == nil
}

// RestoreSource unpacks a kept source into dir.
func (s Store) RestoreSource(ctx context.Context, hash, dir string) error {
	path, err := s.verifyKeptFile(hash, false)
	if err != nil {
		return err
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer archive.Close()
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	return checkout.CopyFiles(ctx, archive, names, dir)
}

func (s Store) verifyKeptFile(hash string, isExecutable bool) (string, error) {
	path, sum := s.getKeptPath(hash, isExecutable), sha256.New()
	if err := copyFile(sum, path); err != nil {
		return "", err
	}
	if hex.EncodeToString(sum.Sum(nil)) != hash {
		return "", fmt.Errorf("%s is damaged", path)
	}
	return filepath.Abs(path)
}

// removeUnusedKeptFiles removes the files of candidates that no baseline references. It removes nothing if any
// baseline is unreadable.
func (s Store) removeUnusedKeptFiles(candidates []Kept) {
	inUse := map[string]bool{"": true}
	for _, name := range s.listNames() {
		b, err := s.Load(name)
		if err != nil {
			return
		}
		for _, kept := range b.listKept() {
			inUse[kept.Source], inUse[kept.Executable] = true, true
		}
	}
	for _, kept := range candidates {
		for hash, isExecutable := range map[string]bool{kept.Source: false, kept.Executable: true} {
			if !inUse[hash] {
				_ = os.Remove(s.getKeptPath(hash, isExecutable)) // a failure only leaves an unused file
			}
		}
	}
}
