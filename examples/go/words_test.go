package words

import (
	"strings"
	"testing"
)

func BenchmarkCount(b *testing.B) {
	text := strings.Repeat("the quick brown fox jumps over the lazy dog ", 1000)
	for b.Loop() {
		if got := Count(text)["the"]; got != 2000 {
			b.Fatalf("counted %d", got)
		}
	}
}
