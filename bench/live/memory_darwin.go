package live

import (
	"os"
	"syscall"
)

func listGroupProcesses(int) []int { return nil }
func readPeakRSS(int) int64        { return 0 }

func getExitPeakRSS(state *os.ProcessState) int64 {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		return usage.Maxrss
	}
	return 0
}
