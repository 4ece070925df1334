package tools

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
)

const maxSymbolsPerFile = 10

type repoMapArgs struct {
	Path           string `json:"path,omitempty" jsonschema:"Directory to map."`
	MaxFiles       int    `json:"max_files,omitempty" jsonschema:"Maximum number of files to list."`
	SymbolsPerFile int    `json:"symbols_per_file,omitempty" jsonschema:"How many of each file's first symbols to give, up to 10."`
}

func (s *Set) newRepoMapTool() executor.Tool {
	return executor.NewTool(executor.Spec[repoMapArgs]{
		Name:        "repo_map",
		Description: "Outline a repository as JSON: its source files by language, and the first symbols of each. Files that could not be parsed are in skipped_files.",
		Defaults:    repoMapArgs{Path: ".", MaxFiles: 300, SymbolsPerFile: 3},
		Access:      func(args repoMapArgs) executor.Access { return s.declareTreeRead(args.Path) },
		Run:         s.runRepoMap,
	})
}

func (s *Set) runRepoMap(ctx context.Context, args repoMapArgs) (string, error) {
	if err := checkMinimum("max_files", args.MaxFiles, 1); err != nil {
		return "", err
	}
	if err := checkMinimum("symbols_per_file", args.SymbolsPerFile, 0); err != nil {
		return "", err
	}
	return s.buildJSONResult(func(result *jsonout.Object) error {
		result.AddString("path", args.Path)
		entries, byLanguage := result.BeginList("entries", min(args.MaxFiles, s.limits.MapFiles), math.MaxInt), map[string]int{}
		skipped, err := s.visitSourceFiles(ctx, args.Path, func(file sourceFile) {
			if byLanguage[file.language.Name]++; entries.BeginItem() {
				writeMapEntry(result, file, min(args.SymbolsPerFile, maxSymbolsPerFile))
				entries.EndItem()
			}
		})
		entries.EndListWithCounts("files_mapped", "files_total")
		result.WriteKey("by_language")
		result.BeginObject()
		for _, language := range slices.Sorted(maps.Keys(byLanguage)) {
			result.AddInt(language, byLanguage[language])
		}
		result.EndObject()
		skipped.writeMembers(result)
		return err
	})
}

func writeMapEntry(result *jsonout.Object, file sourceFile, symbolCount int) {
	result.BeginObject()
	result.AddString("file", file.path)
	result.AddString("lang", file.language.Name)
	top := result.BeginList("top_symbols", symbolCount, math.MaxInt)
	declarations, _ := file.parse() // a skipped file is still listed
	for symbol := range declarations {
		if !top.BeginItem() {
			break
		}
		result.BeginObject()
		result.AddBytes("name", symbol.Name)
		result.AddString("kind", symbol.Kind)
		result.EndObject()
		top.EndItem()
	}
	top.EndList()
	result.EndObject()
}
