package process

import "time"

// readResourceUsage returns zeros, because Windows reports only the shell's usage and not its
// children's.
func readResourceUsage(any) (cpu time.Duration, peak int64) { return 0, 0 }
