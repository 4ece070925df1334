// Package textfield splits and parses the whitespace-separated fields of a harness's text output.
package textfield

import (
	"strconv"
	"strings"
)

// IsCount reports whether text consists of one or more decimal digits.
func IsCount(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// Cut splits text at its first space or tab, and trims rest.
func Cut(text string) (first, rest string) {
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '\t' {
			return text[:i], strings.TrimSpace(text[i:])
		}
	}
	return text, ""
}

// ParseNumber parses text as a number with optional commas as thousands separators.
func ParseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil && strings.Contains(text, ",") {
		integer, fraction, _ := strings.Cut(text, ".")
		for i, group := range strings.Split(integer, ",") {
			if (i > 0 && len(group) != 3) || (i == 0 && strings.Trim(group, "0") == "") {
				return 0, false // a decimal comma
			}
		}
		value, err = strconv.ParseFloat(strings.ReplaceAll(integer, ",", "")+"."+fraction, 64)
	}
	return value, err == nil
}
