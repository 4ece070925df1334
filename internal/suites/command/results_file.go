package command

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench/formats"
)

// A resultsSnapshot is the state of a results file before a run of the harness. It separates the run's output from
// earlier content, without moving a file that may be the user's.
type resultsSnapshot struct {
	path string
	// info is nil if the file did not exist.
	info    fs.FileInfo
	content []byte
}

// endMarker is appended to an existing file during a run. It distinguishes a harness that appends from one that
// rewrites the same text, and is whitespace in every format.
const endMarker = "\n \t \n"

func takeResultsSnapshot(path string) (*resultsSnapshot, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &resultsSnapshot{path: path}, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file; name the file that the command writes")
	case info.Size() > formats.MaxBytes:
		return nil, errors.New("it is too large to be a result file; name the file that the command writes")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(endMarker)
	return &resultsSnapshot{path: path, info: info, content: content}, errors.Join(err, file.Close())
}

// readNewContent returns what was written or appended since the snapshot, or [fs.ErrNotExist].
func (s *resultsSnapshot) readNewContent() ([]byte, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(len(s.content)+len(endMarker))+formats.MaxBytes+1))
	if err != nil || s.info == nil {
		return content, err
	}
	switch appended, hasOldContent := bytes.CutPrefix(content, slices.Concat(s.content, []byte(endMarker))); {
	case hasOldContent && len(appended) > 0:
		return appended, nil
	case hasOldContent:
		return nil, fs.ErrNotExist
	}
	return content, nil
}

// restore resets the file's content and modification time, or removes it if it did not exist.
func (s *resultsSnapshot) restore() error {
	if s.info == nil {
		if err := os.Remove(s.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return errors.Join(os.WriteFile(s.path, s.content, s.info.Mode().Perm()), os.Chtimes(s.path, time.Time{}, s.info.ModTime()))
}
