package process

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"time"
)

// A runQueueMeter reads the run-queue waits of a group's threads from Linux's
// /proc/ID/schedstat. It keeps the files open because it is read around every slice.
type runQueueMeter struct {
	threads map[int]*thread
	finder  threadFinder
	last    time.Time
}

type thread struct {
	schedstat *os.File
	total     cpuUsage
}

// cpuUsage is the time that a thread spent on a CPU, and waiting for one.
type cpuUsage struct{ ran, waited time.Duration }

// readCost returns the cost, since the last call, of the group that leader leads.
func (m *runQueueMeter) readCost(leader int) Cost {
	cost := Cost{Wall: time.Since(m.last)}
	for _, id := range m.finder.findNewThreads(leader) {
		if m.threads[id] != nil {
			continue
		}
		if file, err := os.Open("/proc/" + strconv.Itoa(id) + "/schedstat"); err == nil {
			if m.threads == nil {
				m.threads = map[int]*thread{}
			}
			m.threads[id] = &thread{schedstat: file}
		}
	}
	used := make([]cpuUsage, 0, len(m.threads))
	for id, t := range m.threads {
		if delta, alive := t.readUsageDelta(); alive {
			used, cost.CPU = append(used, delta), cost.CPU+delta.ran
		} else {
			_ = t.schedstat.Close()
			delete(m.threads, id)
		}
	}
	m.last = time.Now()
	cost.RunQueueWait = combineRunQueueWaits(used, cost.Wall, runtime.NumCPU())
	return cost
}

// combineRunQueueWaits estimates the delay of the whole work from its threads' run-queue waits.
// Threads that hardly ran are ignored. Threads that ran concurrently delay the work by the fraction of
// their time that they waited. Waits caused by the group's own threads occupying all cores do not
// count.
func combineRunQueueWaits(threads []cpuUsage, elapsed time.Duration, cores int) time.Duration {
	var busiest, ran time.Duration
	for _, t := range threads {
		busiest, ran = max(busiest, t.ran), ran+t.ran
	}
	var sum cpuUsage
	for _, t := range threads {
		if t.ran >= busiest/8 {
			sum = cpuUsage{sum.ran + t.ran, sum.waited + t.waited}
		}
	}
	if runnable := sum.ran + sum.waited; runnable > elapsed {
		share := time.Duration(float64(sum.waited) * float64(elapsed) / float64(runnable))
		return max(0, min(share, elapsed-ran/time.Duration(cores)))
	}
	return sum.waited
}

func (t *thread) readUsageDelta() (delta cpuUsage, alive bool) {
	var line [80]byte
	n, _ := t.schedstat.ReadAt(line[:], 0) // always io.EOF: the line is shorter
	fields := bytes.Fields(line[:n])
	if len(fields) < 2 {
		return cpuUsage{}, false
	}
	ran, _ := strconv.ParseInt(string(fields[0]), 10, 64)
	waited, _ := strconv.ParseInt(string(fields[1]), 10, 64)
	before := t.total
	t.total = cpuUsage{time.Duration(ran), time.Duration(waited)}
	return cpuUsage{t.total.ran - before.ran, t.total.waited - before.waited}, true
}

func (m *runQueueMeter) close() {
	for _, t := range m.threads {
		_ = t.schedstat.Close()
	}
	m.threads = nil
	m.finder.close()
}
