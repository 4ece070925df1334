package host

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/shirou/gopsutil/v4/common"
)

// newFakeProc points gopsutil at a new /proc, and returns a function that writes its files.
func newFakeProc(t *testing.T) (context.Context, func(name, content string)) {
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("cpuinfo", "processor\t: 0\nmodel name\t: Intel(R) Xeon(R)   CPU @ 2.20GHz\n\nprocessor\t: 1\n")
	write("meminfo", "MemTotal: 4096 kB\nMemFree: 1024 kB\nMemAvailable: 2048 kB\n")
	write("loadavg", "1.25 0.50 0.10 1/100 42\n")
	write("stat", "cpu  1000 0 1000 5000 0 0 0 3000 0 0\n")
	return context.WithValue(t.Context(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: dir, common.HostSysEnvKey: dir}), write
}

func TestRecordUsesMinimumOfMachineAndCgroup(t *testing.T) {
	ctx, write := newFakeProc(t)
	for _, test := range []struct{ allowed, expected resourceLimits }{
		{resourceLimits{}, resourceLimits{4, 4096 << 10}},
		{resourceLimits{1.5, 1 << 20}, resourceLimits{1.5, 1 << 20}},
		{resourceLimits{64, 1 << 62}, resourceLimits{4, 4096 << 10}},
	} {
		write("loadavg", "1.25 0.50 0.10 1/100 42\n")
		w := newWatch(ctx, 4, test.allowed)
		write("loadavg", "9.00 0.50 0.10 1/100 42\n") // the run's own load
		expected := Record{OS: "linux", Arch: runtime.GOARCH, CPU: "Intel(R) Xeon(R) CPU @ 2.20GHz", Cores: test.expected.cores, Memory: test.expected.memory, Load: 1.25}
		if got := w.Record(ctx); got != expected {
			t.Errorf("under %+v: got %+v, expected %+v", test.allowed, got, expected)
		}
	}
}

func TestStealCoversOnlyTheRun(t *testing.T) {
	ctx, write := newFakeProc(t)
	w := newWatch(ctx, 2, resourceLimits{})
	for stat, expected := range map[string]float64{
		"cpu  1600 0 1100 5250 0 0 0 3050 500 0\n": 0.05,
		"cpu  1600 0 1100 5250 0 0 0 2950 0 0\n":   0, // the counter ran backwards
		"":                                         0,
	} {
		write("stat", stat)
		if got := w.Record(ctx).Steal; math.IsNaN(got) || math.Abs(got-expected) > 1e-9 {
			t.Errorf("%q: steal %g, expected %g", stat, got, expected)
		}
	}
}
