//go:build go1.21

package profiler

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync/atomic"
	"time"
)

// A Recorder profiles the timed sections of its own process. Only one Recorder may be active in a
// process.
type Recorder struct {
	result RecorderResult
	// setTimed and finish implement the profile kind.
	setTimed func(timed bool)
	finish   func()
	timed    atomic.Bool
	// startCPU and resumeCPU are the process's CPU time at the start of the recording and of the
	// current timed section.
	startCPU, resumeCPU time.Duration
	warmUpAllocation    *[32]byte
}

// A RecorderResult is a finished recording, in the JSON form of the executor protocol.
type RecorderResult struct {
	// Profiles are in pprof format. Their sum is the recording.
	Profiles [][]byte `json:"profiles"`
	// Before, if set, is a baseline profile to subtract from Profiles.
	Before []byte `json:"before,omitempty"`
	// TimedCPU is the process's CPU time in timed sections. CPU is its total CPU time during the
	// recording.
	TimedCPU time.Duration `json:"timed_cpu_ns"`
	CPU      time.Duration `json:"cpu_ns"`
}

// StartRecorder starts a recording, initially untimed. kind is "cpu", "allocations" (every
// allocation), "garbage" (sampled allocations) or "waiting" (goroutine stacks).
func StartRecorder(kind string) (*Recorder, error) {
	r := &Recorder{setTimed: func(bool) {}}
	switch kind {
	case "cpu":
		if err := r.recordCPU(); err != nil {
			return nil, err
		}
	case "allocations":
		r.recordAllocations(1)
	case "garbage":
		r.recordAllocations(4 << 10)
	case "waiting":
		r.recordWaiting()
	default:
		return nil, fmt.Errorf("profile kind %.40q is not one of cpu, allocations, garbage and waiting", kind)
	}
	r.setTimed(false)
	r.startCPU = readRecorderClock()
	return r, nil
}

// Timing marks the start (timed is true) or end of a timed section on the calling goroutine. It
// does nothing on a nil Recorder.
func (r *Recorder) Timing(timed bool) {
	if r == nil || r.timed.Swap(timed) == timed {
		return
	}
	if timed {
		r.resumeCPU = readRecorderClock()
	} else {
		r.result.TimedCPU += readRecorderClock() - r.resumeCPU
	}
	r.setTimed(timed)
}

// Stop ends the recording.
func (r *Recorder) Stop() RecorderResult {
	r.Timing(false)
	r.result.CPU = readRecorderClock() - r.startCPU
	r.finish()
	return r.result
}

func (r *Recorder) recordCPU() error {
	// StartCPUProfile keeps a previously set rate, and prints a warning about it. The kernel's
	// tick rate may be lower, so only the relative sample counts are meaningful.
	runtime.SetCPUProfileRate(1000)
	var data bytes.Buffer
	if err := pprof.StartCPUProfile(&data); err != nil {
		return err
	}
	labels := map[bool]context.Context{
		true:  pprof.WithLabels(context.Background(), pprof.Labels("fathom", "timed")),
		false: pprof.WithLabels(context.Background(), pprof.Labels("fathom", "untimed")),
	}
	r.setTimed = func(timed bool) { pprof.SetGoroutineLabels(labels[timed]) }
	r.finish = func() {
		pprof.StopCPUProfile()
		pprof.SetGoroutineLabels(context.Background())
		r.result.Profiles = [][]byte{data.Bytes()}
	}
	return nil
}

func (r *Recorder) recordAllocations(sampleRate int) {
	previousRate := runtime.MemProfileRate
	r.setTimed = func(timed bool) {
		runtime.MemProfileRate = 0
		if timed {
			runtime.MemProfileRate = sampleRate
		}
		r.warmUpAllocation = new([32]byte) // the first allocation at a new rate is always recorded
	}
	snapshot := func() []byte {
		runtime.GC()                        // publishes the latest allocations
		runtime.MemProfileRate = sampleRate // the profile is scaled by the rate at which it is written
		return r.captureProfile("allocs")
	}
	r.result.Before = snapshot()
	r.finish = func() {
		r.result.Profiles = [][]byte{snapshot()}
		runtime.MemProfileRate = previousRate
	}
}

// recordWaiting samples the stacks of all goroutines periodically. Unlike the block profile, this
// includes sleeps, system calls and network waits.
func (r *Recorder) recordWaiting() {
	const maxProfiles = 400
	var stopped atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		for !stopped.Load() && len(r.result.Profiles) < maxProfiles {
			// Jitter prevents the sampling interval from aliasing with the workload.
			time.Sleep(time.Millisecond + time.Duration(time.Now().Nanosecond()%1000)*time.Microsecond)
			if r.timed.Load() {
				r.result.Profiles = append(r.result.Profiles, r.captureProfile("goroutine"))
			}
		}
	}()
	r.finish = func() {
		stopped.Store(true)
		<-done
	}
}

func (*Recorder) captureProfile(name string) []byte {
	var data bytes.Buffer
	_ = pprof.Lookup(name).WriteTo(&data, 0) // writing to a bytes.Buffer cannot fail
	return data.Bytes()
}
