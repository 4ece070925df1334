package symbols

import "bytes"

// A cursor tokenizes one line. Each method that consumes input also skips the whitespace after it.
type cursor struct {
	rest   []byte
	indent int
	// group is the kind of the enclosing parenthesized Go declaration, or "".
	group string
}

func isWordByte(char byte) bool {
	return (char|' ')-'a' < 26 || char-'0' < 10 || char == '_' || char == '$' || char >= 0x80
}

// readWord consumes and returns the next identifier, which may be empty.
func (c *cursor) readWord() []byte {
	rest, length := c.rest, 0
	for length < len(rest) && isWordByte(rest[length]) {
		length++
	}
	c.skipBytes(length)
	return rest[:length]
}

func (c *cursor) skipBytes(length int) {
	rest := c.rest
	for length < len(rest) && rest[length] <= ' ' {
		length++
	}
	c.rest = rest[length:]
}

func (c *cursor) hasPrefix(text string) bool {
	return len(c.rest) >= len(text) && string(c.rest[:len(text)]) == text
}

// consumePrefix consumes text if it is next, and reports whether it did.
func (c *cursor) consumePrefix(text string) bool {
	seen := c.hasPrefix(text)
	if seen {
		c.skipBytes(len(text))
	}
	return seen
}

// consumeWord consumes word if it is the next whole identifier, and reports whether it did.
func (c *cursor) consumeWord(word string) bool {
	return c.hasPrefix(word) && (len(c.rest) == len(word) || !isWordByte(c.rest[len(word)])) && c.consumePrefix(word)
}

// skipBrackets consumes input from opener through the matching closer, or to the end of the line.
// It returns false if the next byte is not opener.
func (c *cursor) skipBrackets(opener, closer byte) bool {
	if len(c.rest) == 0 || c.rest[0] != opener {
		return false
	}
	length := 1
	for depth := 1; depth > 0 && length < len(c.rest); length++ {
		switch char := c.rest[length]; {
		case char == opener:
			depth++
		case char == closer && (closer != '>' || c.rest[length-1] != '-' && c.rest[length-1] != '='): // not an arrow
			depth--
		}
	}
	c.skipBytes(length)
	return true
}

// readQualifiedName consumes identifiers joined by separator, with any type arguments, and returns
// the last identifier.
func (c *cursor) readQualifiedName(separator string) []byte {
	for {
		word := c.readWord()
		if c.skipBrackets('<', '>'); !c.consumePrefix(separator) {
			return word
		}
	}
}

// skipAnnotations consumes annotations such as @Name and @a.Name(arguments).
func (c *cursor) skipAnnotations() {
	for !c.hasPrefix("@interface") && c.consumePrefix("@") {
		c.readQualifiedName(".")
		c.skipBrackets('(', ')')
	}
}

func (c *cursor) hasSuffix(text string) bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.rest), []byte(text))
}

// isStatementKeyword reports whether word starts a statement that resembles a function signature.
func isStatementKeyword(word []byte) bool {
	switch string(word) {
	case "if", "else", "for", "foreach", "while", "do", "switch", "case", "try", "catch", "return", "throw",
		"new", "await", "yield", "sizeof", "typeof", "assert", "goto", "using", "with":
		return true
	}
	return false
}
