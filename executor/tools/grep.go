package tools

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/linematch"
)

const (
	maxGrepLineChars = 500
	// maxFilesPerJob is the maximum number of files in a grepJob.
	maxFilesPerJob = 8
	// maxQueuedJobs limits the number of open directory handles.
	maxQueuedJobs = 64
)

type grepArgs struct {
	Pattern   string `json:"pattern" jsonschema:"Regular expression in RE2 syntax, matched against each line. Start it with (?i) to ignore case."`
	Path      string `json:"path,omitempty" jsonschema:"File or directory to search."`
	Extension string `json:"extension,omitempty" jsonschema:"Search only files with this extension, such as go."`
}

func (s *Set) newGrepTool() executor.Tool {
	return executor.NewTool(executor.Spec[grepArgs]{
		Name:        "grep",
		Description: "Find the lines that match a regular expression, as file:line:text. Skips hidden, binary and git-ignored files.",
		Defaults:    grepArgs{Path: "."},
		Access:      func(args grepArgs) executor.Access { return s.declareTreeRead(args.Path) },
		Run:         s.runGrep,
	})
}

// A grepJob is a group of files in one directory, and the matches that a worker found in them.
type grepJob struct {
	dir        *os.Root // the worker closes it
	directory  string
	files      []fs.DirEntry
	maxLines   int // maximum number of matching lines to keep
	lines      []string
	matchCount int
	readErrors []error
}

func (s *Set) runGrep(ctx context.Context, args grepArgs) (string, error) {
	pattern, err := linematch.Compile(args.Pattern)
	if err != nil {
		return "", newArgumentError("pattern: %w", err)
	}
	var (
		jobs       []*grepJob
		queue      = make(chan *grepJob, maxQueuedJobs)
		workers    sync.WaitGroup
		matchCount atomic.Int64 // matches in finished jobs, all of which precede the jobs not yet queued
	)
	enqueue := func(next *grepJob) {
		if len(jobs) < runtime.GOMAXPROCS(0) {
			workers.Go(func() {
				matcher, buffer := pattern.NewMatcher(), s.acquireBuffer()
				defer s.releaseBuffer(buffer)
				for job := range queue {
					s.runGrepJob(ctx, job, matcher, buffer)
					matchCount.Add(int64(job.matchCount))
				}
			})
		}
		next.maxLines = s.limits.GrepMatches - int(matchCount.Load())
		jobs = append(jobs, next)
		queue <- next
	}
	suffix := strings.ToLower("." + strings.TrimLeft(args.Extension, "*."))
	files := walker{visit: func(dir *os.Root, directory string, files []fs.DirEntry) error {
		files = slices.DeleteFunc(files, func(file fs.DirEntry) bool {
			return args.Extension != "" && !strings.HasSuffix(strings.ToLower(file.Name()), suffix)
		})
		for chunk := range slices.Chunk(files, maxFilesPerJob) {
			jobDir, err := dir.OpenRoot(".")
			if err != nil {
				return wrapFileError(directory, err)
			}
			enqueue(&grepJob{dir: jobDir, directory: directory, files: chunk})
		}
		return nil
	}}
	var readErrors []error
	files.onListError = func(_ string, err error) { readErrors = append(readErrors, err) }
	err = s.walkPath(ctx, args.Path, &files)
	close(queue)
	workers.Wait()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, done := range jobs {
		lines = append(lines, done.lines[:min(len(done.lines), s.limits.GrepMatches-len(lines))]...)
		readErrors = append(readErrors, done.readErrors...)
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return formatListing(lines, int(matchCount.Load()), "lines", readErrors), nil
}

func (s *Set) runGrepJob(ctx context.Context, job *grepJob, matcher *linematch.Matcher, buffer *[]byte) {
	defer job.dir.Close()
	for _, file := range job.files {
		if ctx.Err() != nil {
			return
		}
		data, err := readFile(job.dir, file.Name(), s.limits.FileBytes, buffer)
		if err != nil {
			job.readErrors = append(job.readErrors, prefixErrorPath(job.directory, err))
			continue
		}
		job.searchFile(file.Name(), normalizeText(data), matcher)
	}
}

// prefixErrorPath prepends directory to the file name at the start of err, an error from readFile.
func prefixErrorPath(directory string, err error) error {
	if directory == "." {
		return err
	}
	return fmt.Errorf("%s/%w", directory, err)
}

func (job *grepJob) searchFile(name string, text []byte, matcher *linematch.Matcher) {
	lineNumber, countedOffset, initialCount := 1, 0, job.matchCount
	for start, line := range matcher.FindLines(text) {
		// Check for binary content only at the first match, since most files have none.
		if job.matchCount == initialCount && isBinary(text) {
			return
		}
		if job.matchCount++; len(job.lines) >= job.maxLines {
			continue
		}
		lineNumber, countedOffset = lineNumber+bytes.Count(text[countedOffset:start], []byte("\n")), start
		shown, end := truncateChars(line, maxGrepLineChars), "\n"
		if len(shown) < len(line) {
			end = " [line truncated]\n"
		}
		job.lines = append(job.lines, strings.ToValidUTF8(path.Join(job.directory, name)+":"+strconv.Itoa(lineNumber)+":"+string(shown)+end, "\uFFFD"))
	}
}
