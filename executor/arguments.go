package executor

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/internal/jsonerror"
)

// maxFields is the width of the bit set that records which fields a call has set.
const maxFields = 64

// A decoder validates a call's JSON arguments against the schema of A and decodes them. Unlike
// encoding/json, it enforces required fields, and its errors name the argument.
type decoder[A any] struct {
	defaults   A
	jsonSchema *jsonschema.Schema
	fields     []field
	set        setter
}

// A setter decodes the JSON value from into the Go value into. Each setter handles one Go type.
type setter func(from gjson.Result, into reflect.Value) *argumentError

type field struct {
	name     string
	index    []int
	required bool
	set      setter
}

type argumentError struct{ path, message string }

func (e *argumentError) prependPath(step string) *argumentError {
	e.path = step + e.path
	return e
}

func newDecoder[A any](defaults A) (*decoder[A], error) {
	t := reflect.TypeFor[A]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its arguments must be a struct, not %s", t)
	}
	// jsonschema.For also rejects recursive types, on which newSetter would not terminate.
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		return nil, fmt.Errorf("its arguments have no JSON schema: %w", err)
	}
	fields, err := listFields(t)
	if err != nil {
		return nil, err
	}
	return &decoder[A]{defaults, schema, fields, newObjectSetter(fields)}, nil
}

func (d *decoder[A]) marshalSchema() (json.RawMessage, error) {
	for _, f := range d.fields {
		value, property := reflect.ValueOf(d.defaults).FieldByIndex(f.index), d.jsonSchema.Properties[f.name]
		if f.required || value.IsZero() || property == nil {
			continue
		}
		var err error
		if property.Default, err = json.Marshal(value.Interface()); err != nil {
			return nil, err
		}
	}
	return json.Marshal(d.jsonSchema)
}

func (d *decoder[A]) decodeArguments(arguments string, into *A) error {
	if decodeFlatObject(d.fields, arguments, reflect.ValueOf(into).Elem()) {
		return nil
	}
	*into = d.defaults
	return d.decodeGeneral(arguments, into)
}

func (d *decoder[A]) decodeGeneral(arguments string, into *A) error {
	if strings.TrimSpace(arguments) == "" {
		arguments = "{}"
	}
	// gjson.Valid is faster than json.Valid, but has no nesting limit and returns no error
	// message.
	const maxFastValidationBytes = 10_000
	if len(arguments) > maxFastValidationBytes || !gjson.Valid(arguments) {
		if text := []byte(arguments); !json.Valid(text) {
			return Errorf(InvalidArguments, "the arguments are not valid JSON: %w", json.Unmarshal(text, new(any)))
		}
	}
	switch err := d.set(gjson.Parse(arguments), reflect.ValueOf(into).Elem()); {
	case err == nil:
		return nil
	case err.path == "":
		return Errorf(InvalidArguments, "the arguments %s", err.message)
	default:
		return Errorf(InvalidArguments, "argument %.80q %s", err.path[1:], err.message)
	}
}

func listFields(t reflect.Type) ([]field, error) {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		tag := f.Tag.Get("json")
		if f.Anonymous && (f.Type.Kind() != reflect.Struct || tag != "") {
			return nil, fmt.Errorf("%s embeds %s; only an untagged struct may be embedded in arguments", t, f.Type)
		}
		if f.Anonymous || !f.IsExported() || tag == "-" {
			continue
		}
		options := strings.Split(tag, ",")
		name := options[0]
		if name == "" {
			name = f.Name
		}
		set, err := newSetter(f.Type)
		if err != nil {
			return nil, err
		}
		optional := slices.Contains(options[1:], "omitempty") || slices.Contains(options[1:], "omitzero")
		fields = append(fields, field{name, f.Index, !optional, set})
	}
	if len(fields) > maxFields {
		return nil, fmt.Errorf("%s has %d fields; the limit is %d", t, len(fields), maxFields)
	}
	return fields, nil
}

func newSetter(t reflect.Type) (setter, error) {
	if pointer := reflect.PointerTo(t); pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return setAny, nil
	}
	switch t.Kind() {
	case reflect.String:
		return setString, nil
	case reflect.Bool:
		return setBool, nil
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return setInt, nil
	case reflect.Struct:
		fields, err := listFields(t)
		return newObjectSetter(fields), err
	case reflect.Slice:
		element, err := newSetter(t.Elem())
		return newArraySetter(element), err
	case reflect.Pointer:
		element, err := newSetter(t.Elem())
		return func(from gjson.Result, into reflect.Value) *argumentError {
			into.Set(reflect.New(t.Elem()))
			return element(from, into.Elem())
		}, err
	}
	return setAny, nil
}

