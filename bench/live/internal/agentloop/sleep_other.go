//go:build !linux

package agentloop

import "time"

// sleepBriefly sleeps for half of d, because the timer error on these systems can be
// proportional to d.
func sleepBriefly(d time.Duration) { time.Sleep(d / 2) }
