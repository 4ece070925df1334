package render

import (
	"html"
	"strings"
	"unicode"

	doc "github.com/org/fathom-bench/report/internal/document"
)

// formatMarkdown returns t as Markdown, with untrusted text in code spans. Backslash escapes are
// insufficient: GitHub expands mentions, references and emoji after parsing, everywhere except in
// code. If breakNames is true, long names may wrap.
func formatSpans(t doc.Text, breakNames bool) string {
	var b strings.Builder
	for _, s := range t {
		switch {
		case s.Kind == doc.CodeSpan && breakNames:
			b.WriteString(formatMarkdownName(s.Content))
		case s.Kind == doc.CodeSpan:
			b.WriteString(formatCodeSpan(s.Content))
		case s.Kind == doc.ProseSpan:
			b.WriteString(escapeMarkdownProse(s.Content))
		case s.Tone != doc.Normal && s.Tone != doc.Muted:
			b.WriteString("**" + s.Content + "**")
		default:
			b.WriteString(s.Content)
		}
	}
	return b.String()
}

// formatSummary returns t as the content of a summary element, in which Markdown is not parsed.
func formatSummary(t doc.Text) string {
	var b strings.Builder
	for _, s := range t {
		if s.Kind == doc.LiteralSpan {
			b.WriteString(html.EscapeString(s.Content))
		} else {
			b.WriteString("<code>" + html.EscapeString(s.Content) + "</code>")
		}
	}
	return b.String()
}

// formatMarkdownName returns s as code that may wrap after a slash, so that a long name does not
// widen its table.
func formatMarkdownName(s string) string {
	const maxSegmentLength = 40
	var spans []string
	line := ""
	for part := range strings.SplitAfterSeq(s, "/") {
		if line != "" && part != "" && len(line)+len(part) > maxSegmentLength {
			spans, line = append(spans, formatCodeSpan(line)), ""
		}
		line += part
	}
	return strings.Join(append(spans, formatCodeSpan(line)), "<wbr>")
}

// escapeMarkdownProse puts in code spans only those words of s that Markdown or GitHub would
// interpret.
func escapeMarkdownProse(s string) string {
	words := strings.Split(s, " ")
	for i, word := range words {
		if isPlainWord(word) && (i > 0 || !isBlockMarker(word)) {
			continue
		}
		if trimmed := strings.TrimRight(word, ".,;:"); trimmed != "" {
			words[i] = formatCodeSpan(trimmed) + word[len(trimmed):]
		} else {
			words[i] = formatCodeSpan(word)
		}
	}
	return strings.Join(words, " ")
}

// isPlainWord reports whether neither Markdown nor GitHub interprets word.
func isPlainWord(word string) bool {
	if lower := strings.ToLower(word); strings.Contains(lower, "www") || strings.Contains(lower, "ghsa-") || strings.HasPrefix(word, "--") {
		return false
	}
	var previous, beforePrevious rune
	hexRunLength := 0
	for _, r := range word {
		if hexRunLength++; !unicode.Is(unicode.ASCII_Hex_Digit, r) {
			hexRunLength = 0
		}
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`.,;:!?'"()/%+-=×±–—…’“”`, r),
			previous == ':', // a URL or an emoji code
			previous == '-' && unicode.IsLetter(beforePrevious) && unicode.IsDigit(r), // an issue reference, such as GH-12
			hexRunLength == 7: // an abbreviated commit hash
			return false
		}
		beforePrevious, previous = previous, r
	}
	return true
}

// isBlockMarker reports whether word could begin a list, a rule or a table's delimiter row.
func isBlockMarker(word string) bool {
	rest := strings.TrimLeft(word, "0123456789")
	return rest == "." || rest == ")" || strings.Trim(word, "+-=:") == ""
}

// formatCodeSpan delimits s with the shortest backtick run that s does not contain. A run longer
// than every run in s is not safe, because GitHub ignores runs of more than 80.
func formatCodeSpan(s string) string {
	if !strings.Contains(s, "`") && strings.TrimSpace(s) == s {
		return "`" + s + "`"
	}
	runs := map[string]bool{}
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		runs[run] = true
	}
	delimiter := "`"
	for runs[delimiter] {
		delimiter += "`"
	}
	return delimiter + " " + s + " " + delimiter
}

// formatCodeBlock returns lines as a fenced code block. It indents any line that could close the
// block, because GitHub also limits the length of a fence.
func formatCodeBlock(language string, lines []string) string {
	var b strings.Builder
	b.WriteString("```" + language + "\n")
	for _, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			b.WriteString("    ")
		}
		b.WriteString(line + "\n")
	}
	return b.String() + "```\n"
}
