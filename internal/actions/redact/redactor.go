// Package redact removes secrets from results before they are published. GitHub masks
// secrets in the job log, but not in comments, checks or artifacts.
package redact

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// fragmentLength is the shortest part of a secret that is redacted wherever it appears.
	fragmentLength = 12
	// A secret shorter than minSubstringLength is redacted only as a whole word.
	minSubstringLength = 8
	// Messages truncate a quoted value at minTruncatedLength bytes or more. A
	// secret's prefix of minPrefixLength is redacted wherever a truncation is possible.
	minTruncatedLength = 40
	minPrefixLength    = 4
)

// A Redactor replaces secrets, and parts of them, with the names of their variables.
// It compares normalized text, because benchmark and file names replace spaces and punctuation.
type Redactor struct {
	// publicText is normalized. Nothing in it is redacted.
	publicText string
	// fragments maps each part of fragmentLength bytes, and prefixes each shorter prefix, to its variable.
	fragments, prefixes map[string]string
	shortSecrets        []secret
}

type secret struct{ variable, value string }

func newRedactor(publicText string) *Redactor {
	return &Redactor{publicText: "_" + normalizeText(publicText) + "_", fragments: map[string]string{}, prefixes: map[string]string{}}
}

// normalizeText lowercases ASCII letters and replaces non-alphanumeric ASCII bytes with _. It preserves byte offsets.
func normalizeText(text string) string {
	normalized := []byte(text)
	for i, b := range normalized {
		switch {
		case b >= 'A' && b <= 'Z':
			normalized[i] += 'a' - 'A'
		case b < utf8.RuneSelf && (b < 'a' || b > 'z') && (b < '0' || b > '9'):
			normalized[i] = '_'
		}
	}
	return string(normalized)
}

// addSecret registers value and its common encodings, unless value is in the public text.
func (r *Redactor) addSecret(variable, value string) {
	if normalized := normalizeText(value); strings.Trim(normalized, "_") == "" || strings.Contains(r.publicText, "_"+strings.Trim(normalized, "_")+"_") {
		return
	}
	quoted := strconv.Quote(value)
	forms := []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)), hex.EncodeToString([]byte(value))}
	for _, form := range slices.Compact(forms) {
		form = normalizeText(form)
		if len(form) < fragmentLength {
			r.shortSecrets = append(r.shortSecrets, secret{variable, form})
		}
		for i := 0; i+fragmentLength <= len(form); i++ {
			if fragment := form[i : i+fragmentLength]; r.fragments[fragment] == "" && strings.Trim(fragment, "_") != "" {
				r.fragments[fragment] = variable
			}
		}
	}
	for n := minPrefixLength; n < min(len(value), fragmentLength); n++ {
		r.prefixes[normalizeText(value[:n])] = variable
	}
}

// RedactText replaces each run of secret bytes in text with ***VARIABLE***.
func (r *Redactor) RedactText(text string) string {
	variables := r.findSecrets(text)
	if variables == nil {
		return text
	}
	var redacted strings.Builder
	for i, variable := range variables {
		if variable == "" {
			redacted.WriteByte(text[i])
		} else if i == 0 || variables[i-1] == "" {
			redacted.WriteString("***" + variable + "***")
		}
	}
	return strings.ToValidUTF8(redacted.String(), "")
}

// findSecrets returns, for each byte of text, the variable whose secret it is part of. It is nil if there is none.
func (r *Redactor) findSecrets(text string) (variables []string) {
	normalized := normalizeText(text)
	markRange := func(start, end int, variable string) {
		if variables == nil {
			variables = make([]string, len(text))
		}
		for i := start; i < end; i++ {
			variables[i] = variable
		}
	}
	// A URL or a JSON credential shares parts with public text, such as the repository's name.
	markUnlessPublic := func(start, end int, variable string) {
		if variable != "" && !strings.Contains(r.publicText, normalized[start:end]) {
			markRange(start, end, variable)
		}
	}
	isBoundary := func(i int) bool { return i < 0 || i >= len(text) || normalized[i] == '_' }
	for i := range len(text) {
		if end := i + fragmentLength; end <= len(text) {
			markUnlessPublic(i, end, r.fragments[normalized[i:end]])
		}
		for _, s := range r.shortSecrets {
			if end := i + len(s.value); strings.HasPrefix(normalized[i:], s.value) && (len(s.value) >= minSubstringLength || isBoundary(i-1) && isBoundary(end)) {
				markRange(i, end, s.variable)
			}
		}
		if end := i + 1; end >= minTruncatedLength && isTruncationPoint(text[end:]) {
			for n := minPrefixLength; n < fragmentLength; n++ {
				markUnlessPublic(end-n, end, r.prefixes[normalized[end-n:end]])
			}
		}
	}
	return variables
}

// isTruncationPoint reports whether rest may follow a truncated value in a message.
func isTruncationPoint(rest string) bool {
	return rest == "" || rest == "." || rest[0] == '"' || rest[0] == '\n' || strings.HasPrefix(rest, "…")
}

// redactFields redacts every field of type string that target points to, except commit hashes. Enumerations have types of their own.
func (r *Redactor) redactFields(target any) { r.redactValue(reflect.ValueOf(target)) }

func (r *Redactor) redactValue(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if value.Type() == reflect.TypeFor[string]() && value.CanSet() {
			value.SetString(r.RedactText(value.String()))
		}
	case reflect.Pointer:
		r.redactValue(value.Elem())
	case reflect.Struct:
		for field, fieldValue := range value.Fields() {
			if fieldValue.Kind() != reflect.String || !slices.Contains([]string{"Base", "Head", "Commit"}, field.Name) {
				r.redactValue(fieldValue)
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			r.redactValue(value.Index(i))
		}
	default:
	}
}
