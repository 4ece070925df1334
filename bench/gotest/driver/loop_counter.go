//go:build ignore && go1.24

// This file replaces loop_state.go in the first patch releases of Go 1.24, in
// which B.Loop counts loopN up to N and may be called with the timer stopped.

package testing

func fathomIsLoopCallValid(*B) bool { return true }

func fathomExtendLoop(b *B, count int) {
	b.N += count
	b.loopN++
}

func fathomEndLoop(*B) {}
