package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/org/fathom-bench/internal/process"
)

// backgroundLoadTimeout ends a load process that was not killed.
const backgroundLoadTimeout = 30 * time.Minute

// runWithBackgroundLoad calls run, while another process generates load if noisy is set.
func runWithBackgroundLoad(noisy bool, random *rand.Rand, run func() error) error {
	if !noisy {
		return run()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	loadProcess, err := process.Start(exec.Command(self, "--be-neighbour", strconv.FormatUint(random.Uint64()|1, 10)))
	if err != nil {
		return err
	}
	defer loadProcess.Kill()
	return run()
}

// generateBackgroundLoad loads every core in bursts of 1 to 300 ms, which either compute or write across 64 MB to
// evict the caches. Every 1 to 10 seconds it selects a new duty cycle between 10% and 90%.
func generateBackgroundLoad(seed uint64) {
	end := time.Now().Add(backgroundLoadTimeout)
	var cores sync.WaitGroup
	for core := range runtime.GOMAXPROCS(0) {
		cores.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(core)))
			memory := make([]uint64, 8<<20)
			for time.Now().Before(end) {
				dutyCycle := 0.1 + 0.8*random.Float64()
				for phaseEnd := time.Now().Add(time.Second + time.Duration(random.Int64N(9e9))); time.Now().Before(phaseEnd); {
					duration := time.Millisecond + time.Duration(299e6*random.Float64()*random.Float64())
					runLoadBurst(memory[:[]int{512, len(memory)}[random.IntN(2)]], duration)
					time.Sleep(time.Duration(float64(duration) * (1 - dutyCycle) / dutyCycle))
				}
			}
		})
	}
	cores.Wait()
}

func runLoadBurst(memory []uint64, duration time.Duration) {
	index := 0
	for end := time.Now().Add(duration); time.Now().Before(end); {
		for range 4096 {
			memory[index]++
			index = (index + 8*67) & (len(memory) - 1)
		}
	}
}
