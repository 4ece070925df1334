// Package jsonerror rewrites encoding/json's type errors in terms of the JSON
// document, because its readers do not know the Go types that it is decoded into.
package jsonerror

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// A TypeError is a JSON value of the wrong type. It wraps the
// [json.UnmarshalTypeError], which has the value's offset.
type TypeError struct {
	// Path locates the value, such as calls[0].id. It is empty for the top-level value.
	Path string
	// Expected and Actual are noun phrases, such as "a string" and "an array".
	Expected, Actual string
	cause            error
}

func (e *TypeError) Error() string {
	return fmt.Sprintf("%s must be %s, not %s", cmp.Or(e.Path, "the top-level value"), e.Expected, e.Actual)
}

func (e *TypeError) Unwrap() error { return e.cause }

// Explain returns a [*TypeError] if err is a [json.UnmarshalTypeError], and otherwise err.
// rootPath is the path of the value that was decoded, or empty for a whole document.
func Explain(err error, rootPath string) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	return &TypeError{appendPath(rootPath, mismatch.Field), describeType(mismatch.Type), describeValue(mismatch.Value), err}
}

// appendPath appends field, a JSON Pointer with dots for slashes, to path in JavaScript's notation.
func appendPath(path, field string) string {
	const maxPathLength = 200
	if field == "" {
		return path
	}
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for token := range strings.SplitSeq(field, ".") {
		if len(path) > maxPathLength {
			return path + "…"
		}
		token = unescape.Replace(token)
		if _, err := strconv.ParseUint(token, 10, 64); err == nil {
			path += "[" + token + "]"
		} else if quoted := fmt.Sprintf("%.80q", token); token == "" || quoted != `"`+token+`"` {
			path += "[" + quoted + "]"
		} else if path == "" {
			path = token
		} else {
			path += "." + token
		}
	}
	return path
}

func describeType(t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return "a string"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "an integer"
	case reflect.Int8, reflect.Int16, reflect.Int32:
		return fmt.Sprintf("an integer from %d to %d", -1<<(t.Bits()-1), 1<<(t.Bits()-1)-1)
	case reflect.Uint, reflect.Uint64:
		return "a non-negative integer"
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return fmt.Sprintf("an integer from 0 to %d", uint64(math.MaxUint64)>>(64-t.Bits()))
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 {
			return "base64 text"
		}
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a representable value"
}

// describeValue translates [json.UnmarshalTypeError.Value], such as "bool" or "number 1.5".
func describeValue(value string) string {
	switch kind, literal, _ := strings.Cut(value, " "); {
	case literal != "":
		return fmt.Sprintf("%.40s", literal)
	case kind == "array" || kind == "object":
		return "an " + kind
	case kind == "bool":
		return "a boolean"
	default:
		return "a " + kind
	}
}
