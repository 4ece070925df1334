package tools

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/org/fathom-bench/executor"
)

type fileEditArgs struct {
	Path       string `json:"path" jsonschema:"File to edit. Read it first with file_read."`
	OldString  string `json:"old_string" jsonschema:"Exact text to replace, without line numbers."`
	NewString  string `json:"new_string" jsonschema:"Text to put in its place."`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"Replace every occurrence. Otherwise there must be exactly one."`
}

func (s *Set) newFileEditTool() executor.Tool {
	return executor.NewTool(executor.Spec[fileEditArgs]{
		Name:        "file_edit",
		Description: "Replace exact text in a file that has been read and has not changed since.",
		Access:      func(args fileEditArgs) executor.Access { return s.declareWrite(args.Path) },
		Run:         s.runFileEdit,
	})
}

func (s *Set) runFileEdit(_ context.Context, args fileEditArgs) (string, error) {
	if args.OldString == "" {
		return "", newArgumentError("old_string is empty; use file_write to write a whole file")
	}
	name, err := s.toLocalPath(args.Path)
	if err != nil {
		return "", err
	}
	data, err := readFile(s.root, name, s.limits.FileBytes, new([]byte))
	if err != nil {
		return "", err
	}
	if err := s.contentHashes.checkUnchanged(name, data); err != nil {
		return "", err
	}
	if err := checkUTF8(args.Path, data); err != nil {
		return "", err
	}
	oldText, newText := []byte(args.OldString), []byte(args.NewString)
	// file_read strips carriage returns, so old_string and new_string may use LF for a CRLF file.
	if asCRLF := convertToCRLF(args.OldString); usesCRLF(data) && bytes.Contains(data, asCRLF) {
		oldText, newText = asCRLF, convertToCRLF(args.NewString)
	}
	first := bytes.Index(data, oldText)
	if first < 0 {
		return "", executor.Errorf(NoMatch, "old_string is not in %s; it must match exactly, spaces included", args.Path)
	}
	if !args.ReplaceAll && bytes.Contains(data[first+1:], oldText) {
		return "", executor.Errorf(Ambiguous, "old_string is in %s more than once, first on line %d; add the text around it, or set replace_all",
			args.Path, 1+bytes.Count(data[:first], []byte("\n")))
	}
	count := bytes.Count(data, oldText)
	if size := int64(len(data)) + int64(count)*int64(len(newText)-len(oldText)); size > int64(s.limits.FileBytes) {
		return "", wrapFileError(name, newTooLargeError(size, s.limits.FileBytes))
	}
	edited := bytes.ReplaceAll(data, oldText, newText)
	if err := s.writeFile(name, edited); err != nil {
		return "", err
	}
	s.contentHashes.recordContent(name, edited)
	return fmt.Sprintf("Edited %s: %d replaced", args.Path, count), nil
}

// usesCRLF reports whether most lines of text end in CRLF.
func usesCRLF(text []byte) bool {
	return 2*bytes.Count(text, []byte("\r\n")) > bytes.Count(text, []byte("\n"))
}

func convertToCRLF(text string) []byte {
	return []byte(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text))
}

// contentHashes maps each path to a hash of the content last read or written through the tools.
// Unlike a modification time, a hash detects a change within one clock tick.
type contentHashes struct {
	seed   maphash.Seed
	hashes *sync.Map
}

func newContentHashes() contentHashes { return contentHashes{maphash.MakeSeed(), new(sync.Map)} }

func (f contentHashes) recordContent(name string, content []byte) {
	f.hashes.Store(name, maphash.Bytes(f.seed, content))
}

func (f contentHashes) checkUnchanged(name string, content []byte) error {
	switch hash, ok := f.hashes.Load(name); {
	case !ok:
		return executor.Errorf(Stale, "%s has not been read; call file_read on it first", name)
	case hash != maphash.Bytes(f.seed, content):
		return executor.Errorf(Stale, "%s has changed since it was read; call file_read on it again", name)
	}
	return nil
}
