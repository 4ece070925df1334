// Package tomltable reads a TOML document key by key, and collects errors that name the line of the key.
package tomltable

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/org/fathom-bench/internal/textfile"
)

// A Table is a TOML table. Its methods record an error in the document if a value has the wrong type.
type Table struct {
	*document
	// path locates the table in the document, as in ".suite.0".
	path   string
	values map[string]any
}

// A document collects the errors of one file, so that they are all reported at once.
type document struct {
	name  string
	lines map[string]int // by path
	errs  []error
	// explainKey is the default for the parameter of the same name of [Table.ReadKeys].
	explainKey func(name string) string
}

// Parse returns the top-level table of content. name is the file name for messages.
// explainKey, which may be nil, is the default for [Table.ReadKeys].
func Parse(content []byte, name string, explainKey func(name string) string) (Table, error) {
	top := Table{document: &document{name: name, explainKey: explainKey}}
	if err := textfile.CheckTOML(content); err != nil {
		return top, fmt.Errorf("%s: %w", name, err)
	}
	if err := toml.Unmarshal(content, &top.values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			name = fmt.Sprintf("%s:%d", name, line)
			if lines := strings.Split(string(content), "\n"); line <= len(lines) && strings.Contains(lines[line-1], "\u00a0") {
				err = fmt.Errorf("%w; the line has a no-break space, as text copied from a page may", err)
			}
		}
		return top, fmt.Errorf("%s: not valid TOML: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	top.lines = indexKeyLines(content)
	return top, nil
}

// indexKeyLines maps the path of every key and array element of content, which is valid TOML, to its line.
func indexKeyLines(content []byte) map[string]int {
	var newlines []int
	for i, b := range content {
		if b == '\n' {
			newlines = append(newlines, i)
		}
	}
	lines, elements := map[string]int{}, map[string]int{}
	recordLine := func(path string, n *unstable.Node) {
		before, _ := slices.BinarySearch(newlines, int(n.Raw.Offset))
		if lines[path] == 0 && n.Raw.Length > 0 {
			lines[path] = before + 1
		}
	}
	appendKey := func(path string, n *unstable.Node) string {
		for key := n.Key(); key.Next(); {
			path += "." + string(key.Node().Data)
			recordLine(path, key.Node())
			if key.IsLast() && n.Kind == unstable.ArrayTable {
				elements[path]++
			}
			if elements[path] > 0 {
				path += fmt.Sprint(".", elements[path]-1)
				recordLine(path, key.Node())
			}
		}
		return path
	}
	var walk func(path string, n *unstable.Node)
	walk = func(path string, n *unstable.Node) {
		const maxDepth = 8 // deeper values are never reported by line
		if n.Kind == unstable.KeyValue {
			walk(appendKey(path, n), n.Value())
			return
		}
		recordLine(path, n)
		for i, child := 0, n.Children(); strings.Count(path, ".") < maxDepth && child.Next(); i++ {
			if n.Kind == unstable.Array {
				walk(fmt.Sprint(path, ".", i), child.Node())
			} else {
				walk(path, child.Node())
			}
		}
	}
	var parser unstable.Parser
	parser.Reset(content)
	for current := ""; parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			walk(current, n)
		} else {
			current = appendKey("", n)
		}
	}
	return lines
}

// GetPosition returns "FILE:LINE" for key, in its original letter case, or for the table if key is empty.
func (t Table) GetPosition(key string) string {
	for _, path := range []string{t.path + "." + key, t.path} {
		if line := t.lines[path]; line > 0 {
			return fmt.Sprintf("%s:%d", t.name, line)
		}
	}
	return t.name
}

// Err returns the errors recorded so far in the whole document, or nil.
func (t Table) Err() error { return errors.Join(t.errs...) }

// Values returns the table's decoded values.
func (t Table) Values() map[string]any { return t.values }

// Errorf records an error at the position of key.
func (t Table) Errorf(key, format string, args ...any) {
	const maxErrors = 20
	if len(t.errs) < maxErrors {
		t.errs = append(t.errs, fmt.Errorf("%s: %s", t.GetPosition(key), fmt.Sprintf(format, args...)))
	}
}