func newObjectSetter(fields []field) setter {
	return func(from gjson.Result, into reflect.Value) (err *argumentError) {
		if !from.IsObject() {
			return newTypeMismatchError("a JSON object", from)
		}
		var seenFields uint64
		from.ForEach(func(key, value gjson.Result) bool {
			switch i := findField(fields, key.Str); {
			case i < 0:
				err = newUnknownFieldError(fields)
			case seenFields&(1<<i) != 0:
				err = &argumentError{message: "is given twice"}
			case value.Type != gjson.Null:
				seenFields |= 1 << i
				err = fields[i].set(value, into.FieldByIndex(fields[i].index))
			}
			if err != nil {
				err = err.prependPath("." + key.Str)
			}
			return err == nil
		})
		if err != nil {
			return err
		}
		return checkRequiredFields(fields, seenFields)
	}
}

func findField(fields []field, name string) int {
	for i := range fields {
		if fields[i].name == name {
			return i
		}
	}
	return -1
}

func checkRequiredFields(fields []field, seenFields uint64) *argumentError {
	for i := range fields {
		if fields[i].required && seenFields&(1<<i) == 0 {
			return &argumentError{"." + fields[i].name, "is required"}
		}
	}
	return nil
}

func newArraySetter(element setter) setter {
	return func(from gjson.Result, into reflect.Value) (err *argumentError) {
		if !from.IsArray() {
			return newTypeMismatchError("an array", from)
		}
		into.Set(reflect.MakeSlice(into.Type(), 0, 0))
		from.ForEach(func(_, value gjson.Result) bool {
			i := into.Len()
			into.Grow(1)
			into.SetLen(i + 1)
			if err = element(value, into.Index(i)); err != nil {
				err = err.prependPath("[" + strconv.Itoa(i) + "]")
			}
			return err == nil
		})
		return err
	}
}

func setString(from gjson.Result, into reflect.Value) *argumentError {
	if from.Type != gjson.String {
		return newTypeMismatchError("a string", from)
	}
	into.SetString(from.Str)
	return nil
}

func setBool(from gjson.Result, into reflect.Value) *argumentError {
	if !from.IsBool() {
		return newTypeMismatchError("true or false", from)
	}
	into.SetBool(from.Type == gjson.True)
	return nil
}

// setInt accepts 5.0 and 1e3, as JSON Schema does.
func setInt(from gjson.Result, into reflect.Value) *argumentError {
	if from.Type != gjson.Number || from.Num != math.Trunc(from.Num) {
		return newTypeMismatchError("an integer", from)
	}
	const maxExactInteger = 1 << 53
	n, err := int64(from.Num), error(nil)
	if math.Abs(from.Num) >= maxExactInteger {
		n, err = strconv.ParseInt(from.Raw, 10, 64)
	}
	if err != nil || into.OverflowInt(n) {
		return &argumentError{message: "is out of range"}
	}
	into.SetInt(n)
	return nil
}

func setAny(from gjson.Result, into reflect.Value) *argumentError {
	into.SetZero() // a map in the defaults is shared between calls
	err := json.Unmarshal([]byte(from.Raw), into.Addr().Interface())
	// The root path is a placeholder for the argument's name, which the callers prepend.
	if typeError, ok := errors.AsType[*jsonerror.TypeError](jsonerror.Explain(err, "$")); ok {
		return &argumentError{typeError.Path[1:], "must be " + typeError.Expected + ", not " + typeError.Actual}
	}
	if err != nil {
		return &argumentError{message: "is invalid: " + err.Error()}
	}
	return nil
}

func newTypeMismatchError(expected string, actual gjson.Result) *argumentError {
	return &argumentError{message: fmt.Sprintf("must be %s, not %.40s", expected, strings.TrimSpace(actual.Raw))}
}

func newUnknownFieldError(fields []field) *argumentError {
	if len(fields) == 0 {
		return &argumentError{message: "is unknown; there are none"}
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return &argumentError{message: "is unknown; the known ones are " + strings.Join(names, ", ")}
}
