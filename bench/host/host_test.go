package host

import (
	"context"
	"testing"
	"testing/fstest"
)

func TestCgroupLimitsAreMinimumOverAncestors(t *testing.T) {
	const (
		v2 = "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
		v1 = "31 25 0:27 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
			"32 25 0:28 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n" +
			"33 25 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
	)
	for _, test := range []struct {
		name, groups, mounts string
		files                map[string]string
		expected             resourceLimits
	}{
		{name: "no cgroups"},
		{"v2 container", "0::/\n", v2, map[string]string{"cpu.max": "150000 100000\n", "memory.max": "1024\n"}, resourceLimits{1.5, 1024}},
		{"v2 unlimited", "0::/\n", v2, map[string]string{"cpu.max": "max 100000\n", "memory.max": "max\n"}, resourceLimits{}},
		{"v2 nested", "0::/a/b:c/d\n", v2, map[string]string{
			"a/cpu.max": "50000 100000", "a/b:c/cpu.max": "max 100000", "a/b:c/d/cpu.max": "200000 100000",
			"a/memory.max": "4096", "a/b:c/d/memory.max": "2048", "sibling/memory.max": "1",
		}, resourceLimits{0.5, 2048}},
		{"v1 nested, beside v2", "4:memory:/m/n\n3:cpu,cpuacct:/c/d\n0::/\n", v1, map[string]string{
			"cpu,cpuacct/c/d/cpu.cfs_quota_us": "-1", "cpu,cpuacct/c/d/cpu.cfs_period_us": "100000",
			"cpu,cpuacct/c/cpu.cfs_quota_us": "150000", "cpu,cpuacct/c/cpu.cfs_period_us": "50000",
			"memory/m/n/memory.limit_in_bytes": "9223372036854771712", "memory/m/memory.limit_in_bytes": "8192",
		}, resourceLimits{3, 8192}},
		{"only the container's part is mounted", "0::/docker/abc/job\n", "1 1 0:1 /docker/abc /sys/fs/cgroup ro - cgroup2 cgroup rw\n",
			map[string]string{"cpu.max": "200000 100000", "job/memory.max": "512"}, resourceLimits{2, 512}},
		{"another group is mounted", "0::/docker/abcd\n", "1 1 0:1 /docker/abc /sys/fs/cgroup ro - cgroup2 cgroup rw\n",
			map[string]string{"cpu.max": "200000 100000"}, resourceLimits{}},
		{"outside the namespace", "0::/../other\n", v2, map[string]string{"cpu.max": "200000 100000"}, resourceLimits{}},
		{"space in the mount point", "0::/\n", `1 1 0:1 / /sys/fs/cgroup/a\040b rw - cgroup2 none rw`, map[string]string{"a b/memory.max": "64"}, resourceLimits{memory: 64}},
		{"damaged files", "junk\n0::/\n", "junk - \n" + v2, map[string]string{"cpu.max": "100000 0", "memory.max": ""}, resourceLimits{}},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := fstest.MapFS{
				"proc/self/cgroup":    {Data: []byte(test.groups)},
				"proc/self/mountinfo": {Data: []byte(test.mounts)},
			}
			for name, content := range test.files {
				root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(content)}
			}
			if got := readCgroupLimits(root); got != test.expected {
				t.Errorf("got %+v, expected %+v", got, test.expected)
			}
		})
	}
}

func TestRecordReportsCoresAndMemory(t *testing.T) {
	ctx := context.Background()
	if r := Start(ctx).Record(ctx); r.Cores <= 0 || r.Memory == 0 || r.OS == "" || r.Steal < 0 || r.Steal > 1 {
		t.Errorf("implausible record %+v", r)
	}
}

func TestComparableNamesTheDifference(t *testing.T) {
	here := Record{OS: "linux", Arch: "amd64", CPU: "EPYC", Cores: 4}
	for expected, other := range map[string]Record{
		``: {OS: "linux", Arch: "amd64", CPU: "EPYC", Cores: 4, Memory: 1, Load: 9, Toolchain: "go1.27"},
		`different operating systems: "linux" and "darwin"`: {OS: "darwin", Arch: "amd64", CPU: "EPYC", Cores: 4},
		`different architectures: "amd64" and "386"`:        {OS: "linux", Arch: "386", CPU: "EPYC", Cores: 4},
		`different CPUs: "EPYC" and "Xe\non"`:               {OS: "linux", Arch: "amd64", CPU: "Xe\non", Cores: 4},
		`different numbers of usable cores: 4 and 1.5`:      {OS: "linux", Arch: "amd64", CPU: "EPYC", Cores: 1.5},
		`the CPU model of one machine is unknown`:           {OS: "linux", Arch: "amd64", Cores: 4},
	} {
		if reason, ok := here.Comparable(other); reason != expected || ok != (expected == "") {
			t.Errorf("got %q, %v; expected %q", reason, ok, expected)
		}
	}
	if _, ok := (Record{}).Comparable(Record{}); ok {
		t.Error("two unknown machines are comparable")
	}
}
