package tools

import (
	"bytes"
	"context"
	"strconv"

	"github.com/org/fathom-bench/executor"
)

type fileReadArgs struct {
	Path      string `json:"path" jsonschema:"File to read, inside the root directory."`
	StartLine int    `json:"start_line,omitempty" jsonschema:"First line to return, counting from 1."`
	LineCount int    `json:"line_count,omitempty" jsonschema:"Maximum number of lines to return. All if left out."`
}

func (s *Set) newFileReadTool() executor.Tool {
	return executor.NewTool(executor.Spec[fileReadArgs]{
		Name:        "file_read",
		Description: "Read a text file, or some of its lines. Each line comes after its number and a bar.",
		Defaults:    fileReadArgs{StartLine: 1},
		Access:      func(args fileReadArgs) executor.Access { return s.declareRead(args.Path) },
		Run:         s.runFileRead,
	})
}

func (s *Set) runFileRead(_ context.Context, args fileReadArgs) (string, error) {
	if err := checkMinimum("start_line", args.StartLine, 1); err != nil {
		return "", err
	}
	if err := checkMinimum("line_count", args.LineCount, 0); err != nil {
		return "", err
	}
	name, err := s.toLocalPath(args.Path)
	if err != nil {
		return "", err
	}
	input, output := s.acquireBuffer(), s.acquireBuffer()
	defer s.releaseBuffer(output)
	defer s.releaseBuffer(input)
	data, err := readFile(s.root, name, s.limits.FileBytes, input)
	if err != nil {
		return "", err
	}
	text := normalizeText(data)
	if isBinary(text) {
		return "", executor.Errorf(Malformed, "%s is not a text file: it holds NUL bytes", args.Path)
	}
	if err := checkUTF8(args.Path, text); err != nil {
		return "", err
	}
	listing, number := (*output)[:0], 0
	for line := range bytes.Lines(text) {
		if number++; number < args.StartLine {
			continue
		}
		listing = appendNumberedLine(listing, number, line)
		if number-args.StartLine+1 == args.LineCount {
			break
		}
	}
	if *output = listing; args.StartLine > max(number, 1) {
		return "", newArgumentError("start_line %d is past the end of %s, which has %d lines", args.StartLine, args.Path, number)
	}
	s.contentHashes.recordContent(name, data)
	return string(listing), nil
}

// appendNumberedLine appends number and line to listing in the format "%4d | %s\n".
func appendNumberedLine(listing []byte, number int, line []byte) []byte {
	for width := 1000; width > number; width /= 10 {
		listing = append(listing, ' ')
	}
	listing = append(strconv.AppendInt(listing, int64(number), 10), " | "...)
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	return append(append(listing, line...), '\n')
}
