package gotest

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"slices"

	"github.com/org/fathom-bench/bench/internal/gobench"
)

// A function is a top-level benchmark.
type function struct {
	name string
	// source is a fingerprint of the function, the helpers that receive its *testing.B, and the test-file
	// variables and constants that they use.
	source string
	// isLeaf is set if the function cannot have sub-benchmarks.
	isLeaf bool
}

// parseBenchmarkFunctions returns the benchmarks declared in files, in execution order.
func parseBenchmarkFunctions(files []string) (functions []function, err error) {
	var benchmarks []*ast.FuncDecl
	declarations := map[string]ast.Node{}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if values, ok := decl.(*ast.GenDecl); ok {
				addValueDeclarations(declarations, values)
			}
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil || !hasTestingParameter(fn) {
				continue
			}
			declarations[fn.Name.Name] = fn.Body
			if fn.Recv == nil && gobench.IsName(fn.Name.Name) {
				benchmarks = append(benchmarks, fn)
			}
		}
	}
	digests := map[ast.Node][]byte{}
	for _, fn := range benchmarks {
		functions = append(functions, function{fn.Name.Name, fmt.Sprintf("%.8x", computeFingerprint(fn.Body, declarations, digests)), isLeafBenchmark(fn)})
	}
	return functions, nil
}

func addValueDeclarations(declarations map[string]ast.Node, decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		if value, ok := spec.(*ast.ValueSpec); ok && len(value.Values) > 0 {
			for _, name := range value.Names {
				declarations[name.Name] = value
			}
		}
	}
	delete(declarations, "_")
}

func hasTestingParameter(fn *ast.FuncDecl) (found bool) {
	ast.Inspect(fn.Type, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && slices.Contains([]string{"B", "PB", "TB"}, id.Name) {
			found = true
		}
		return !found
	})
	return found
}

// computeFingerprint hashes the syntax tree of node and of the declarations that it references, ignoring comments
// and formatting. digests memoizes the results.
func computeFingerprint(node ast.Node, declarations map[string]ast.Node, digests map[ast.Node][]byte) []byte {
	if digest, known := digests[node]; known || node == nil {
		return digest
	}
	digests[node] = nil // terminates recursive references
	sum := sha256.New()
	_ = ast.Fprint(sum, nil, node, func(_ string, field reflect.Value) bool { // writing to a hash cannot fail
		return field.Type() != reflect.TypeFor[token.Pos]() && !field.IsZero()
	})
	ast.Inspect(node, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			sum.Write(computeFingerprint(declarations[id.Name], declarations, digests))
		}
		return true
	})
	digests[node] = sum.Sum(nil)
	return digests[node]
}

// isLeafBenchmark reports whether fn neither calls b.Run nor lets b escape.
func isLeafBenchmark(fn *ast.FuncDecl) bool {
	params := fn.Type.Params.List
	if len(params) != 1 || len(params[0].Names) != 1 {
		return false
	}
	b, isLeaf := params[0].Names[0].Name, true
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			_, isIdentifier := n.X.(*ast.Ident)
			isLeaf = isLeaf && n.Sel.Name != "Run"
			return !isIdentifier
		case *ast.Ident:
			isLeaf = isLeaf && n.Name != b
		}
		return true
	})
	return isLeaf
}
