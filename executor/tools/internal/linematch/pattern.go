// Package linematch finds the lines of a text that match a regular expression.
//
// It accepts the same syntax as package regexp and matches the same lines. It is faster on source
// trees because it computes no match positions: required literals select the candidate lines, and
// a lazy DFA tests each candidate.
package linematch

import (
	"bytes"
	"fmt"
	"iter"
	"regexp/syntax"
)

// Limits on a pattern's source length and on its compiled program.
const (
	maxPatternBytes = 8 << 10
	maxInstructions = 20_000
)

// A Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	program  *syntax.Prog
	literals []literal
}

// Compile parses an expression in the syntax of package regexp.
func Compile(expression string) (*Pattern, error) {
	if len(expression) > maxPatternBytes {
		return nil, fmt.Errorf("longer than the limit of %d bytes", maxPatternBytes)
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	if len(program.Inst) > maxInstructions {
		return nil, fmt.Errorf("expands to more than the limit of %d steps; use smaller repeat counts", maxInstructions)
	}
	return &Pattern{program: program, literals: extractRequiredLiterals(tree)}, nil
}

// A Matcher searches for a Pattern. It is not safe for concurrent use.
type Matcher struct {
	literals    []literal
	nextOffsets []int // offset of each literal's next occurrence in the current text
	automaton   *automaton
}

// NewMatcher returns a new matcher for the pattern.
func (p *Pattern) NewMatcher() *Matcher {
	return &Matcher{literals: p.literals, nextOffsets: make([]int, len(p.literals)), automaton: newAutomaton(p.program)}
}

// FindLines yields the offset and content of each matching line, without its LF or CRLF.
func (m *Matcher) FindLines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i := range m.nextOffsets {
			m.nextOffsets[i] = -1
		}
		for start := m.findCandidateLine(text, 0); start < len(text); {
			line, _, _ := bytes.Cut(text[start:], []byte("\n"))
			end := start + len(line) + 1
			line = bytes.TrimSuffix(line, []byte("\r"))
			if m.automaton.matchLine(line) && !yield(start, line) {
				return
			}
			start = m.findCandidateLine(text, end)
		}
	}
}

// findCandidateLine returns the offset of the first line that contains a required literal,
// searching text from the offset line.
func (m *Matcher) findCandidateLine(text []byte, line int) int {
	if len(m.literals) == 0 || line >= len(text) {
		return line
	}
	first := len(text)
	for i := range m.literals {
		if m.nextOffsets[i] < line {
			m.nextOffsets[i] = line + m.literals[i].findFirstOffset(text[line:])
		}
		first = min(first, m.nextOffsets[i])
	}
	if first == len(text) {
		return first
	}
	return line + bytes.LastIndexByte(text[line:first], '\n') + 1
}
