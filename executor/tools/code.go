package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/symbols"
)

// Limits on what the code tools read. Larger files are nearly always generated.
const (
	maxSourceFiles = 100_000
	maxSourceBytes = 2 << 20
	// binaryProbeBytes is the length of the prefix in which a NUL byte marks a file as binary, as in git.
	binaryProbeBytes = 8000
)

// A sourceFile can be parsed while it is being visited.
type sourceFile struct {
	path     string
	language *symbols.Language
	// parse reads the file and returns its symbols. It records the file as
	// skipped if it cannot be read (ok is false) or is only partly parsed.
	parse func() (_ iter.Seq[symbols.Symbol], ok bool)
}

// visitSourceFiles visits the source files under start, and returns the paths that were not parsed.
func (s *Set) visitSourceFiles(ctx context.Context, start string, visit func(sourceFile)) (*skippedFiles, error) {
	buffer, count, skipped := s.acquireBuffer(), 0, new(skippedFiles)
	defer s.releaseBuffer(buffer)
	sources := walker{
		skipDirectory: func(directory string) bool {
			excluded := isDependencyOrBuildDirectory(directory)
			if excluded {
				skipped.addFile(directory, excludedDirectory, nil)
			}
			return excluded
		},
		onIrregularFile: func(name string) { skipped.addFile(name, notRegularFile, nil) },
		onListError:     func(directory string, err error) { skipped.addFile(directory, unreadableFile, err) },
		visit: func(dir *os.Root, directory string, files []fs.DirEntry) error {
			for _, entry := range files {
				file := sourceFile{path: path.Join(directory, entry.Name()), language: symbols.DetectLanguage(entry.Name())}
				if _, named := entry.(namedFileEntry); named && file.language == nil {
					return newArgumentError("%s is not in a language that is known by its extension; use grep or file_read on it", start)
				}
				if file.language == nil {
					skipped.addFile(file.path, unknownLanguage, nil)
					continue
				}
				if count++; count > maxSourceFiles {
					return executor.Errorf(TooLarge, "%s holds more than the limit of %d source files; name a directory inside it", start, maxSourceFiles)
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				file.parse = func() (iter.Seq[symbols.Symbol], bool) {
					source, reason, err := s.readSource(dir, entry.Name(), buffer)
					if err != nil {
						skipped.addFile(file.path, reason, prefixErrorPath(directory, err))
					}
					return func(yield func(symbols.Symbol) bool) {
						if err := file.language.Scan(source, yield); err != nil {
							skipped.addFile(file.path, partlyParsed, fmt.Errorf("%s: %w", file.path, err))
						}
					}, err == nil
				}
				visit(file)
			}
			return nil
		},
	}
	return skipped, s.walkPath(ctx, start, &sources)
}

// readSource reads the text of the file name into buffer. An error starts with name.
func (s *Set) readSource(dir *os.Root, name string, buffer *[]byte) ([]byte, skipReason, error) {
	data, err := readFile(dir, name, min(maxSourceBytes, s.limits.FileBytes), buffer)
	source := normalizeText(data)
	switch {
	case err != nil && executor.CodeOf(err) == TooLarge:
		return nil, fileTooLarge, err
	case err != nil:
		return nil, unreadableFile, err
	case isBinary(source[:min(len(source), binaryProbeBytes)]):
		return nil, binaryFile, wrapFileError(name, errors.New("contains a NUL byte, so it is not text"))
	}
	return source, "", nil
}

func isDependencyOrBuildDirectory(directory string) bool {
	switch path.Base(directory) {
	case "node_modules", "vendor", "target", "build", "dist", "__pycache__", "venv":
		return true
	}
	return false
}
