package attribution

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// The sides, as indexes.
const (
	base = iota
	head
)

// A Change is the difference between two source trees. It caches parsed files, and is not safe for
// concurrent use.
type Change struct {
	sources           [2]*source
	functions         map[*declaration]*function
	externalFunctions map[string]*function
}

// NewChange returns the change from before to after. Files are read on first use.
func NewChange(before, after Tree) *Change {
	return &Change{[2]*source{newSource(before), newSource(after)}, map[*declaration]*function{}, map[string]*function{}}
}

// A function identifies one function across both sides.
type function struct {
	name string
	// sides holds each side's declaration, or nil. Both are nil for a function outside the repository.
	sides [2]*declaration
	// hunks are its edits, and those of the constants and variables that it names.
	hunks []*hunk
}

func (f *function) isOnBothSides() bool { return f.sides[base] != nil && f.sides[head] != nil }
func (f *function) isOnOneSide() bool   { return (f.sides[base] == nil) != (f.sides[head] == nil) }
func (f *function) isEdited() bool      { return f.isOnBothSides() && len(f.hunks) > 0 }

// A hunk is a run of changed lines.
type hunk struct {
	// file and line are its position on head, even if it only removes lines.
	file  string
	line  int
	lines [2][]int
}

// getExternalFunction returns the function with the given name, which is declared outside the
// repository.
func (c *Change) getExternalFunction(name string) *function {
	if c.externalFunctions[name] == nil {
		c.externalFunctions[name] = &function{name: name}
	}
	return c.externalFunctions[name]
}

// getDeclaredFunction returns the function that d, of the given side, declares.
func (c *Change) getDeclaredFunction(side int, d *declaration) *function {
	if f := c.functions[d]; f != nil {
		return f
	}
	f := &function{name: d.name}
	f.sides[side], f.sides[1-side] = d, c.sources[1-side].findCounterpart(d)
	c.functions[d] = f
	if other := f.sides[1-side]; other != nil {
		c.functions[other] = f
	}
	if f.sides[head] != nil {
		f.hunks = append(diffDeclarations(f.sides), c.findValueHunks(f.sides[head])...)
	}
	return f
}

// findCounterpart returns the declaration in s that corresponds to one from the other side, or nil. A
// package can declare a name more than once, as with init or under build constraints.
func (s *source) findCounterpart(of *declaration) (best *declaration) {
	bestScore := -1
	for _, d := range s.listDeclarations(path.Dir(of.file)) {
		if d.name != of.name {
			continue
		}
		score := 0
		if d.file == of.file {
			score += 2
		}
		if slices.Equal(d.code[d.first:d.last+1], of.code[of.first:of.last+1]) {
			score++
		}
		if score > bestScore {
			best, bestScore = d, score
		}
	}
	return best
}

func (c *Change) findValueHunks(user *declaration) (found []*hunk) {
	pkg, _, _ := strings.Cut(user.name, ".")
	names := map[string]bool{}
	for node := range ast.Preorder(user.node) {
		if id, ok := node.(*ast.Ident); ok && id.Name != "_" {
			names[pkg+"."+id.Name] = true
		}
	}
	for _, d := range c.sources[head].listDeclarations(path.Dir(user.file)) {
		if d.isValue && d != user && names[d.name] {
			if before := c.sources[base].findCounterpart(d); before != nil {
				for _, h := range diffDeclarations([2]*declaration{before, d}) {
					found = append(found, &hunk{file: h.file, line: h.line}) // no call passes through it
				}
			}
		}
	}
	return found
}

// diffDeclarations returns the hunks between the two sides of a declaration. Base's may be nil.
func diffDeclarations(sides [2]*declaration) (found []*hunk) {
	var texts [2][]byte
	var numbers [2][]int // of the lines in texts
	for side, d := range sides {
		for line := 0; d != nil && line <= d.last-d.first; line++ {
			if code := d.code[d.first+line]; code != "" {
				texts[side], numbers[side] = append(texts[side], code+"\n"...), append(numbers[side], d.first+line)
			}
		}
	}
	var next [2]int
	var open *hunk
	const headerLines = 3
	lines := slices.Collect(strings.Lines(string(diff.Diff("base", texts[base], "head", texts[head]))))
	for _, line := range lines[min(headerLines, len(lines)):] {
		switch side := strings.IndexByte("-+", line[0]); {
		case side >= 0:
			if open == nil {
				open = &hunk{file: sides[head].file, line: numbers[head][min(next[head], len(numbers[head])-1)]}
				found = append(found, open)
			}
			open.lines[side] = append(open.lines[side], numbers[side][next[side]])
			next[side]++
		case line[0] == '@':
			var count int
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,", &next[base], &count, &next[head]) // the format is fixed
			open, next = nil, [2]int{max(next[base]-1, 0), max(next[head]-1, 0)}
		default:
			open, next = nil, [2]int{next[base] + 1, next[head] + 1}
		}
	}
	return found
}
