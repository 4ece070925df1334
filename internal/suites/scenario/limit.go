package scenario

import (
	"bytes"
	"encoding/json"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// measureHostSpeedup returns the parallel speedup of this host for the given number of independent,
// allocation-free jobs. The core count would overstate it with hyperthreads, CPU quotas or other load. Each job
// validates JSON, to resemble a parser.
func measureHostSpeedup(jobs int) float64 {
	const totalBytes = 800_000
	item := []byte(`{"id":12345,"tags":["a","b"],"score":0.5},`)
	document := slices.Concat([]byte("["), bytes.Repeat(item, totalBytes/jobs/len(item)), []byte("0]"))
	timeJobs := func(workers int) time.Duration {
		var startedCount atomic.Int32
		var group sync.WaitGroup
		start := time.Now()
		for range workers {
			group.Go(func() {
				for int(startedCount.Add(1)) <= jobs && json.Valid(document) {
					continue
				}
			})
		}
		group.Wait()
		return max(time.Since(start), 1)
	}
	workers := min(jobs, runtime.GOMAXPROCS(0))
	serialDuration, parallelDuration := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for range 2 {
		serialDuration, parallelDuration = min(serialDuration, timeJobs(1)), min(parallelDuration, timeJobs(workers))
	}
	// Clamp measurement noise to the possible range.
	return max(1, min(float64(serialDuration)/float64(parallelDuration), float64(workers)))
}
