package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/org/fathom-bench/executor"
)

type fileWriteArgs struct {
	Path    string `json:"path" jsonschema:"File to write, inside the root directory."`
	Content string `json:"content" jsonschema:"The whole new content."`
}

func (s *Set) newFileWriteTool() executor.Tool {
	return executor.NewTool(executor.Spec[fileWriteArgs]{
		Name:        "file_write",
		Description: "Create or replace a file, making any missing directories.",
		Access:      func(args fileWriteArgs) executor.Access { return s.declareWrite(args.Path) },
		Run:         s.runFileWrite,
	})
}

func (s *Set) runFileWrite(_ context.Context, args fileWriteArgs) (string, error) {
	// toLocalPath would drop the trailing slash, and a file would be created at a directory's
	// path.
	if strings.HasSuffix(filepath.ToSlash(args.Path), "/") {
		return "", newArgumentError("%s is a directory, not a file; name a file in it", args.Path)
	}
	name, err := s.toLocalPath(args.Path)
	if err != nil {
		return "", err
	}
	content := []byte(args.Content)
	if err := s.writeFile(name, content); err != nil {
		return "", err
	}
	s.contentHashes.recordContent(name, content)
	return fmt.Sprintf("Wrote %d bytes to %s", len(content), args.Path), nil
}
