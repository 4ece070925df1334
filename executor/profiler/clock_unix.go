//go:build unix && go1.21

package profiler

import (
	"syscall"
	"time"
)

// readRecorderClock returns the CPU time that the process has used.
func readRecorderClock() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for an invalid argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
