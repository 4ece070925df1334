package agentloop

import (
	"syscall"
	"time"
)

// sleepBriefly calls nanosleep, because Go's timers have millisecond resolution on Linux.
func sleepBriefly(d time.Duration) {
	_ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(d))), nil) // the caller retries after an interruption
}
