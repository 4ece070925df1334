package host

import (
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
)

// A Watch observes the machine from the start of a run. It costs nothing
// between calls, and is safe for concurrent use.
type Watch struct {
	start Record
	times cpuTimes
}

// Start describes the machine and begins counting steal time.
// It never fails: what cannot be read stays zero.
func Start(ctx context.Context) *Watch {
	// NumCPU honours the affinity mask, and with it any cpuset.
	return newWatch(ctx, runtime.NumCPU(), readCgroupLimits(os.DirFS("/")))
}

func newWatch(ctx context.Context, cpuCount int, limits resourceLimits) *Watch {
	r := Record{
		OS:    runtime.GOOS,
		Arch:  runtime.GOARCH,
		CPU:   strings.Join(strings.Fields(readCPUModel(ctx)), " "),
		Cores: minLimit(float64(cpuCount), limits.cores),
	}
	if m, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		r.Memory = minLimit(m.Total, limits.memory)
	}
	// Windows has no load average, and gopsutil emulates it with a goroutine that never exits.
	if runtime.GOOS != "windows" {
		if avg, err := load.AvgWithContext(ctx); err == nil {
			r.Load = avg.Load1
		}
	}
	return &Watch{start: r, times: readCPUTimes(ctx)}
}

// Record describes the run so far. Toolchain and Noise are left to the caller.
func (w *Watch) Record(ctx context.Context) Record {
	r, now := w.start, readCPUTimes(ctx)
	// Counters can run backwards when a virtual machine is migrated.
	if elapsed := now.total - w.times.total; w.times.total > 0 && elapsed > 0 {
		r.Steal = min(max((now.steal-w.times.steal)/elapsed, 0), 1)
	}
	return r
}

// cpuTimes holds seconds since boot, summed over all CPUs.
type cpuTimes struct{ total, steal float64 }

func readCPUTimes(ctx context.Context) cpuTimes {
	all, err := cpu.TimesWithContext(ctx, false)
	if err != nil || len(all) == 0 {
		return cpuTimes{}
	}
	t := all[0]
	// Guest time is left out because User and Nice already hold it.
	return cpuTimes{
		total: t.User + t.Nice + t.System + t.Idle + t.Iowait + t.Irq + t.Softirq + t.Steal,
		steal: t.Steal,
	}
}
