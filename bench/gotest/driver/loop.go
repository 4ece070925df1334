//go:build ignore && go1.24

// This file is compiled with serve.go in the Go releases that have B.Loop, together with
// loop_state.go or loop_counter.go.

package testing

// fathomServeLoop replaces the slow path of B.Loop, and served reports whether it did. The loop blocks here
// between batches, so the code before it runs only once.
func fathomServeLoop(target *B) (more, served bool) {
	if fathom == nil || fathom.current == nil || fathom.current.B != target || !fathomIsLoopCallValid(target) {
		return false, false
	}
	b := fathom.current
	if !b.usesLoop {
		b.usesLoop, b.N = true, 0
		fathomExtendLoop(target, b.ops)
		b.ResetTimer()
		return true, true
	}
	wasTimerOn := b.timerOn
	b.StopTimer()
	// The totals keep growing, since code after the loop may divide them by b.N.
	before := b.reported
	if b.duration < before.duration || b.netAllocs < before.allocs { // ResetTimer, inside the loop
		before.duration, before.allocs, before.bytes = 0, 0, 0
	}
	b.reported.duration, b.reported.allocs, b.reported.bytes = b.duration, b.netAllocs, b.netBytes
	b.ops = fathom.reportBatch(b, b.duration-before.duration, b.netAllocs-before.allocs, b.netBytes-before.bytes, "")
	if b.ops == 0 {
		fathomEndLoop(target)
		return false, true
	}
	fathomExtendLoop(target, b.ops)
	if wasTimerOn {
		b.StartTimer()
	}
	return true, true
}
