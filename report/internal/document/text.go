package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text is one line of a report. Each Span records whether it is trusted, so that a renderer can
// escape the others.
type Text []Span

// Span is a run of characters with one kind and one tone.
type Span struct {
	Content string
	// SortKey is the unscaled number that Content represents, by which HTML sorts rows.
	SortKey float64
	Kind    SpanKind
	Tone    Tone
}

// SpanKind determines how a Span is escaped.
type SpanKind uint8

// The span kinds: trusted text, an untrusted identifier and an untrusted phrase.
const (
	LiteralSpan SpanKind = iota
	CodeSpan
	ProseSpan
)

// Tone is the emphasis of a Span: a colour in a terminal and in HTML, bold type or an icon in
// Markdown.
type Tone uint8

// The tones.
const (
	Normal Tone = iota
	Success
	Failure
	Warning
	Muted
	Strong
)

// Untrusted text is truncated to these character counts, so that a single value cannot fill a
// report.
const (
	MaxNameLength  = 240
	maxProseLength = 1000
)

// NewLiteral returns s as trusted Text. Markdown and CSV do not escape it, so s must contain no
// user input.
func NewLiteral(s string) Text {
	if s == "" {
		return nil
	}
	return Text{{Content: s}}
}

// NewLiteralf is [NewLiteral] with the formatting of [fmt.Sprintf].
func NewLiteralf(format string, args ...any) Text {
	return NewLiteral(fmt.Sprintf(format, args...))
}

// NewCode returns the untrusted identifier s as Text, truncated to MaxNameLength characters.
func NewCode(s string) Text {
	if s == "" {
		return nil
	}
	return Text{{Content: TruncateMiddle(EscapeControls(s), MaxNameLength), Kind: CodeSpan}}
}

// NewProse returns the untrusted phrase s as Text, with white space collapsed and its length
// limited.
func NewProse(s string) Text {
	if s = strings.Join(strings.Fields(s), " "); s == "" {
		return nil
	}
	return Text{{Content: TruncateMiddle(EscapeControls(s), maxProseLength), Kind: ProseSpan}}
}

// Join concatenates the non-empty parts, with the trusted separator between them.
func Join(separator string, parts ...Text) Text {
	var t Text
	for _, part := range parts {
		if len(t) > 0 && len(part) > 0 && separator != "" {
			t = append(t, Span{Content: separator})
		}
		t = append(t, part...)
	}
	return t
}

// Concat concatenates parts.
func Concat(parts ...Text) Text { return slices.Concat(parts...) }

// WithTone returns a copy of t in which every span has tone.
func (t Text) WithTone(tone Tone) Text {
	t = slices.Clone(t)
	for i := range t {
		t[i].Tone = tone
	}
	return t
}

// SetSortKey sets the sort key of t to v and returns t. It modifies t, which must not be shared.
func (t Text) SetSortKey(v float64) Text {
	if len(t) > 0 {
		t[0].SortKey = v
	}
	return t
}

// String returns the content of t without tones or escaping.
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Content
	}
	var b strings.Builder
	for _, s := range t {
		b.WriteString(s.Content)
	}
	return b.String()
}

// EscapeControls escapes the parts of s that a terminal or a CI log would interpret: control and
// bidirectional characters, invalid UTF-8 and workflow commands.
func EscapeControls(s string) string {
	isNonPrintable := func(r rune) bool { return !strconv.IsPrint(r) }
	if !utf8.ValidString(s) || strings.ContainsFunc(s, isNonPrintable) {
		var b strings.Builder
		for _, r := range s {
			if isNonPrintable(r) {
				b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			} else {
				b.WriteRune(r)
			}
		}
		s = b.String()
	}
	if strings.HasPrefix(s, "::") {
		s = `\` + s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, " ::", ` \::`), "##[", `##\[`)
}

// TruncateMiddle shortens s to limit characters. It keeps both ends, because names often differ
// only in their suffix.
func TruncateMiddle(s string, limit int) string {
	if len(s) <= limit || utf8.RuneCountInString(s) <= limit {
		return s
	}
	runes := []rune(s)
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-limit/2+1:])
}

// ExcerptOutput splits output into escaped lines and keeps about limit of them, from both ends: a
// panic prints its cause first and a test prints it last.
func ExcerptOutput(output string, limit int) []string {
	lines := strings.Split(strings.Trim(output, "\r\n"), "\n")
	if omittedCount := len(lines) - limit; omittedCount > 1 {
		lines = slices.Concat(lines[:limit/2], []string{fmt.Sprintf("… %d lines left out …", omittedCount)}, lines[limit/2+omittedCount:])
	}
	for i, line := range lines {
		lines[i] = truncateAtSpaces(EscapeControls(strings.ReplaceAll(strings.TrimRight(line, " \t\r"), "\t", "    ")), MaxNameLength)
	}
	return lines
}

// truncateAtSpaces is [TruncateMiddle] that cuts only at spaces, because a CI log does not mask a
// partial secret.
func truncateAtSpaces(s string, limit int) string {
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	start, end := string(runes[:limit/2]), string(runes[len(runes)-limit/2+1:])
	_, end, _ = strings.Cut(end, " ")
	return strings.TrimSpace(start[:strings.LastIndexByte(start, ' ')+1] + "… " + end)
}
