package live

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

func listGroupProcesses(group int) (pids []int) {
	entries, _ := os.ReadDir("/proc") // without /proc, only the peak at exit is available
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if groupID, err := syscall.Getpgid(pid); err == nil && groupID == group {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func readPeakRSS(pid int) (size int64) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status") // the process may have exited
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	_, _ = fmt.Sscan(string(rest), &size)
	return size << 10
}

// getExitPeakRSS returns the peak RSS in state, or 0 if that value may be inherited from this
// process.
func getExitPeakRSS(state *os.ProcessState) int64 {
	var own syscall.Rusage
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok || syscall.Getrusage(syscall.RUSAGE_SELF, &own) != nil || usage.Maxrss <= own.Maxrss {
		return 0
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // it is 32 bits on some machines
}
