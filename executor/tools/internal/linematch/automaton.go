package linematch

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// maxCacheBytes limits the size of an automaton's state cache, which is reset when it is
	// exceeded.
	maxCacheBytes = 4 << 20

	// A state's ID is the offset of its row in the transition table. A row has a column for each
	// ASCII character and one for the end of the line.
	rowWidth  = utf8.RuneSelf + 1
	endColumn = utf8.RuneSelf

	startState   int32 = 0
	unknownState int32 = -1
	matchState   int32 = -2

	lineBoundary rune = -1 // the value that syntax.EmptyOpContext treats as the start or end of the text
)

// An automaton is a lazy DFA: each state is computed when it is first reached.
type automaton struct {
	program             *syntax.Prog
	table               []int32
	nonASCIITransitions map[transitionKey]int32 // transitions on characters outside ASCII
	states              []state
	stateByKey          map[string]int32
	cacheBytes          int
	visited             []bool
	// hasWordBoundary is true if the program contains \b or \B, which requires more states.
	hasWordBoundary bool
}

type transitionKey struct {
	from int32
	char rune
}

type state struct {
	threads  []uint32 // program counters of the active NFA threads
	previous rune     // class of the previous character: lineBoundary, 'w' for a word character, or ' '
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, visited: make([]bool, len(program.Inst))}
	a.hasWordBoundary = slices.ContainsFunc(program.Inst, func(step syntax.Inst) bool {
		return step.Op == syntax.InstEmptyWidth && syntax.EmptyOp(step.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0
	})
	a.resetCache()
	return a
}

func (a *automaton) resetCache() {
	a.table, a.states, a.cacheBytes = a.table[:0], nil, 0
	a.nonASCIITransitions, a.stateByKey = map[transitionKey]int32{}, map[string]int32{}
	a.internState(state{previous: lineBoundary})
}

func (a *automaton) matchLine(line []byte) bool {
	current := startState
	for index := 0; index < len(line); {
		for table := a.table; index < len(line) && line[index] < utf8.RuneSelf; index++ {
			// Most characters do not change the state. Branching on that lets the CPU speculate
			// instead of stalling on each table lookup.
			if next := table[current+int32(line[index])]; next != current {
				if next < 0 {
					break
				}
				current = next
			}
		}
		if index == len(line) {
			break
		}
		char, width := utf8.DecodeRune(line[index:])
		if current = a.getTransition(current, char); current == matchState {
			return true
		}
		index += width
	}
	return a.getTransition(current, lineBoundary) == matchState
}

// getTransition returns the successor of state from on char, and computes it on a cache miss.
func (a *automaton) getTransition(from int32, char rune) int32 {
	column := char
	if char == lineBoundary {
		column = endColumn
	}
	if char < utf8.RuneSelf {
		if to := a.table[from+column]; to != unknownState {
			return to
		}
	} else if to, ok := a.nonASCIITransitions[transitionKey{from, char}]; ok {
		return to
	}
	origin := a.states[from/rowWidth]
	if a.cacheBytes > maxCacheBytes {
		a.resetCache()
		from = a.internState(origin)
	}
	to := a.computeTransition(origin, char)
	if char < utf8.RuneSelf {
		a.table[from+column] = to
	} else {
		a.nonASCIITransitions[transitionKey{from, char}] = to
		a.cacheBytes += 32
	}
	return to
}

// computeTransition advances the threads of from, and a new thread at the program's start, over
// char.
func (a *automaton) computeTransition(from state, char rune) int32 {
	context := syntax.EmptyOpContext(from.previous, char)
	to := state{previous: ' '}
	if a.hasWordBoundary && syntax.IsWordChar(char) {
		to.previous = 'w'
	}
	clear(a.visited)
	pending := append(slices.Clone(from.threads), uint32(a.program.Start))
	for len(pending) > 0 {
		index := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[index] {
			continue
		}
		a.visited[index] = true
		switch step := &a.program.Inst[index]; step.Op {
		case syntax.InstMatch:
			return matchState
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, step.Out, step.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, step.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(step.Arg)&^context == 0 {
				pending = append(pending, step.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if step.MatchRune(char) {
				to.threads = append(to.threads, step.Out)
			}
		}
	}
	slices.Sort(to.threads)
	to.threads = slices.Compact(to.threads)
	return a.internState(to)
}

func (a *automaton) internState(s state) int32 {
	key := []byte{byte(s.previous)}
	for _, index := range s.threads {
		key = binary.LittleEndian.AppendUint32(key, index)
	}
	if row, ok := a.stateByKey[string(key)]; ok {
		return row
	}
	row := int32(len(a.table))
	a.stateByKey[string(key)] = row
	a.states = append(a.states, s)
	for range rowWidth {
		a.table = append(a.table, unknownState)
	}
	a.cacheBytes += 4*rowWidth + 2*len(key)
	return row
}
