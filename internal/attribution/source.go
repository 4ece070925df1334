package attribution

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Tree is one side's copy of the repository.
type Tree struct {
	Files fs.FS
	// Dir is the directory in which the copy was built.
	Dir string
}

// A source parses the files of a Tree on demand.
type source struct {
	Tree
	modules  map[string]string // directories, by module path
	paths    map[string]string // by their names in profiles
	packages map[string][]*declaration
}

// A declaration is a function with its closures, or a package's constant or variable.
type declaration struct {
	// name is as "codec.(*Reader).Next", with no type parameters.
	name, file  string
	first, last int
	// code holds the tokens of each of the file's lines, without comments.
	code    []string
	node    ast.Node
	isValue bool
}

func newSource(t Tree) *source {
	return &source{Tree: t, paths: map[string]string{}, packages: map[string][]*declaration{}}
}

// resolveFile turns a file's name in a profile into its path in the repository, or "".
func (s *source) resolveFile(name string) string {
	file, known := s.paths[name]
	if !known {
		file = s.toRepositoryPath(name)
		if _, err := fs.Stat(s.Files, file); err != nil || strings.Contains("/"+file, "/vendor/") {
			file = ""
		}
		s.paths[name] = file
	}
	return file
}

func (s *source) toRepositoryPath(name string) string {
	if file, ok := strings.CutPrefix(name, filepath.ToSlash(s.Dir)+"/"); ok {
		return file
	}
	if s.modules == nil {
		s.findModules()
	}
	// Under -trimpath a file is named by its module, and a replaced module keeps its version.
	name = regexp.MustCompile(`@v[^/]*`).ReplaceAllString(name, "")
	for module := path.Dir(name); module != "." && module != "/"; module = path.Dir(module) {
		if directory, ok := s.modules[module]; ok {
			return path.Join(directory, name[len(module):])
		}
	}
	return ""
}

func (s *source) findModules() {
	s.modules = map[string]string{}
	// Unreadable directories are skipped.
	_ = fs.WalkDir(s.Files, ".", func(file string, entry fs.DirEntry, _ error) error {
		switch name := path.Base(file); {
		case entry != nil && entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata", "vendor"}, name):
			return fs.SkipDir
		case name == "go.mod":
			data, _ := fs.ReadFile(s.Files, file)
			if module := modfile.ModulePath(data); s.modules[module] == "" || file == name {
				s.modules[module] = path.Dir(file)
			}
		}
		return nil
	})
}

// findDeclaration returns the declaration that contains a line of file, or nil. Matching by position
// attributes closures, generic instantiations and inlined copies to their enclosing declaration.
func (s *source) findDeclaration(file string, line int) *declaration {
	for _, d := range s.listDeclarations(path.Dir(file)) {
		if d.first <= line && line <= d.last && d.file == file {
			return d
		}
	}
	return nil
}

func (s *source) listDeclarations(directory string) []*declaration {
	all, known := s.packages[directory]
	if !known {
		entries, _ := fs.ReadDir(s.Files, directory) // the directory may exist on one side only
		for _, entry := range entries {
			if path.Ext(entry.Name()) == ".go" {
				all = append(all, s.parseDeclarations(path.Join(directory, entry.Name()))...)
			}
		}
		s.packages[directory] = all
	}
	return all
}

// parseDeclarations returns nil for a file with syntax errors, which cannot have been compiled.
func (s *source) parseDeclarations(name string) (found []*declaration) {
	text, _ := fs.ReadFile(s.Files, name)
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	code := tokenizeLines(text)
	add := func(own string, node ast.Node, value bool) {
		found = append(found, &declaration{
			name: file.Name.Name + "." + own, file: name, code: code, node: node, isValue: value,
			first: positions.PositionFor(node.Pos(), false).Line, last: positions.PositionFor(node.End(), false).Line,
		})
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			add(formatReceiver(decl)+decl.Name.Name, decl, false)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					for _, id := range spec.Names {
						add(id.Name, spec, true)
					}
				}
			}
		}
	}
	return found
}

func formatReceiver(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	kind, _, _ := strings.Cut(types.ExprString(fn.Recv.List[0].Type), "[")
	if strings.HasPrefix(kind, "*") {
		return "(" + kind + ")."
	}
	return kind + "."
}

// tokenizeLines returns the tokens of each line of text, indexed by line number, without comments or
// formatting.
func tokenizeLines(text []byte) []string {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, text, nil, 0)
	lines := make([][]byte, strings.Count(string(text), "\n")+2)
	for {
		pos, kind, literal := tokens.Scan()
		if kind == token.EOF {
			break
		}
		if literal == "" {
			literal = kind.String()
		}
		if line := file.PositionFor(pos, false).Line; kind != token.SEMICOLON {
			lines[line] = append(append(lines[line], strings.ReplaceAll(literal, "\n", `\n`)...), ' ')
		}
	}
	code := make([]string, len(lines))
	for i, line := range lines {
		code[i] = string(line)
	}
	return code
}

// startsGoroutines reports whether d has a go statement, or calls a method named Go as on WaitGroup
// and errgroup.Group.
func (d *declaration) startsGoroutines() bool {
	for node := range ast.Preorder(d.node) {
		selector, selects := node.(*ast.SelectorExpr)
		if _, starts := node.(*ast.GoStmt); starts || selects && selector.Sel.Name == "Go" {
			return true
		}
	}
	return false
}
