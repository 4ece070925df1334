package formats

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// maxJSONDepth is the nesting limit of package jsontext.
const maxJSONDepth = 10_000

// parseJSONValues parses each JSON value of a known format in c.text, and skips
// the log lines around them. It returns the first syntax error in a value of no
// known format, which [Read] reports only if the file has no results.
func parseJSONValues(c *collector) (syntaxErr error) {
	parsers := listJSONParsers()
	var text string
	var decoder jsontext.Decoder
	for offset := findNextJSONValue(c.text, 0); offset < len(c.text) && c.err == nil; {
		if text == "" {
			text = quoteNonFiniteNumbers(c.text)
		}
		length, err := measureJSONValue(&decoder, text[offset:])
		value := gjson.Result{Type: gjson.JSON, Raw: text[offset : offset+length], Index: offset}
		i := slices.IndexFunc(parsers, func(p parser[gjson.Result]) bool { return p.detect(value) })
		offset += length
		switch {
		case err == nil && i >= 0:
			c.recordFormat(parsers[i].format)
			parsers[i].parse(c, value)
		case err == nil:
		case i >= 0 || (c.file.Format != "" && offset >= c.getEndOffset()):
			c.recordParseError(min(offset, c.getEndOffset()), "%v", err)
		case syntaxErr == nil:
			syntaxErr = c.formatError(min(offset, c.getEndOffset()), "%v", err)
		}
		if err != nil {
			offset = findNextLine(c.text, offset)
		}
		offset = findNextJSONValue(c.text, offset)
	}
	return syntaxErr
}

// quoteNonFiniteNumbers replaces each bare NaN and Infinity in text with a string of the same length, which
// preserves offsets. They are invalid JSON, but several harnesses write them in fields that no parser uses.
func quoteNonFiniteNumbers(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	out, isInString := []byte(text), false
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '\n':
			isInString = false
		case rest[0] == '"':
			isInString = !isInString
		case isInString:
			if strings.HasPrefix(rest, `\"`) || strings.HasPrefix(rest, `\\`) {
				i++
			}
		case strings.HasPrefix(rest, "NaN"):
			copy(out[i:], `"?"`)
		case strings.HasPrefix(rest, "-Infinity"):
			out[i] = ' '
		case strings.HasPrefix(rest, "Infinity"):
			copy(out[i:], `"??????"`)
		}
	}
	return string(out)
}

// getSourceText returns value as written in the file, before [quoteNonFiniteNumbers].
func (c *collector) getSourceText(value gjson.Result) string {
	return c.text[value.Index : value.Index+len(value.Raw)]
}

// findNextJSONValue returns the offset of the next object or array of objects that starts at from or on a later
// line, or len(text).
func findNextJSONValue(text string, from int) int {
	const space = " \t\n"
	for from < len(text) {
		rest := strings.TrimLeftFunc(text[from:], unicode.IsSpace)
		from = len(text) - len(rest)
		if !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "[") {
			from = findNextLine(text, from)
			continue
		}
		inner, isArray := strings.CutPrefix(rest, "[")
		inner, isObject := strings.CutPrefix(strings.TrimLeft(inner, space), "{")
		inner = strings.TrimLeft(inner, space)
		if (isObject && strings.HasPrefix(inner, `"`)) || ((isObject || isArray) && inner == "") || strings.HasPrefix(rest, "[[") {
			return from
		}
		from = findNextLine(text, from)
	}
	return len(text)
}

func findNextLine(text string, from int) int {
	if i := strings.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	return len(text)
}

// measureJSONValue returns the length of the JSON value at the start of text.
// With an error, length is the offset at which the value stops being valid.
func measureJSONValue(decoder *jsontext.Decoder, text string) (length int, err error) {
	decoder.Reset(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := decoder.ReadValue()
	syntaxErr, isSyntaxErr := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return len(value), nil
	case !isSyntaxErr || errors.Is(err, io.ErrUnexpectedEOF):
		return len(text), errors.New("the file is truncated: it ends in the middle of its JSON")
	case strings.Count(string(syntaxErr.JSONPointer), "/") >= maxJSONDepth:
		return int(syntaxErr.ByteOffset), errors.New("the JSON is nested deeper than the 10,000 levels that a result file may have")
	}
	return int(syntaxErr.ByteOffset), fmt.Errorf("the JSON is not valid: %w", syntaxErr.Err)
}

// hasPaths reports whether all the gjson paths exist in value.
func hasPaths(value gjson.Result, paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !value.Get(path).Exists() })
}

// iterateChildren yields the elements of an array or the members of an object. For a scalar it yields nothing.
func iterateChildren(value gjson.Result) func(func(key, element gjson.Result) bool) {
	if value.Type != gjson.JSON {
		return func(func(key, element gjson.Result) bool) {}
	}
	return value.ForEach
}

// addJSONSample records value as one sample of id in unit u. A value that is not a JSON number is a parse error.
func (c *collector) addJSONSample(id benchmarkID, value gjson.Result, u *unit) {
	if value.Type != gjson.Number {
		c.recordParseError(value.Index, "%.200q has %.40s where its value should be a number", id.name, cmp.Or(c.getSourceText(value), "nothing"))
	}
	c.appendSample(value.Index, c.getBenchmark(id), value.Num, u)
}

// addJSONSamples records the array samples. If that is empty, or count exists and differs from its length, it
// records summary as the only sample.
func (c *collector) addJSONSamples(id benchmarkID, samples, count, summary gjson.Result, u *unit) {
	if n := samples.Get("#").Int(); n == 0 || (count.Exists() && n != count.Int()) {
		c.addJSONSample(id, summary, u)
		return
	}
	// An invalid summary is a parse error even if the samples are valid.
	if summary.Exists() && !(summary.Type == gjson.Number && summary.Num >= 0) {
		c.addJSONSample(id, summary, u)
	}
	for _, sample := range iterateChildren(samples) {
		c.addJSONSample(id, sample, u)
	}
}

// getFirstPresent returns the value at the first of paths that exists, or a result that does not exist.
func getFirstPresent(value gjson.Result, paths ...string) (found gjson.Result) {
	for _, path := range paths {
		if found = value.Get(path); found.Exists() {
			break
		}
	}
	return found
}

// formatParameters returns "/key=value" for each member of object, sorted by key.
func formatParameters(object gjson.Result) string {
	var parts []string
	for key, value := range iterateChildren(object) {
		parts = append(parts, "/"+key.String()+"="+value.String())
	}
	slices.Sort(parts)
	return strings.Join(parts, "")
}
