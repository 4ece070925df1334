package host

import (
	"context"

	"golang.org/x/sys/unix"
)

// readCPUModel asks the kernel, because without cgo gopsutil fails on Apple silicon.
func readCPUModel(context.Context) string {
	model, _ := unix.Sysctl("machdep.cpu.brand_string")
	return model
}
