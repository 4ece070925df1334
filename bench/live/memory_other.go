//go:build !linux && !darwin

package live

import "os"

func listGroupProcesses(int) []int          { return nil }
func readPeakRSS(int) int64                 { return 0 }
func getExitPeakRSS(*os.ProcessState) int64 { return 0 }
