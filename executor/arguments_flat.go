package executor

import (
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

// decodeFlatObject is the single-pass fast path for a valid object of unescaped strings,
// non-negative integers and booleans. For any other text it returns false, possibly after setting
// some fields of into, and the caller must use the general decoder.
//
// It is hand-written because encoding/json/v2 takes almost three times as long on
// BenchmarkArguments, and decoding is a large part of the executor's per-call overhead.
func decodeFlatObject(fields []field, text string, into reflect.Value) bool {
	text, more := strings.CutPrefix(text, "{")
	if !more {
		return false
	}
	var seenFields uint64
	for more {
		key, rest, ok := cutPlainString(strings.TrimPrefix(text, " "))
		i := findField(fields, key)
		if !ok || i < 0 || seenFields&(1<<i) != 0 || !strings.HasPrefix(rest, ":") {
			return false
		}
		var value gjson.Result
		if rest, ok = cutScalar(strings.TrimPrefix(rest[1:], " "), &value); !ok {
			return false
		}
		if fields[i].set(value, into.FieldByIndex(fields[i].index)) != nil {
			return false
		}
		seenFields |= 1 << i
		text, more = strings.CutPrefix(rest, ",")
	}
	return text == "}" && checkRequiredFields(fields, seenFields) == nil
}

func cutPlainString(text string) (content, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	for i := 1; i < len(text) && text[i] >= ' ' && text[i] != '\\'; i++ {
		if text[i] == '"' {
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

func cutScalar(text string, value *gjson.Result) (rest string, ok bool) {
	const maxDigits = 9 // the most digits that fit in a 32-bit int
	digits, number := 0, 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		number = 10*number + int(text[digits]-'0')
	}
	if digits > 0 {
		value.Type, value.Num = gjson.Number, float64(number)
		rest, ok = text[digits:], digits == 1 || text[0] != '0' && digits <= maxDigits
	} else if value.Str, rest, ok = cutPlainString(text); ok {
		value.Type = gjson.String
	} else if rest, ok = strings.CutPrefix(text, "true"); ok {
		value.Type = gjson.True
	} else {
		rest, ok = strings.CutPrefix(text, "false")
		value.Type = gjson.False
	}
	value.Raw = text[:len(text)-len(rest)]
	return rest, ok
}
