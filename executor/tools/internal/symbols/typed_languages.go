package symbols

import "bytes"

// In these languages a function declaration has no keyword: it is a name between a type and a
// parenthesis.

func parseJavaOrCSharp(c *cursor) ([]byte, string) {
	for c.skipBrackets('[', ']') {
		continue
	}
	for words := 0; ; words++ {
		c.skipAnnotations()
		c.consumePrefix("@") // the prefix of @interface
		c.skipBrackets('<', '>')
		word := c.readQualifiedName(".")
		if len(word) == 0 || isStatementKeyword(word) {
			return nil, ""
		}
		switch string(word) {
		case "class", "interface", "enum", "struct", "record", "namespace":
			_ = c.consumeWord("class") || c.consumeWord("struct")
			return c.readQualifiedName("."), string(word)
		}
		if c.hasPrefix("(") && words > 0 {
			return word, "method"
		}
		for c.consumePrefix("[]") || c.consumePrefix("?") {
			continue
		}
	}
}

func parseCOrCPlusPlus(c *cursor) ([]byte, string) {
	if c.consumePrefix("#") {
		if c.consumeWord("define") {
			return c.readWord(), "macro"
		}
		return nil, ""
	}
	if !isWordByte(c.rest[0]) && c.rest[0] != '~' {
		return nil, ""
	}
	if c.consumeWord("template") {
		c.skipBrackets('<', '>')
	}
	alias := c.consumeWord("typedef")
	if name, kind := parseCType(*c); len(name) > 0 {
		return name, kind
	}
	if alias {
		return parseTypedefName(c.rest), "type"
	}
	for words := 0; ; words++ {
		for c.consumePrefix("*") || c.consumePrefix("&") {
			continue
		}
		word := c.readQualifiedName("::")
		if len(word) == 0 && c.hasPrefix("~") {
			destructor := c.rest
			c.rest, words = c.rest[1:], words+1
			word = destructor[:1+len(c.readWord())]
		}
		switch {
		case len(word) == 0 || isStatementKeyword(word):
			return nil, ""
		case !c.hasPrefix("("):
			continue
		case c.hasPrefix("(*"): // a pointer to a function
			return nil, ""
		case words == 0 && (c.indent > 0 || c.hasSuffix(";") || bytes.Equal(word, bytes.ToUpper(word))): // a call or a macro
			return nil, ""
		case c.indent > 0 && c.hasSuffix(";"): // ambiguous with a variable that has constructor arguments
			return nil, ""
		}
		return word, "function"
	}
}

// parseCType parses a type definition. It returns no name for a use of a type or a forward
// declaration.
func parseCType(c cursor) ([]byte, string) {
	switch keyword := c.readWord(); string(keyword) {
	case "struct", "class", "union", "enum", "namespace":
		_ = c.consumeWord("class") || c.consumeWord("struct")
		name := c.readQualifiedName("::")
		if c.consumeWord("final"); len(c.rest) == 0 || c.hasPrefix("{") || c.hasPrefix(":") {
			return name, string(keyword)
		}
	}
	return nil, ""
}

// parseTypedefName returns the declared name in rest, the text after the keyword of a one-line
// typedef.
func parseTypedefName(rest []byte) []byte {
	if _, pointer, found := bytes.Cut(rest, []byte("(*")); found {
		return (&cursor{rest: pointer}).readWord()
	}
	end := bytes.IndexAny(rest, ";[(")
	start := end
	for start > 0 && isWordByte(rest[start-1]) {
		start--
	}
	return rest[max(start, 0):max(end, 0)]
}
