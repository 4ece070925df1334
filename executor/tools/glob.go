package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/org/fathom-bench/executor"
)

// Limits on a pattern. Each pair of braces can multiply the cost of a match.
const (
	maxGlobBytes  = 1024
	maxGlobBraces = 8
)

type globArgs struct {
	Pattern string `json:"pattern" jsonschema:"Such as src/**/*.go. Takes *, **, ?, [ab] and {a,b}."`
}

func (s *Set) newGlobTool() executor.Tool {
	return executor.NewTool(executor.Spec[globArgs]{
		Name:        "glob",
		Description: "List the files whose paths match a pattern, one a line, relative to the root directory.",
		Access: func(args globArgs) executor.Access {
			base, _ := doublestar.SplitPattern(filepath.ToSlash(args.Pattern))
			return s.declareRead(base)
		},
		Run: s.runGlob,
	})
}

func (s *Set) runGlob(ctx context.Context, args globArgs) (string, error) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(args.Pattern))
	if len(pattern) > maxGlobBytes || strings.Count(pattern, "{") > maxGlobBraces {
		return "", newArgumentError("pattern is over the limit of %d bytes or %d pairs of braces", maxGlobBytes, maxGlobBraces)
	}
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return "", newArgumentError("pattern %q is malformed; write one such as src/**/*.go", args.Pattern)
	}
	base, err := s.toLocalPath(base)
	if err != nil {
		return "", err
	}
	prefix := strings.TrimPrefix(filepath.ToSlash(base)+"/", "./")
	var found []string
	var listErrors []error
	files := walker{
		includeAll:  true,
		onListError: func(_ string, err error) { listErrors = append(listErrors, err) },
		skipDirectory: func(directory string) bool {
			tooDeep := !strings.Contains(pattern, "**") && strings.Count(directory[len(prefix):], "/") >= strings.Count(pattern, "/")
			return tooDeep || path.Base(directory) == ".git"
		},
		visit: func(_ *os.Root, directory string, files []fs.DirEntry) error {
			for _, file := range files {
				name := path.Join(directory, file.Name())
				if relativePath, ok := strings.CutPrefix(name, prefix); ok && doublestar.MatchUnvalidated(pattern, relativePath) {
					found = append(found, name+"\n")
				}
			}
			return ctx.Err()
		},
	}
	if err := s.walkPath(ctx, base, &files); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	slices.Sort(found)
	return formatListing(found[:min(len(found), s.limits.GlobPaths)], len(found), "files", listErrors), nil
}

// formatListing joins lines, and appends a note if they are fewer than total or if readErrors is
// not empty.
func formatListing(lines []string, total int, noun string, readErrors []error) string {
	text := strings.Join(lines, "")
	if total == 0 {
		text = fmt.Sprintf("[no matching %s]\n", noun)
	} else if len(lines) < total {
		text += fmt.Sprintf("[truncated: %d of %d matching %s]\n", len(lines), total, noun)
	}
	if len(readErrors) > 0 {
		text += fmt.Sprintf("[%d not searched, such as %v]\n", len(readErrors), readErrors[0])
	}
	return text
}
