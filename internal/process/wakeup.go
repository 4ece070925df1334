package process

import (
	"os"
	"runtime"
	"time"
)

// A WakeupMeter measures the run-queue wait of its goroutine after a blocking system call returns. On a busy
// host, that is the delay in observing that measured code has finished.
type WakeupMeter struct{ self thread }

// NewWakeupMeter locks the calling goroutine to its thread until [WakeupMeter.Close].
func NewWakeupMeter() *WakeupMeter {
	runtime.LockOSThread()
	schedstat, _ := os.Open("/proc/thread-self/schedstat") // elsewhere, a nil file reads nothing
	return &WakeupMeter{thread{schedstat: schedstat}}
}

// MeasureWakeup calls block, and returns the time at which it returned and the wake-up latency, which is 0
// outside Linux.
func (w *WakeupMeter) MeasureWakeup(block func()) (returned time.Time, late time.Duration) {
	w.self.readUsageDelta()
	start := time.Now()
	block()
	returned = time.Now()
	used, _ := w.self.readUsageDelta()
	return returned, min(used.waited, returned.Sub(start))
}

// Close unlocks the goroutine from its thread.
func (w *WakeupMeter) Close() {
	_ = w.self.schedstat.Close() // it was only read
	runtime.UnlockOSThread()
}
