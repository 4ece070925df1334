package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
)

// runHarness runs line once with selector as {name}, and parses the results.
func (h *harness) runHarness(ctx context.Context, line, selector string) (_ *formats.File, err error) {
	if err := h.runBeforeStep(ctx); err != nil {
		return nil, err
	}
	var stdout limitedBuffer
	var snapshot *resultsSnapshot
	path, stdoutWriter := h.File, io.Writer(&stdout)
	if h.File != "" {
		if stdoutWriter = io.Discard; !filepath.IsAbs(path) {
			path = filepath.Join(h.Dir, path)
		}
		if snapshot, err = takeResultsSnapshot(path); err != nil {
			return nil, fmt.Errorf("results: %s: %w", h.File, err)
		}
		defer func() { err = errors.Join(err, snapshot.restore()) }()
	}
	output, err := h.runShell(ctx, "the command", line, stdoutWriter, nameVariable+"="+selector)
	if err != nil {
		return nil, err
	}
	if h.File == "" {
		return h.parseResults(&stdout.content, "the command's output", output)
	}
	written, err := snapshot.readNewContent()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &bench.RunError{Reason: "the command did not write " + h.File, ReasonCode: bench.ReasonRunFailed, Output: output}
	} else if err != nil {
		return nil, err
	}
	return h.parseResults(bytes.NewReader(written), h.File, output)
}

func (h *harness) parseResults(r io.Reader, name, output string) (*formats.File, error) {
	opts := formats.Options{Suite: h.Suite, Rules: h.Rules}
	if h.Filter != nil {
		opts.Filter = func(group, name string) bool { return h.Filter(h.formatRowName(group, name)) }
	}
	file, err := formats.Read(r, name, opts)
	if err != nil {
		failure := bench.NewFailure("", "", fmt.Errorf("%w\n%s", err, output))
		failure.ReasonCode = bench.ReasonInvalidFile
		return nil, convertFailure(failure)
	}
	return file, nil
}

// A limitedBuffer stores at most [formats.MaxBytes]+1 bytes, which is enough for [formats.Read] to reject
// oversized output.
type limitedBuffer struct{ content bytes.Buffer }

func (c *limitedBuffer) Write(p []byte) (int, error) {
	c.content.Write(p[:min(len(p), formats.MaxBytes+1-c.content.Len())])
	return len(p), nil
}
