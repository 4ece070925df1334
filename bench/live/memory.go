package live

import (
	"os"
	"sync"
	"time"
)

// A memoryMonitor finds the peak resident set size (RSS) of the largest process in a process
// group.
//
// The resource usage at exit is insufficient: on Linux a child inherits its parent's peak,
// which hides the peak of a smaller agent. The monitor therefore also samples the group during
// each provider request.
type memoryMonitor struct {
	sync.Mutex
	group    int
	members  []int
	listedAt time.Time
	peakRSS  int64
}

func (m *memoryMonitor) sampleMemory() {
	m.Lock()
	defer m.Unlock()
	if time.Since(m.listedAt) > 100*time.Millisecond {
		m.members, m.listedAt = listGroupProcesses(m.group), time.Now()
	}
	for _, pid := range m.members {
		m.peakRSS = max(m.peakRSS, readPeakRSS(pid))
	}
}

func (m *memoryMonitor) getPeakRSS(state *os.ProcessState) int64 {
	m.Lock()
	defer m.Unlock()
	return max(m.peakRSS, getExitPeakRSS(state))
}
