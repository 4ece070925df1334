package mcp

import (
	"slices"
	"time"
)

const (
	// A server is steady if a window of twice the size is less than steadyThreshold faster than the previous one.
	steadyThreshold = 0.05
	// initialWindowSize is the number of samples in the first window.
	initialWindowSize = 4
	// maxWarmupDuration bounds the warm-up of each case on each new server.
	maxWarmupDuration = 500 * time.Millisecond
)

// measureWarmup calls sample in windows of doubling size until the median stops improving, which allows for caches
// and JIT compilation. It returns the number of samples before the last window, and that window's median.
func measureWarmup(sample func() (time.Duration, error)) (warmup int, batchDuration time.Duration, err error) {
	var elapsed time.Duration
	for size := initialWindowSize; ; size *= 2 {
		var window []time.Duration
		for len(window) < size && elapsed < maxWarmupDuration {
			duration, err := sample()
			if err != nil {
				return 0, 0, err
			}
			window, elapsed = append(window, duration), elapsed+max(duration, minSampleDuration)
		}
		slices.Sort(window)
		previous := batchDuration
		batchDuration = window[(len(window)-1)/2]
		if warmup > 0 && float64(batchDuration) > (1-steadyThreshold)*float64(previous) {
			return warmup, batchDuration, nil
		}
		if warmup += len(window); elapsed >= maxWarmupDuration {
			return warmup, batchDuration, nil
		}
	}
}
