package suites

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/tomltable"
)

// Results is the kind that reads a result file and runs nothing.
const Results Kind = "results"

// A ResultFile is one side's result file.
type ResultFile struct {
	*formats.File
	// IsFromSetup is set if the side's set-up wrote the file.
	IsFromSetup bool
}

type resultsFactory struct{}

var _ SetupHook = resultsFactory{}

func (resultsFactory) Describe() Descriptor {
	return Descriptor{Kind: Results, SelectingKeys: []Key{newResultsKey()}, ReadsResults: true}
}

func newResultsKey() Key {
	return Key{"results", func(table tomltable.Table, key string, spec *Spec) { spec.Results = table.ReadString(key) }}
}

// PrepareForSetup records the file's modification time, so that CreateSuites can tell whether set-up wrote it.
func (resultsFactory) PrepareForSetup(r Request) { r.Environment.RecordModTime(getResultsPath(r)) }

func getResultsPath(r Request) string {
	if filepath.IsAbs(r.Spec.Results) {
		return r.redirectPaths(r.Spec.Results)
	}
	return filepath.Join(r.Environment.Dir, r.Spec.Results)
}

// CreateSuites reads the file that set-up wrote. Failing that, it reads the working tree's file for head, and the committed file for base.
func (resultsFactory) CreateSuites(_ context.Context, r Request) ([]Suite, error) {
	env, spec, path := r.Environment, r.Spec, getResultsPath(r)
	isFromSetup := env.IsModified(path)
	switch {
	case isFromSetup:
	case env.IsHead:
		path = fspath.MakeAbsolute(filepath.Join(r.Workspace.Dir, spec.Dir), spec.Results)
	case !env.HasFile(path): // a file outside base's copy holds head's results
		return nil, nil
	}
	displayName := spec.Results
	if !env.IsHead {
		displayName = "base's " + displayName
	}
	file, err := ReadResultFile(path, displayName, spec.Name, r.Sampling)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !fspath.Exists(path):
		return nil, fmt.Errorf("results: there is no file %s; write it in an earlier step, or with setup or run", spec.Results)
	case err != nil || r.Sampling.Shard.Index > 1: // only the first shard reports result files
		return nil, err
	}
	return []Suite{{Name: spec.Name, ResultFile: &ResultFile{file, isFromSetup}}}, nil
}

// ReadResultFile parses the file at path with the rules and the filter of sampling.
// displayName names it in messages. specName, which may be empty, is the prefix of its suites.
func ReadResultFile(path, displayName, specName string, sampling bench.Options) (*formats.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	opts := formats.Options{Suite: specName, Rules: sampling.Rules}
	if sampling.Filter != nil {
		opts.Filter = func(suite, name string) bool { return sampling.Filter(formats.QualifySuite(specName, suite), name) }
	}
	return formats.Read(file, displayName, opts)
}
