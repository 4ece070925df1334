package symbols

import "bytes"

// In these languages a keyword starts every declaration.

func parseRust(c *cursor) ([]byte, string) {
	for {
		switch string(c.readWord()) {
		case "pub":
			c.skipBrackets('(', ')')
		case "async", "unsafe", "default":
		case "extern":
			if c.consumePrefix(`"`) {
				_, c.rest, _ = bytes.Cut(c.rest, []byte(`" `))
			}
		case "const":
			if ahead := *c; len(ahead.readWord()) > 0 && ahead.hasPrefix(":") {
				return c.readWord(), "constant"
			}
		case "static":
			c.consumeWord("mut")
			c.consumeWord("ref")
			return c.readWord(), "variable"
		case "fn":
			c.consumePrefix("r#")
			return c.readWord(), "function"
		case "struct":
			return c.readWord(), "struct"
		case "enum":
			return c.readWord(), "enum"
		case "union":
			return c.readWord(), "union"
		case "trait":
			return c.readWord(), "trait"
		case "type":
			return c.readWord(), "type"
		case "mod":
			return c.readWord(), "module"
		case "macro_rules":
			c.consumePrefix("!")
			return c.readWord(), "macro"
		case "impl":
			c.skipBrackets('<', '>')
			name := readRustType(c)
			if c.skipBrackets('(', ')'); c.consumeWord("for") {
				if targetType := readRustType(c); len(targetType) > 0 {
					name = targetType
				}
			}
			return name, "impl"
		default:
			return nil, ""
		}
	}
}

func readRustType(c *cursor) []byte {
	for c.consumePrefix("&") || c.consumePrefix("!") || c.consumePrefix("::") || c.consumeWord("mut") || c.consumeWord("dyn") || c.consumePrefix("'") && len(c.readWord()) > 0 {
		continue
	}
	return c.readQualifiedName("::")
}

// parseGo parses top-level declarations in gofmt layout.
func parseGo(c *cursor) ([]byte, string) {
	if c.indent > 0 {
		if c.group == "" || c.indent > 1 {
			return nil, ""
		}
		return parseGoSpec(c, c.group)
	}
	c.group = ""
	var kind string
	switch string(c.readWord()) {
	case "func":
		if kind = "function"; c.skipBrackets('(', ')') {
			kind = "method"
		}
		return c.readWord(), kind
	case "type":
		kind = "type"
	case "const":
		kind = "constant"
	case "var":
		kind = "variable"
	default:
		return nil, ""
	}
	if c.consumePrefix("(") {
		c.group = kind
	}
	return parseGoSpec(c, kind)
}

func parseGoSpec(c *cursor, kind string) ([]byte, string) {
	name := c.readWord()
	c.skipBrackets('[', ']')
	switch {
	case string(name) == "_":
		return nil, ""
	case kind == "type" && c.consumeWord("struct"):
		kind = "struct"
	case kind == "type" && c.consumeWord("interface"):
		kind = "interface"
	}
	return name, kind
}

func parsePython(c *cursor) ([]byte, string) {
	c.consumeWord("async")
	switch string(c.readWord()) {
	case "def":
		return c.readWord(), "function"
	case "class":
		return c.readWord(), "class"
	}
	return nil, ""
}

func parseRuby(c *cursor) ([]byte, string) {
	for {
		switch string(c.readWord()) {
		case "private", "protected", "public":
		case "class":
			return readRubyName(c), "class"
		case "module":
			return readRubyName(c), "module"
		case "def":
			return readRubyName(c), "method"
		default:
			return nil, ""
		}
	}
}

// readRubyName returns the last component of a name such as A::B or self.name?, which may be an
// operator.
func readRubyName(c *cursor) []byte {
	name := c.rest
	if end := bytes.IndexAny(name, " (;\r"); end >= 0 {
		name = name[:end]
	}
	if string(name) == "<<" && bytes.Contains(c.rest, []byte("self")) {
		return nil
	}
	return name[bytes.LastIndexAny(name, ".:")+1:]
}

func parseKotlin(c *cursor) ([]byte, string) {
	c.skipAnnotations()
	for {
		switch string(c.readWord()) {
		case "public", "private", "protected", "internal", "open", "abstract", "final", "sealed", "data", "inner",
			"value", "annotation", "override", "suspend", "inline", "operator", "infix", "tailrec", "external",
			"expect", "actual", "companion":
		case "fun":
			if c.consumeWord("interface") {
				return c.readWord(), "interface"
			}
			c.skipBrackets('<', '>')
			if c.consumePrefix("`") {
				name, _, _ := bytes.Cut(c.rest, []byte("`"))
				return name, "function"
			}
			name := c.readQualifiedName(".")
			if c.consumePrefix("?.") {
				name = c.readWord()
			}
			return name, "function"
		case "enum":
			c.consumeWord("class")
			return c.readWord(), "enum"
		case "class":
			return c.readWord(), "class"
		case "interface":
			return c.readWord(), "interface"
		case "object":
			return c.readWord(), "object"
		case "typealias":
			return c.readWord(), "type"
		default:
			return nil, ""
		}
	}
}

func parsePHP(c *cursor) ([]byte, string) {
	for {
		switch word := c.readWord(); string(word) {
		case "public", "private", "protected", "static", "abstract", "final", "readonly":
		case "function":
			c.consumePrefix("&")
			return c.readWord(), "function"
		case "class", "interface", "trait", "enum":
			return c.readWord(), string(word)
		default:
			return nil, ""
		}
	}
}
