package redact

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func TestRedactorFindsTruncatedAndEncodedSecrets(t *testing.T) {
	const value = `Zq8"Kd93 hfLw0/Xy7+Tt5Rr`
	r := newRedactor("")
	r.addSecret("V", value)
	for _, text := range []string{value, fmt.Sprintf("%q", value), base64.StdEncoding.EncodeToString([]byte(value)), fmt.Sprintf("%x", value), value[5:]} {
		if actual := strings.Trim(r.RedactText(text), `"=`); actual != "***V***" {
			t.Errorf("%s became %s", text, actual)
		}
	}
	padding := strings.Repeat("word ", 8)
	for length := minPrefixLength; length < len(value); length++ {
		for _, rest := range []string{"", `" is invalid`, "…"} {
			if actual := r.RedactText(padding + value[:length] + rest); !strings.HasPrefix(actual, padding+"***V***") {
				t.Errorf("the first %d bytes became %s", length, actual)
			}
		}
	}
}

func FuzzRedactor(f *testing.F) {
	f.Add("before ", "sécret-value", " after")
	f.Fuzz(func(t *testing.T, before, value, after string) {
		r := newRedactor("")
		r.addSecret("V", value)
		isDistinct := len(value) >= minSubstringLength && !strings.Contains(normalizeText(value), "__") && !strings.Contains(value, "*")
		if redacted := r.RedactText(before + value + after); isDistinct && strings.Contains(redacted, value) {
			t.Errorf("%q remains in %q", value, redacted)
		}
	})
}
