package process

import (
	"fmt"
	"strings"
	"testing"
)

func TestExcerptKeepsAllOfASecretOrNone(t *testing.T) {
	const multiline = "QQQQ QQQQ\nQQQQQQQQ\nQQQQ"
	t.Setenv("MULTILINE_SECRET", multiline)
	t.Setenv("PLAIN_SECRET", "WWWWWWWWWWWW")
	for _, test := range []struct{ filler, secret string }{
		{"~\n", multiline}, {"~ ", multiline}, {"~~", multiline}, {"~~", "WWWWWWWWWWWW"},
		// These are not in the environment, so only a line or word boundary protects them.
		{"~\n", "ZZZZ ZZZZ ZZZZ"}, {"~ ", "ZZZZZZZZZZZZ"},
	} {
		filler := strings.Repeat(test.filler, 2*keptBytes)
		for offset := keptBytes - len(test.secret) - 2; offset <= keptBytes; offset++ {
			var excerpt Excerpt
			fmt.Fprint(&excerpt, filler[:offset], test.secret, filler, test.secret, filler[:offset])
			rest := strings.ReplaceAll(excerpt.String(), test.secret, "")
			if strings.Contains(rest, test.secret[:1]) || len(rest) < 2*keptBytes-100 {
				t.Fatalf("%+v at offset %d: %d bytes remain, with %q", test, offset, len(rest), strings.ReplaceAll(rest, test.filler, ""))
			}
		}
	}
}
