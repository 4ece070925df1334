package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
)

// An Alignment is two files whose benchmark names have been matched, ready for evaluation.
type Alignment struct {
	Base, Head *bench.Results
	// History is the history of a base from [NewStoredFile], and otherwise nil.
	History func(bench.Key) []float64

	before, after *File
}

// Align renames the results of before and after so that equal benchmarks have
// equal keys, and qualifies both files. It returns an error if after is truncated.
func Align(before, after *File) (*Alignment, error) {
	if before.isQualified || after.isQualified {
		before.Qualify()
		after.Qualify()
	}
	alignProcs(before, after)
	alignSuites(before, after)
	alignSelection(before, after)
	alignSelection(after, before)
	before.Qualify()
	after.Qualify()
	after.resolvePossibleFailures(before)
	if len(after.Failures) == 0 && after.lacksClosingLineOf(before) {
		return nil, after.formatError(after.unterminatedOffset, "the file is truncated: it lacks a closing line that %s has", before.name)
	}
	return &Alignment{Base: &before.Results, Head: &after.Results, History: before.history, before: before, after: after}, nil
}

// resolvePossibleFailures records a failure for each name in f.possibleFailures that has a result in other but not
// in f.
func (f *File) resolvePossibleFailures(other *File) {
	if len(f.possibleFailures) == 0 {
		return
	}
	for _, r := range f.Results.Results {
		delete(f.possibleFailures, r.Name)
	}
	for _, r := range other.Results.Results {
		if f.possibleFailures[r.Name] {
			delete(f.possibleFailures, r.Name)
			f.Failures = append(f.Failures, bench.Failure{Suite: r.Suite, Name: r.Name, Reason: "failed", ReasonCode: bench.ReasonRunFailed})
		}
	}
}

// lacksClosingLineOf reports whether f lacks a closing line that the output of older had.
func (f *File) lacksClosingLineOf(older *File) bool {
	return slices.ContainsFunc(older.Results.Results, func(r bench.Result) bool { return f.Termination.IsLessComplete(r.Termination) })
}

// alignProcs restores a numeric suffix that was removed from only one of a and b, if the other has names with that
// suffix. It was then part of a name such as "size-10", or came from -cpu 1,10.
func alignProcs(a, b *File) {
	if a.procsSuffix == "" {
		a, b = b, a
	}
	if a.procsSuffix == "" || b.procsSuffix != "" {
		return
	}
	names := map[string]bool{}
	for _, r := range b.Results.Results {
		names[r.Name] = true
	}
	if slices.ContainsFunc(a.Results.Results, func(r bench.Result) bool { return names[r.Name+a.procsSuffix] }) {
		a.renameKeys(func(k bench.Key) bench.Key { k.Name += a.procsSuffix; return k })
		a.procsSuffix, a.Host.Cores = "", 0
	}
}

// alignSuites assigns the only package of one file to the other file, if that has no "pkg:" line.
func alignSuites(a, b *File) {
	suite, isSingleInB := b.getSingleSuite()
	ownSuite, isSingleInA := a.getSingleSuite()
	unnamed := cmp.Or(a.defaultSuite, b.defaultSuite)
	if suite == unnamed {
		a, suite, ownSuite = b, ownSuite, suite
	}
	if isSingleInB && isSingleInA && ownSuite == unnamed && suite != unnamed {
		a.renameKeys(func(k bench.Key) bench.Key { k.Suite = suite; return k })
	}
}

// alignSelection renames the results of fathomFile to match harnessFile. fathom prefixes names with the selection
// (such as "run") that read or ran the harness, and the harness's own file lacks that prefix.
func alignSelection(fathomFile, harnessFile *File) {
	if fathomFile.Format != Fathom || harnessFile.Format == Fathom {
		return
	}
	joinPath := func(k bench.Key) string {
		if k.Suite == "" || k.Suite == harnessFile.defaultSuite {
			return k.Name
		}
		return k.Suite + "/" + k.Name
	}
	keyByPath := map[string]bench.Key{}
	for _, r := range harnessFile.Results.Results {
		keyByPath[joinPath(r.Key())] = r.Key()
	}
	if slices.ContainsFunc(fathomFile.Results.Results, func(r bench.Result) bool { return keyByPath[joinPath(r.Key())].Name != "" }) {
		return
	}
	selectionByPath := map[string]string{} // two selections may contain the same names
	fathomFile.renameKeys(func(k bench.Key) bench.Key {
		selection, rest, _ := strings.Cut(joinPath(k), "/")
		if key, ok := keyByPath[rest]; ok && cmp.Or(selectionByPath[rest], selection) == selection {
			k.Suite, k.Name, selectionByPath[rest] = key.Suite, key.Name, selection
		}
		return k
	})
}

func (f *File) getSingleSuite() (suite string, ok bool) {
	results := f.Results.Results
	if len(results) == 0 {
		return "", false
	}
	return results[0].Suite, !slices.ContainsFunc(results, func(r bench.Result) bool { return r.Suite != results[0].Suite })
}

func (f *File) renameKeys(mapKey func(bench.Key) bench.Key) {
	undirectedOffsets := map[bench.Key]int{}
	for key, offset := range f.undirectedOffsets {
		undirectedOffsets[mapKey(key)] = offset
	}
	f.undirectedOffsets = undirectedOffsets
	for i := range f.Results.Results {
		r := &f.Results.Results[i]
		key := mapKey(r.Key())
		r.Suite, r.Name = key.Suite, key.Name
	}
	for i, failure := range f.Failures {
		key := mapKey(bench.Key{Suite: failure.Suite, Name: failure.Name})
		if f.Failures[i].Suite = key.Suite; failure.Name != "" && f.Format == Fathom {
			f.Failures[i].Name = key.Name
		}
	}
}
