package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/org/fathom-bench/internal/atomicfile"
)

// checkOutputFile returns an error if file is not writable, or is one of inputs or
// standard input. Call it before measuring, so that no results are lost.
func checkOutputFile(file string, inputs ...string) error {
	if file == "" {
		return nil
	}
	info, err := os.Stat(file)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("--output-file: %s is a directory; name a file", file)
	case err == nil && !info.Mode().IsRegular():
		return nil // writing to a device or a pipe replaces nothing
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return fmt.Errorf("--output-file: there is no directory %s", filepath.Dir(file))
	}
	if input := findInput(file, inputs); input != "" {
		return fmt.Errorf("--output-file: %s would overwrite %s, which this command reads; name another file", file, input)
	}
	if err == nil {
		existing, err := os.OpenFile(file, os.O_WRONLY, 0)
		if err != nil {
			return fmt.Errorf("--output-file: %w", err)
		}
		return existing.Close()
	}
	return nil
}

// checkProfileDirectory returns an error if a profile in directory could replace one of inputs or outputFile.
func checkProfileDirectory(directory, outputFile string, inputs []string) error {
	if directory == "" {
		return nil
	}
	entries, err := os.ReadDir(directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--profile-dir: %w", err)
	}
	paths := append(slices.Clone(inputs), outputFile)
	// Profiles are named after the benchmarks that regress, so any name is possible.
	var targets []string
	for _, entry := range entries {
		targets = append(targets, filepath.Join(directory, entry.Name()))
	}
	for _, path := range paths {
		targets = append(targets, filepath.Join(directory, filepath.Base(path)))
	}
	targets = slices.DeleteFunc(targets, func(target string) bool { return filepath.Ext(target) != ".pprof" })
	if err != nil {
		targets = append(targets, directory)
	}
	for _, target := range targets {
		if input := findInput(target, paths); input != "" {
			return fmt.Errorf("--profile-dir: profiles in %s could overwrite %s, which this command uses; name another directory", directory, input)
		}
	}
	return nil
}

// findInput returns the element of inputs, or /dev/stdin, that is the same file as output. It is empty if none is.
func findInput(output string, inputs []string) string {
	for _, input := range slices.Concat(inputs, []string{"/dev/stdin"}) {
		if input != "" && isSamePath(output, input) {
			return input
		}
	}
	return ""
}

// isSamePath compares paths by file identity or, if neither exists yet, by where each would be created.
func isSamePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	a, b = followLinks(a), followLinks(b)
	return a == b || (filepath.Base(a) == filepath.Base(b) && isSamePath(filepath.Dir(a), filepath.Dir(b)))
}

// followLinks returns the path that opening path for writing would create or replace.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		directory, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(directory + "."); err == nil {
			directory = resolved
		}
		path = filepath.Join(directory, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = directory + string(filepath.Separator) + target
		}
	}
	return path
}

// isOpenAs reports whether stream is the file at path.
func isOpenAs(path string, stream io.Writer) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	open, openErr := file.Stat()
	named, namedErr := os.Stat(path)
	return openErr == nil && namedErr == nil && os.SameFile(open, named)
}

// writeOutput replaces the file at path with content. If that fails, a regular file keeps its earlier content.
func (con console) writeOutput(path string, content []byte) error {
	for _, stream := range []io.Writer{con.stdout, con.stderr} {
		if isOpenAs(path, stream) { // the shell may have opened it for appending
			_, err := stream.Write(content)
			return err
		}
	}
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")) {
		return os.WriteFile(path, content, 0o644)
	}
	target := followLinks(path)
	err = atomicfile.Write(filepath.Dir(target), 0o644, func(w io.Writer) (string, error) {
		_, err := w.Write(content)
		return target, err
	})
	// A file that is a mount point, or is in a read-only directory, can only be written in place.
	if errors.Is(err, syscall.EBUSY) || errors.Is(err, fs.ErrPermission) {
		return os.WriteFile(path, content, 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
