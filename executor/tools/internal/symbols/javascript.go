package symbols

import "bytes"

// parseJavaScript parses a JavaScript or TypeScript declaration.
func parseJavaScript(c *cursor) ([]byte, string) {
	c.skipAnnotations()
	for {
		c.consumePrefix("*")
		c.consumePrefix("#")
		word := c.readWord()
		if string(word) != "function" && (c.hasPrefix("(") || c.hasPrefix("<")) {
			return parseJavaScriptMethod(c, word)
		}
		switch string(word) {
		case "export", "default", "declare", "abstract", "async", "static", "public", "private", "protected", "override", "get", "set":
		case "function":
			c.consumePrefix("*")
			return c.readWord(), "function"
		case "class":
			if c.consumeWord("extends") {
				return nil, ""
			}
			return c.readWord(), "class"
		case "interface", "enum", "namespace":
			return c.readWord(), string(word)
		case "type":
			if name := c.readWord(); c.hasPrefix("=") || c.hasPrefix("<") {
				return name, "type"
			}
			return nil, ""
		case "const", "let", "var":
			if c.consumeWord("enum") {
				return c.readWord(), "enum"
			}
			return parseJavaScriptVariable(c, string(word) == "const")
		default:
			return nil, ""
		}
	}
}

// parseJavaScriptMethod returns name if the cursor is at the parameters of a method definition,
// not of a call.
func parseJavaScriptMethod(c *cursor, name []byte) ([]byte, string) {
	c.skipBrackets('<', '>')
	if c.indent == 0 || isStatementKeyword(name) || !c.skipBrackets('(', ')') || !c.hasPrefix("{") && !c.hasPrefix(":") {
		return nil, ""
	}
	return name, "method"
}

// parseJavaScriptVariable returns a variable that is initialized with a function, or a top-level
// variable that is not an import.
func parseJavaScriptVariable(c *cursor, constant bool) ([]byte, string) {
	name := c.readWord()
	_, c.rest, _ = bytes.Cut(c.rest, []byte("= "))
	c.consumeWord("async")
	c.skipBrackets('<', '>')
	parenthesised := c.skipBrackets('(', ')')
	first := c.readWord()
	switch {
	case string(first) == "function" || c.hasPrefix("=>") || parenthesised && c.hasPrefix(":"):
		return name, "function"
	case c.indent > 0 || string(first) == "require":
		return nil, ""
	case constant:
		return name, "constant"
	}
	return name, "variable"
}
