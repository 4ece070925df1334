package process

import "time"

// A Cost holds the resources that a command and its children used during some period.
type Cost struct {
	Wall time.Duration
	// CPU is user and system time together, or 0 where it is not known.
	CPU time.Duration
	// RunQueueWait is the part of Wall that was spent waiting for a free CPU, as far as is known.
	RunQueueWait time.Duration
	// WakeupLatency is the part of Wall between the end of the work and the observer's wake-up; see [WakeupMeter].
	WakeupLatency time.Duration
	// PeakMemory is the most memory that any one of the processes held, in bytes, or 0.
	PeakMemory int64
}

// SplitDelays splits the waiting time into a part that certainly increased Wall and a part that may have.
// CPU-bound work is delayed by every wait, whereas the waits of a sleeping command's other threads
// cost nothing. Subtracting the certain part never leaves less than CPU.
func (c Cost) SplitDelays() (certain, possible time.Duration) {
	certain = c.RunQueueWait
	if rest := c.Wall - c.RunQueueWait - c.WakeupLatency; rest > c.CPU {
		certain = time.Duration(float64(c.RunQueueWait) * float64(c.CPU) / float64(rest))
	}
	certain = max(0, min(certain+c.WakeupLatency, c.Wall-c.CPU))
	return certain, c.RunQueueWait + c.WakeupLatency - certain
}

// Add accumulates the cost of a later period.
func (c *Cost) Add(next Cost) {
	*c = Cost{c.Wall + next.Wall, c.CPU + next.CPU, c.RunQueueWait + next.RunQueueWait, c.WakeupLatency + next.WakeupLatency, max(c.PeakMemory, next.PeakMemory)}
}
