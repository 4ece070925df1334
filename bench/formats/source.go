package formats

import (
	"fmt"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"strings"

	"github.com/org/fathom-bench/internal/textfile"
)

// A source is the name and text of a file. Positions are byte offsets, which errors convert to line numbers.
type source struct{ name, text string }

func (s source) formatError(offset int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.name, 1+strings.Count(s.text[:offset], "\n"), fmt.Sprintf(format, args...))
}

// getEndOffset returns the offset of the end of the last non-blank line.
func (s source) getEndOffset() int { return len(strings.TrimRight(s.text, " \t\n")) }

// A doublingWriter doubles the capacity of a full builder. Builder.Write alone grows it by 25%, which allocates
// more when reading from a pipe.
type doublingWriter struct{ text *strings.Builder }

func (d doublingWriter) Write(p []byte) (int, error) {
	d.text.Grow(len(p))
	return d.text.Write(p)
}

// readNormalizedText decodes r, removes ANSI escape sequences, and converts line endings to "\n".
func readNormalizedText(r io.Reader) (string, error) {
	errTooLarge := fmt.Errorf("larger than the %d MiB that a result file may be", MaxBytes>>20)
	var b strings.Builder
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if info.Size() > MaxBytes {
				return "", errTooLarge
			}
			b.Grow(int(info.Size()))
		}
	}
	if _, err := io.Copy(doublingWriter{&b}, textfile.NewReader(r, MaxBytes)); err != nil {
		return "", err
	}
	if b.Len() > MaxBytes {
		return "", errTooLarge
	}
	text := b.String()
	if strings.Contains(text, "\x1b") {
		text = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\(B)`).ReplaceAllLiteralString(text, "")
	}
	// Concatenated files contain byte order marks, and text copied from a web page contains no-break spaces.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\ufeff", ""), "\u00a0", " ")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

// iterateLines yields the offset and the whitespace-trimmed content of each line of text.
func iterateLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for line := range strings.Lines(text) {
			if !yield(offset, strings.TrimSpace(line)) {
				return
			}
			offset += len(line)
		}
	}
}
