//go:build ignore && go1.21

// An overlay adds this file to package testing in the test binaries that
// fathom builds. It lets a controller run any benchmark in batches.
//
// Commands are lines on descriptor 3: a number of operations to run, or 0 to
// leave the benchmark. Replies are lines on descriptor 4:
//
//	at NAME                                          waiting to enter a benchmark
//	ran NS ALLOCS BYTES SCAN RUNWAY [VALUE UNIT]...  waiting after a batch
//	left clean|dirty [VALUE UNIT]...                 a benchmark that ran has ended
//	skipped TEXT
//	failed
//
// Users' toolchains compile it, so it is written for every Go release since 1.21.
// The build constraint sets the version that the compiler and go vet enforce.

package testing

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

var fathom = fathomConnect()

type fathomDriver struct {
	command    [32]byte
	isStopping bool
	heap       []metrics.Sample
	current    *fathomBenchmark
	recorder   *fathomRecorder
}

type fathomBenchmark struct {
	*B
	ops        int // operations in the current batch
	usesLoop   bool
	batchCount int
	live       uint64 // live heap bytes before the first batch

	// resets counts the ResetTimer calls in this batch, and setupResets those in the previous one.
	resets, setupResets int

	// reported holds the totals that earlier batches of the same B.Loop have reported.
	reported struct {
		duration      time.Duration
		allocs, bytes uint64
	}
}

func fathomConnect() *fathomDriver {
	if os.Getenv("FATHOM_RESIDENT") == "" {
		return nil
	}
	// A test binary that re-executes itself must not enable the driver in the child.
	os.Unsetenv("FATHOM_RESIDENT")
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	return &fathomDriver{
		heap: []metrics.Sample{{Name: "/gc/scan/total:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}},
	}
}

// fathomCollectGarbage replaces the forced collection before each run of b, and skips it between batches.
// Otherwise the cost of collecting the benchmark's garbage would not be timed.
func fathomCollectGarbage(b *B) {
	if fathom == nil || fathom.current == nil || fathom.current.B != b {
		runtime.GC()
	} else if fathom.current.batchCount == 0 {
		runtime.GC()
		_, fathom.current.live, _ = fathom.readHeap()
	}
}

// fathomServe runs b under the controller's commands. It returns false if package testing must run b.
func fathomServe(b *B) bool {
	d := fathom
	if d == nil || b.importPath == "" { // testing.Benchmark, called by the code itself
		return false
	}
	if n := d.exchangeMessage("at " + b.name); n > 0 {
		outer := d.current
		d.current = &fathomBenchmark{B: b, ops: n}
		go d.runBatches(d.current)
		<-b.signal
		d.reportExit(d.current)
		d.current = outer
	}
	if d.isStopping && b.level > 1 {
		runtime.Goexit() // skip the parent's remaining setup, but run its cleanup
	}
	return true
}

func (d *fathomDriver) runBatches(b *fathomBenchmark) {
	returned := false
	defer func() {
		// A panic must end the process before anything is reported.
		if returned || b.finished || d.isStopping {
			b.signal <- true
		}
	}()
	runtime.GOMAXPROCS(cpuList[0])
	// RunParallel sizes its batches from the previous run, and there was none.
	b.previousN, b.previousDuration = b.ops, 10*time.Millisecond
	for b.ops > 0 {
		b.runN(b.ops)
		if b.usesLoop || b.hasSub.Load() {
			break
		}
		b.ops = d.reportBatch(b, b.duration, b.netAllocs, b.netBytes, fathomFormatMetrics(b.B))
	}
	returned = true
}

// reportBatch sends the totals of a batch of b, and returns the size of the next batch, or 0.
func (d *fathomDriver) reportBatch(b *fathomBenchmark, duration time.Duration, allocs, bytes uint64, extra string) int {
	if b.Failed() {
		return 0
	}
	b.batchCount++
	if b.setupResets, b.resets = b.resets, 0; b.usesLoop {
		b.setupResets = 0
	}
	scan, live, goal := d.readHeap()
	return d.exchangeMessage(fmt.Sprintf("ran %d %d %d %d %d%s", int64(duration), allocs, bytes, scan, int64(goal-live), extra))
}

func (d *fathomDriver) reportExit(b *fathomBenchmark) {
	switch {
	case d.isStopping:
	case b.Failed():
		fmt.Printf("--- FAIL: %s\n%s", b.name, b.output)
		d.sendReply("failed")
		d.isStopping = true
	case b.Skipped():
		d.sendReply("skipped " + strings.Join(strings.Fields(string(b.output)), " "))
	case b.usesLoop:
		d.sendReply("left " + d.classifyHeap(b) + fathomFormatMetrics(b.B))
	default:
		d.sendReply("left " + d.classifyHeap(b))
	}
}

// classifyHeap returns "dirty" if b retains enough memory to change the garbage collector's pacing for the next
// benchmark, and otherwise "clean".
func (d *fathomDriver) classifyHeap(b *fathomBenchmark) string {
	const maxRetainedBytes = 4 << 20
	if _, live, _ := d.readHeap(); live > b.live+maxRetainedBytes {
		runtime.GC()
		if _, live, _ = d.readHeap(); live > b.live+maxRetainedBytes {
			return "dirty"
		}
	}
	return "clean"
}

func (d *fathomDriver) readHeap() (scan, live, goal uint64) {
	metrics.Read(d.heap)
	return d.heap[0].Value.Uint64(), d.heap[1].Value.Uint64(), d.heap[2].Value.Uint64()
}

func (d *fathomDriver) sendReply(reply string) {
	for line := []byte(reply + "\n"); len(line) > 0; {
		n := fathomTransferBytes(true, line)
		if n <= 0 {
			return
		}
		line = line[n:]
	}
}

// fathomTransferBytes writes a reply or reads a command. On Linux it uses a raw system call, so that the scheduler
// cannot run untimed garbage collection while it blocks.
func fathomTransferBytes(write bool, data []byte) int {
	trap, fd, portableCall := uintptr(syscall.SYS_READ), 3, syscall.Read
	if write {
		trap, fd, portableCall = syscall.SYS_WRITE, 4, syscall.Write
	}
	for {
		if runtime.GOOS != "linux" {
			if n, err := portableCall(fd, data); err != syscall.EINTR {
				return n
			}
		} else if n, _, errno := syscall.RawSyscall(trap, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data))); errno != syscall.EINTR {
			return int(n)
		}
	}
}

// exchangeMessage sends reply and returns the operation count that answers it. It returns 0 once the controller
// has closed the pipe.
func (d *fathomDriver) exchangeMessage(reply string) int {
	if d.isStopping {
		return 0
	}
	d.sendReply(reply)
	size := fathomTransferBytes(false, d.command[:]) // one short line, written whole
	if d.isStopping = size <= 0; d.isStopping {
		return 0
	}
	if d.command[0] > '9' {
		return d.exchangeMessage(d.handleProfileCommand(string(d.command[:size-1])))
	}
	n, _ := strconv.Atoi(string(d.command[:size-1]))
	return n
}

func fathomFormatMetrics(b *B) (text string) {
	for unit, value := range b.extra {
		text += fmt.Sprintf(" %g %s", value, unit)
	}
	return text
}
