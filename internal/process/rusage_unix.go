//go:build unix && !linux

package process

import (
	"runtime"
	"syscall"
	"time"
)

func readResourceUsage(sysUsage any) (cpu time.Duration, peak int64) {
	used := sysUsage.(*syscall.Rusage)
	if peak = int64(used.Maxrss); runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), peak
}
