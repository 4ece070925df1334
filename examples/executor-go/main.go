// Command executor-go serves a Go agent's own tools, so that fathom can check them for regressions:
//
//	fathom compare --base main \
//		--setup "go build -o agent ./examples/executor-go" --executor ./agent
//
// Scenarios that need other tools are listed as skipped.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/org/fathom-bench/executor"
)

func main() { executor.Main(newTools) }

type readArguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	LineCount int    `json:"line_count,omitempty" jsonschema:"All lines if left out."`
}

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type grepArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
}

// A workspace confines the tools to one root directory.
type workspace struct{ *os.Root }

func newTools(dir string) ([]executor.Tool, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	w := workspace{root}
	return []executor.Tool{
		executor.NewTool(executor.Spec[readArguments]{
			Name: "file_read", Description: "Read lines of a file.", Run: w.readFile,
			Defaults: readArguments{StartLine: 1},
			Access:   func(a readArguments) executor.Access { return executor.Access{Dir: dir, Reads: []string{a.Path}} },
		}),
		executor.NewTool(executor.Spec[writeArguments]{
			Name: "file_write", Description: "Create or replace a file.", Run: w.writeFile,
			Access: func(a writeArguments) executor.Access { return executor.Access{Dir: dir, Writes: []string{a.Path}} },
		}),
		executor.NewTool(executor.Spec[grepArguments]{
			Name: "grep", Description: "Find the lines that match a regular expression.", Run: w.searchFiles,
			Defaults: grepArguments{Path: "."},
			Access:   func(a grepArguments) executor.Access { return executor.Access{Dir: dir, Reads: []string{a.Path}} },
		}),
	}, nil
}

// toLocalPath makes path relative to the root directory. os.Root rejects a result outside it.
func (w workspace) toLocalPath(path string) string {
	if relative, err := filepath.Rel(w.Name(), path); err == nil {
		return relative
	}
	return filepath.Clean(path)
}

func (w workspace) readFile(_ context.Context, a readArguments) (string, error) {
	content, err := w.ReadFile(w.toLocalPath(a.Path))
	var out strings.Builder
	number := 0
	for line := range strings.Lines(string(content)) {
		if number++; number >= a.StartLine && (a.LineCount == 0 || number < a.StartLine+a.LineCount) {
			fmt.Fprintf(&out, "%4d | %s", number, line)
		}
	}
	return out.String(), err
}

func (w workspace) writeFile(_ context.Context, a writeArguments) (string, error) {
	name := w.toLocalPath(a.Path)
	if err := w.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return "", err
	}
	return "", w.WriteFile(name, []byte(a.Content), 0o666)
}

func (w workspace) searchFiles(ctx context.Context, a grepArguments) (string, error) {
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return "", executor.Errorf(executor.InvalidArguments, "pattern: %w", err)
	}
	var out strings.Builder
	err = fs.WalkDir(w.FS(), filepath.ToSlash(w.toLocalPath(a.Path)), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := w.ReadFile(name)
		if err != nil {
			return err
		}
		for i, line := range strings.Split(string(content), "\n") {
			if pattern.MatchString(line) {
				fmt.Fprintf(&out, "%s:%d:%s\n", name, i+1, line)
			}
		}
		return ctx.Err()
	})
	return out.String(), err
}
