//go:build ignore && go1.24

// This file is compiled with loop.go in the Go releases whose B has the struct field loop.

package testing

// fathomIsLoopCallValid leaves a call with the timer stopped to B.Loop, which fails the benchmark.
func fathomIsLoopCallValid(b *B) bool { return b.timerOn }

// fathomExtendLoop adds count iterations to the loop, and starts the first of them.
func fathomExtendLoop(b *B, count int) {
	b.loop.n += uint64(count)
	b.loop.i++
}

func fathomEndLoop(b *B) { b.N, b.loop.done = int(b.loop.n), true }
