package example

import (
	"strconv"
	"strings"
	"testing"
)

func BenchmarkRepeat(b *testing.B) {
	for _, n := range []int{10, 1000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				if len(strings.Repeat("x", n)) != n {
					b.Fatal("wrong length")
				}
			}
		})
	}
}
