package profiler

import (
	"syscall"
	"time"
)

// readRecorderClock returns the CPU time that the process has used.
func readRecorderClock() time.Duration {
	self, _ := syscall.GetCurrentProcess() // neither call fails for the current process
	var created, exited, kernel, user syscall.Filetime
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100
}
