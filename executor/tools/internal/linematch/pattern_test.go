package linematch

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func checkAgainstRegexp(t *testing.T, expression, text string) {
	t.Helper()
	reference, referenceErr := regexp.Compile(expression)
	pattern, err := Compile(expression)
	if err != nil {
		if referenceErr == nil && !strings.Contains(err.Error(), "limit") {
			t.Fatalf("%q: %v", expression, err)
		}
		return
	}
	var got, expected []int
	for start := range pattern.NewMatcher().FindLines([]byte(text)) {
		got = append(got, start)
	}
	start := 0
	for line := range strings.Lines(text) {
		if reference.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			expected = append(expected, start)
		}
		start += len(line)
	}
	if !slices.Equal(got, expected) {
		t.Fatalf("%q in %.300q: got lines at %v, expected %v", expression, text, got, expected)
	}
}

func FuzzAgreesWithRegexp(f *testing.F) {
	const text = "func (r *T) Close()\r\n\nTASK ta\u017f\u212a\nÉté été 世界\nbad \xff byte\nfoobar foo\nZig zIG\nxx"
	for _, expression := range []string{
		``, `^$`, `foo`, `\bfoo$`, `\Bbar`, `^func \(\w+ \*\w+\)`, `\)$`, `(?i)task$`, `(?i)ÉTÉ`, `(?i)zig$`, `\p{Han}+`, `\x{FFFD}`,
		`Close|bar|x{2}`, `(Close)?x`, `(foo|)x`, `a{0,2}Z`, `(?s)\).T`, `[^\x00-\x7f]`, `(`, `(?m)^x+$`,
	} {
		f.Add(expression, text)
	}
	f.Fuzz(checkAgainstRegexp)
}

func TestMatchesAreCorrectAfterCacheReset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 60_000)
	for i := range text {
		if text[i] = "ab"[random.IntN(2)]; i%100 == 99 {
			text[i] = '\n'
		}
	}
	// This pattern needs 2^17 states, which exceeds maxCacheBytes.
	checkAgainstRegexp(t, `^[ab]*a[ab]{16}$`, string(text))
}

func TestCompileRejectsOversizedPatterns(t *testing.T) {
	for _, expression := range []string{strings.Repeat("a", maxPatternBytes+1), strings.Repeat("a{1000}", 30)} {
		if _, err := Compile(expression); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.20s: error %v", expression, err)
		}
	}
}
