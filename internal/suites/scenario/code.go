package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	filesPerModule = 30
	sourceFiles    = parallelJobs * filesPerModule
	// rustBlock declares four symbols. Its format arguments are the file index and the block index.
	rustBlock = `/// Counts the words of a line.
pub fn count_%03[1]d_%02[2]d(line: &str) -> usize {
    let words = line.split_whitespace();
    words.count() + %[2]d
}

pub struct Tally%03[1]dx%02[2]d {
    pub words: usize,
    pub longest: String,
}

impl Tally%03[1]dx%02[2]d {
    pub fn empty() -> Self {
        Self { words: 0, longest: String::new() }
    }
}

`
	blocksPerFile = 40
)

func formatSourceName(i int) string { return fmt.Sprintf("part_%03d.rs", i) }

// formatLastFunctionName returns the last function of file i. Finding it requires parsing the whole file.
func formatLastFunctionName(i int) string { return fmt.Sprintf("finish_%03d", i) }

func createCodeMapWorkloads(f *fixtureDirectory) []*workload {
	var size, lastLine int
	var names []string
	for i := range sourceFiles {
		var source []byte
		for block := range blocksPerFile {
			source = fmt.Appendf(source, rustBlock, i, block)
		}
		lastLine = bytes.Count(source, []byte("\n")) + 1
		source = fmt.Appendf(source, "pub fn %s() {}\n", formatLastFunctionName(i))
		size += f.writeFile(fmt.Sprintf("src/module_%d/%s", i/filesPerModule, formatSourceName(i)), source).size
		names = append(names, formatSourceName(i))
	}
	var modules []step
	for i := range parallelJobs {
		modules = append(modules, newSymbolsStep(f.getPath(fmt.Sprint("src/module_", i)), i*filesPerModule, filesPerModule, lastLine))
	}
	// The number of matches is below any tool's result limit.
	var found []string
	for i := 9; i < sourceFiles; i += 10 {
		found = append(found, formatLastFunctionName(i))
	}
	source := f.getPath("src")
	grep := newStep("grep", arguments{"pattern": `fn finish_[0-9]+9\(`, "path": source}, checkContains(found, formatLastFunctionName(0)))
	glob := newStep("glob", arguments{"pattern": source + "/**/part_1*.rs"}, checkContains(names[100:200], names[99], names[200]))
	return []*workload{
		{name: "symbols", batch: newConstantBatch(newSymbolsStep(source, 0, sourceFiles, lastLine)), inputBytes: size},
		{name: "repo-map", batch: newConstantBatch(newRepoMapStep(source)), inputBytes: size, overlapCopies: 2},
		{name: "grep", batch: newConstantBatch(grep), inputBytes: size, overlapCopies: 2},
		{name: "glob", batch: newConstantBatch(glob), overlapCopies: 2},
		{name: "symbols-of-8-folders", batch: newConstantBatch(modules...), inputBytes: size, measuresSpeedup: true, overlapCopies: 1},
	}
}

func newSymbolsStep(path string, first, files, line int) step {
	type symbol struct {
		Name string
		Line int
	}
	args := arguments{"path": path, "query": "finish_", "limit": 1000}
	return newStep("code_symbols", args, checkJSON(func(answer struct{ Symbols []symbol }) error {
		slices.SortFunc(answer.Symbols, func(a, b symbol) int { return strings.Compare(a.Name, b.Name) })
		return checkEach("symbols", answer.Symbols, files, func(i int, got symbol) error {
			return checkEqual("a symbol", got, symbol{formatLastFunctionName(first + i), line})
		})
	}))
}

func newRepoMapStep(path string) step {
	type entry struct {
		File    string
		Symbols []struct{ Name string } `json:"top_symbols"`
	}
	return newStep("repo_map", arguments{"path": path}, checkJSON(func(answer struct{ Entries []entry }) error {
		slices.SortFunc(answer.Entries, func(a, b entry) int { return strings.Compare(a.File, b.File) })
		return checkEach("entries", answer.Entries, sourceFiles, func(i int, got entry) error {
			if err := checkEqual("the number of symbols of "+got.File, len(got.Symbols), 3); err != nil {
				return err
			}
			return errors.Join(checkContains([]string{formatSourceName(i)})(got.File),
				checkEqual("the first symbol of "+got.File, got.Symbols[0].Name, fmt.Sprintf("count_%03d_00", i)))
		})
	}))
}
