package tools

import (
	"bytes"
	"context"
	"math"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
	"github.com/org/fathom-bench/executor/tools/internal/symbols"
)

const maxSignatureChars = 200

type codeSymbolsArgs struct {
	Path  string `json:"path,omitempty" jsonschema:"Source file or directory."`
	Query string `json:"query,omitempty" jsonschema:"Return only names that contain this, in any letter case."`
	Limit int    `json:"limit,omitempty" jsonschema:"Maximum number of symbols to return."`
}

func (s *Set) newCodeSymbolsTool() executor.Tool {
	return executor.NewTool(executor.Spec[codeSymbolsArgs]{
		Name:        "code_symbols",
		Description: "List the functions, types and other declarations in source files, with their lines, as JSON. Files that could not be parsed are in skipped_files.",
		Defaults:    codeSymbolsArgs{Path: ".", Limit: 200},
		Access:      func(args codeSymbolsArgs) executor.Access { return s.declareTreeRead(args.Path) },
		Run:         s.runCodeSymbols,
	})
}

func (s *Set) runCodeSymbols(ctx context.Context, args codeSymbolsArgs) (string, error) {
	if err := checkMinimum("limit", args.Limit, 1); err != nil {
		return "", err
	}
	query := bytes.ToLower([]byte(args.Query))
	return s.buildJSONResult(func(result *jsonout.Object) error {
		result.AddString("path", args.Path)
		list, scanned := result.BeginList("symbols", min(args.Limit, s.limits.Symbols), math.MaxInt), 0
		skipped, err := s.visitSourceFiles(ctx, args.Path, func(file sourceFile) {
			declarations, ok := file.parse()
			if !ok {
				return
			}
			scanned++
			quotedPath := string(jsonout.AppendString(nil, []byte(file.path)))
			for symbol := range declarations {
				if len(query) > 0 && !bytes.Contains(bytes.ToLower(symbol.Name), query) || !list.BeginItem() {
					continue
				}
				writeSymbol(result, quotedPath, symbol)
				list.EndItem()
			}
		})
		list.EndListWithCounts("count", "symbols_found")
		result.AddInt("files_scanned", scanned)
		skipped.writeMembers(result)
		return err
	})
}

func writeSymbol(result *jsonout.Object, quotedPath string, symbol symbols.Symbol) {
	result.WriteRaw(`{"file":`)
	result.WriteRaw(quotedPath)
	result.WriteRaw(`,"name":`)
	result.WriteQuoted(symbol.Name)
	result.WriteRaw(`,"kind":"`)
	result.WriteRaw(symbol.Kind)
	result.WriteRaw(`","line":`)
	result.WriteNumber(symbol.Line)
	result.WriteRaw(`,"signature":`)
	result.WriteQuoted(truncateChars(symbol.Signature, maxSignatureChars))
	result.EndObject()
}