// ListKeys returns the table's keys in the order of their lines.
func (t Table) ListKeys() []string {
	return slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(t.values))), func(a, b string) int {
		return t.lines[t.path+"."+a] - t.lines[t.path+"."+b]
	})
}

// ReadKeys passes each key to the reader of its lower-case name. For a key without a reader it records
// an error. explainKey returns the rest of that message, or "" for a spelling suggestion.
// If explainKey is nil, the document's default is used.
func (t Table) ReadKeys(readers map[string]func(key string), explainKey func(name string) string) {
	if explainKey == nil {
		explainKey = t.explainKey
	}
	seen := map[string]bool{}
	for _, key := range t.ListKeys() {
		name := strings.ToLower(key)
		switch {
		case seen[name]:
			t.Errorf(key, "%s is set twice", name)
		case readers[name] != nil:
			readers[name](key)
		case explainKey != nil && explainKey(name) != "":
			t.Errorf(key, "%s %s", name, explainKey(name))
		default:
			t.Errorf(key, "unknown key %.80q; did you mean %q?", key, findClosestWord(name, slices.Sorted(maps.Keys(readers))))
		}
		seen[name] = true
	}
}

func findClosestWord(word string, known []string) string {
	word = fmt.Sprintf("%.80s", word)
	return slices.MinFunc(known, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

// ReportWrongType records that the value of key is not of the type that expected describes.
func (t Table) ReportWrongType(key, expected string) {
	actual := "a date"
	switch t.values[key].(type) {
	case string:
		actual = "text"
	case int64, float64:
		actual = "a number"
	case bool:
		actual = "true or false"
	case []any:
		actual = "a list"
	case map[string]any:
		actual = "a table"
	}
	t.Errorf(key, "%s is %s; write %s", key, actual, expected)
}

// ReadString returns the value of key, which must be a non-blank string, without surrounding space.
func (t Table) ReadString(key string) string {
	text, ok := t.values[key].(string)
	if !ok {
		t.ReportWrongType(key, "text in quotes")
	} else if strings.TrimSpace(text) == "" {
		t.Errorf(key, "%s is empty", key)
	}
	return strings.TrimSpace(text)
}

// ReadStrings returns the value of key, which must be a string or a non-empty array of strings.
func (t Table) ReadStrings(key string) (texts []string) {
	list, ok := t.values[key].([]any)
	if !ok {
		return []string{t.ReadString(key)}
	}
	for _, value := range list {
		text, ok := value.(string)
		if !ok {
			t.Errorf(key, "%s holds %v; write a list of texts in quotes", key, value)
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		t.Errorf(key, "%s is empty", key)
	}
	return texts
}

// ReadNumber returns the value of key, which must be a number or a string, as text for the caller to parse.
func (t Table) ReadNumber(key string) (text string, ok bool) {
	switch value := t.values[key].(type) {
	case int64, float64, string:
		return fmt.Sprint(value), true
	}
	t.ReportWrongType(key, "a number")
	return "", false
}

// ReadBool returns the value of key, which must be a boolean.
func (t Table) ReadBool(key string) bool {
	value, ok := t.values[key].(bool)
	if !ok {
		t.ReportWrongType(key, "true or false, without quotes")
	}
	return value
}

// ReadTable returns the value of key, which must be a table.
func (t Table) ReadTable(key string) Table {
	values, ok := t.values[key].(map[string]any)
	if !ok {
		t.ReportWrongType(key, `a table such as { name = "value" }`)
	}
	return Table{t.document, t.path + "." + key, values}
}

// ReadTables returns the value of key, which must be an array of tables. header shows in an error how an element starts.
func (t Table) ReadTables(key, header string) (tables []Table) {
	list, ok := t.values[key].([]any)
	for i, element := range list {
		values, isTable := element.(map[string]any)
		ok = ok && isTable
		tables = append(tables, Table{t.document, fmt.Sprint(t.path, ".", key, ".", i), values})
	}
	if !ok {
		t.ReportWrongType(key, "each one under its own "+header)
		return nil
	}
	return tables
}
