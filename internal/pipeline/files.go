package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/suites"
)

// CompareFiles compares the result file newer with the result file older.
func (r Run) CompareFiles(ctx context.Context, older, newer string) (*bench.Comparison, error) {
	opts := r.Config.GetSamplingOptions()
	var files [2]*formats.File
	var errs [2]error
	var readers sync.WaitGroup
	for i, name := range []string{older, newer} {
		readers.Go(func() { files[i], errs[i] = suites.ReadResultFile(fspath.MakeAbsolute(r.Dir, name), name, "", opts) })
	}
	// A file may be a pipe that is never closed.
	done := make(chan struct{})
	go func() { readers.Wait(); close(done) }()
	select {
	case <-done:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if opts.Filter != nil && len(files[0].Results.Results)+len(files[1].Results.Results)+len(files[1].Failures) == 0 {
		return nil, fmt.Errorf("filter %q matches no benchmark", r.Config.Filter)
	}
	c, err := formats.Compare(files[0], files[1], opts)
	if err != nil {
		return nil, err
	}
	if len(opts.Rules) > 0 && opts.Filter == nil {
		c.Notes = append(c.Notes, opts.Rules.DescribeUnusedRules(listKeys(c.Rows))...)
	}
	return c, nil
}

// pairResultFile matches one of head's result files with base's results: the file that base's
// set-up wrote, the stored baseline, or the file as committed on base, in that order of preference.
func pairResultFile(s *session, headSuite suite, against Base, machine host.Record) bench.FileResults {
	name, head, opts := headSuite.Name, headSuite.ResultFile, s.getSamplingOptions()
	var base *suites.ResultFile
	if i := slices.IndexFunc(s.base.files, func(file suite) bool { return file.Name == name }); i >= 0 {
		base = s.base.files[i].ResultFile
	}
	stored := selectStoredResults(against.Stored, opts, func(suite string) bool { return suites.IsWithinName(suite, name) })
	var baseErr error
	switch {
	case len(stored.Results) > 0 && (base == nil || !base.IsFromSetup):
		head.Host = machine
		results := alignFiles(name, formats.NewStoredFile("the baseline", *stored, against.Stored.History.NewValueLookup(machine)), head.File, opts)
		results.IsAncestor = stored.Commit != against.Commit
		return results
	case base == nil:
		baseErr = cmp.Or(s.base.findFailure(headSuite), errors.New("has no numbers; they come from a baseline of base, or from setup writing the file on each side"))
	case !base.IsFromSetup && !head.IsFromSetup && reflect.DeepEqual(base.Results, head.Results):
		baseErr = errors.New("has the very same file committed, so nothing was measured")
	default:
		return alignFiles(name, base.File, head.File, opts)
	}
	head.Qualify()
	return bench.FileResults{Name: name, BaseErr: baseErr, StoredResults: bench.StoredResults{Head: &head.Results}}
}

// alignFiles applies the alignment and the checks of [formats.Compare]. An error goes in the result, so that other suites are still reported.
func alignFiles(name string, base, head *formats.File, opts bench.Options) bench.FileResults {
	aligned, err := formats.Align(base, head)
	if err == nil {
		err = aligned.Validate(bench.CompareFiles(aligned.Base, aligned.Head, aligned.History, opts), opts)
	}
	if err != nil {
		return bench.FileResults{Name: name, Err: err}
	}
	return bench.FileResults{Name: name, StoredResults: bench.StoredResults{Base: aligned.Base, Head: aligned.Head, History: aligned.History}}
}
