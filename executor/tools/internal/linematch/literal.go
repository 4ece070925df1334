package linematch

import (
	"bytes"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Beyond these limits, scanning for literals is slower than running the automaton.
const (
	maxLiterals     = 16
	maxLiteralBytes = 32
)

// bytesByFrequency lists the common bytes of source code and English, most frequent first.
const bytesByFrequency = " e\tt0rnaisoc,ld()u.p/fm1=xg\"2hb_v:ASETy3R4CI6{}O8MP5wNDLk-FV9B7U*[]"

// A literal is a byte string that is located by its anchor, its least frequent byte, using the
// vectorized bytes.IndexByte.
type literal struct {
	text         []byte
	ignoreCase   bool
	anchorOffset int
	anchor       byte
}

// findFirstOffset returns the offset of the literal's first occurrence, or len(text).
func (l *literal) findFirstOffset(text []byte) int {
	for start := 0; start+len(l.text) <= len(text); start++ {
		skipped := bytes.IndexByte(text[start+l.anchorOffset:], l.anchor)
		if start += skipped; skipped < 0 || start+len(l.text) > len(text) {
			break
		}
		found := text[start : start+len(l.text)]
		if found[0]|' ' == l.text[0]|' ' && (bytes.Equal(found, l.text) || l.ignoreCase && bytes.EqualFold(found, l.text)) {
			return start
		}
	}
	return len(text)
}

// extractRequiredLiterals returns a set of literals such that every match of tree contains at
// least one, or nil if it finds no such set.
func extractRequiredLiterals(tree *syntax.Regexp) []literal {
	var set []literal
	switch tree.Op {
	case syntax.OpLiteral:
		return buildLiterals(tree.Rune, tree.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return extractRequiredLiterals(tree.Sub[0])
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return extractRequiredLiterals(tree.Sub[0])
		}
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if other := extractRequiredLiterals(part); findMinLength(other) > findMinLength(set) {
				set = other
			}
		}
	case syntax.OpAlternate:
		for _, branch := range tree.Sub {
			other := extractRequiredLiterals(branch)
			if set = append(set, other...); len(other) == 0 || len(set) > maxLiterals {
				return nil
			}
		}
	}
	return set
}

func findMinLength(set []literal) int {
	length := 0
	for i, l := range set {
		if i == 0 || len(l.text) < length {
			length = len(l.text)
		}
	}
	return length
}

// buildLiterals returns the longest run of chars that can be compared bytewise. If ignoreCase is
// set and the anchor is a letter, it returns one literal for each case of the anchor.
func buildLiterals(chars []rune, ignoreCase bool) []literal {
	var text, run []byte
	for _, char := range chars {
		// U+FFFD also matches invalid bytes, and k and s have cases outside ASCII.
		if char == utf8.RuneError || ignoreCase && max(char, unicode.SimpleFold(char), unicode.SimpleFold(unicode.SimpleFold(char))) >= utf8.RuneSelf {
			run = nil
		} else if run = utf8.AppendRune(run, char); len(run) > len(text) && len(run) <= maxLiteralBytes {
			text = run
		}
	}
	if len(text) == 0 {
		return nil
	}
	if ignoreCase {
		text = bytes.ToLower(text)
	}
	best := literal{text: text, ignoreCase: ignoreCase, anchor: text[0]}
	for offset, char := range text {
		if getFrequencyRank(char) > getFrequencyRank(best.anchor) {
			best.anchorOffset, best.anchor = offset, char
		}
	}
	if !ignoreCase || best.anchor-'a' > 'z'-'a' {
		return []literal{best}
	}
	upper := best
	upper.anchor -= 'a' - 'A'
	return []literal{best, upper}
}

func getFrequencyRank(char byte) int {
	if rank := strings.IndexByte(bytesByFrequency, char); rank >= 0 {
		return rank
	}
	return len(bytesByFrequency)
}
