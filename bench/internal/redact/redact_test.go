package redact_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench/internal/redact"
)

func TestWriterReplacesKeysAtEveryChunkSize(t *testing.T) {
	const key = "sk-0123/456789+secret"
	redactor := redact.New("ollama", "another-key", key)
	padding := strings.Repeat("x", 500)
	for input, expected := range map[string]string{
		"ollama rejected " + key + ".\n":           "ollama rejected [key].\n",
		padding + key + padding:                    padding + "[key]" + padding,
		`{"a":"sk\u002D0123\/456789\u002bsecret"}`: `{"a":"[key]"}`,
		`"\"sk\\u002d0123\\\/456789+secret\""`:     `"\"[key]\""`,
		"killed while printing " + key[:9]:         "killed while printing [key]",
		`no key in \u0041, a\/b or sk-0123 at all`: `no key in \u0041, a\/b or sk-0123 at all`,
	} {
		for chunkSize := 1; chunkSize <= len(input); chunkSize++ {
			var output strings.Builder
			writer := redactor.NewWriter(&output)
			for chunk := range slices.Chunk([]byte(input), chunkSize) {
				if n, err := writer.Write(chunk); n != len(chunk) || err != nil {
					t.Fatalf("wrote %d of %d bytes: %v", n, len(chunk), err)
				}
			}
			if err := writer.Flush(); err != nil || output.String() != expected {
				t.Fatalf("chunks of %d bytes: got %q, %v; expected %q", chunkSize, output.String(), err, expected)
			}
		}
	}
}
