// Package symbols finds the declarations in source code.
//
// It classifies each line by its leading tokens, and skips comments and strings. This needs no
// grammar and tolerates code that does not compile, but misses a declaration that starts in the
// middle of a line.
package symbols

import (
	"fmt"
	"path"
	"strings"
)

// maxLineBytes is the length of the line prefix that is parsed, which limits the cost of minified
// code.
const maxLineBytes = 1024

// A Symbol is a declaration. Name and Signature are subslices of the source.
type Symbol struct {
	Name []byte
	// Kind is a word such as function, method, class, struct or constant.
	Kind string
	Line int
	// Signature is the declaration's line, without indentation or opening brace.
	Signature []byte
}

// A Language holds the lexical rules and the declaration parser of one programming language.
type Language struct {
	Name   string
	syntax syntax
	// parseDeclaration parses the line at the cursor. name is empty if the line declares nothing.
	parseDeclaration func(*cursor) (name []byte, kind string)
}

// DetectLanguage returns the language for the extension of filename, or nil.
func DetectLanguage(filename string) *Language {
	const likeC = slashComments | singleQuotes
	switch strings.ToLower(path.Ext(filename)) {
	case ".rs":
		return &Language{"rust", slashComments | rustLiterals, parseRust}
	case ".go":
		return &Language{"go", likeC | rawBackticks, parseGo}
	case ".py", ".pyi":
		return &Language{"python", hashComments | singleQuotes | tripleQuotes, parsePython}
	case ".rb":
		return &Language{"ruby", hashComments | singleQuotes, parseRuby}
	case ".js", ".jsx", ".mjs", ".cjs":
		return &Language{"javascript", likeC | scriptLiterals, parseJavaScript}
	case ".ts", ".tsx", ".mts", ".cts":
		return &Language{"typescript", likeC | scriptLiterals, parseJavaScript}
	case ".java":
		return &Language{"java", likeC | tripleQuotes, parseJavaOrCSharp}
	case ".cs":
		return &Language{"csharp", likeC | tripleQuotes | verbatimStrings, parseJavaOrCSharp}
	case ".kt", ".kts":
		return &Language{"kotlin", likeC | tripleQuotes, parseKotlin}
	case ".c", ".h":
		return &Language{"c", likeC, parseCOrCPlusPlus}
	case ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx":
		return &Language{"cpp", likeC, parseCOrCPlusPlus}
	case ".php":
		return &Language{"php", likeC | hashComments, parsePHP}
	}
	return nil
}

// Scan calls yield with each declaration of source in order, until yield returns false. It returns
// an error if part of source could not be parsed.
func (l *Language) Scan(source []byte, yield func(Symbol) bool) error {
	c, lineNumber := new(cursor), 1
	for offset := 0; offset < len(source); {
		start := offset
		for offset < len(source) && (source[offset] == ' ' || source[offset] == '\t') {
			offset++
		}
		end, next, lines := l.syntax.scanLine(source, offset)
		if end > offset {
			c.rest, c.indent = source[offset:min(end, offset+maxLineBytes)], offset-start
			line := c.rest
			if name, kind := l.parseDeclaration(c); len(name) > 0 && !yield(Symbol{name, kind, lineNumber, trimSignature(line)}) {
				return nil
			}
		}
		if next == unterminated {
			return fmt.Errorf("line %d: found no end to a string or comment, so the rest of the file was not parsed", lineNumber+lines)
		}
		offset, lineNumber = next, lineNumber+lines
	}
	if average := len(source) / lineNumber; average > maxLineBytes {
		return fmt.Errorf("lines average %d bytes, as in minified code; only a declaration that starts a line is found", average)
	}
	return nil
}

func trimSignature(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] <= ' ' || line[len(line)-1] == '{') {
		line = line[:len(line)-1]
	}
	return line
}
