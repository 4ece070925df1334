package host

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// resourceLimits are the limits that control groups impose on this process. Zero means no limit.
type resourceLimits struct {
	cores  float64
	memory uint64
}

// minLimit returns the smaller of two limits, where zero is no limit.
func minLimit[T float64 | uint64](a, b T) T {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// readCgroupLimits reads both cgroup versions, because a host may mix them. The limits of a group's ancestors
// apply to it too.
func readCgroupLimits(root fs.FS) resourceLimits {
	var l resourceLimits
	for _, dir := range listCgroupDirectories(root) {
		// "max" and -1, the two spellings of no limit, both read as zero.
		readNumber := func(file string, field int) uint64 {
			fields := strings.Fields(readText(root, path.Join(dir, file)))
			if field >= len(fields) {
				return 0
			}
			n, _ := strconv.ParseUint(fields[field], 10, 64)
			return n
		}
		applyQuota := func(quota, period uint64) {
			if period > 0 {
				l.cores = minLimit(l.cores, float64(quota)/float64(period))
			}
		}
		applyQuota(readNumber("cpu.max", 0), readNumber("cpu.max", 1))
		applyQuota(readNumber("cpu.cfs_quota_us", 0), readNumber("cpu.cfs_period_us", 0))
		l.memory = minLimit(l.memory, readNumber("memory.max", 0))
		l.memory = minLimit(l.memory, readNumber("memory.limit_in_bytes", 0))
	}
	return l
}

// listCgroupDirectories lists the directories of this process's groups and of their visible ancestors.
func listCgroupDirectories(root fs.FS) []string {
	// Version 2 has the one group, under the empty controller name.
	groups := map[string]string{}
	for line := range strings.Lines(readText(root, "/proc/self/cgroup")) {
		if parts := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); len(parts) == 3 {
			for controller := range strings.SplitSeq(parts[1], ",") {
				groups[controller] = parts[2]
			}
		}
	}

	var dirs []string
	for _, m := range listCgroupMounts(root) {
		group, isMember := groups[m.controller]
		// A container may have only its own part of the hierarchy mounted.
		relativePath, isVisible := strings.CutPrefix(group+"/", strings.TrimSuffix(m.root, "/")+"/")
		if !isMember || !isVisible || slices.Contains(strings.Split(relativePath, "/"), "..") {
			continue
		}
		for relativePath = path.Clean("/" + relativePath); relativePath != "/"; relativePath = path.Dir(relativePath) {
			dirs = append(dirs, path.Join(m.mountPoint, relativePath))
		}
		dirs = append(dirs, m.mountPoint)
	}
	return dirs
}

// A cgroupMount exposes the group named root, of one controller, at mountPoint.
type cgroupMount struct{ controller, root, mountPoint string }

func listCgroupMounts(root fs.FS) []cgroupMount {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
	var mounts []cgroupMount
	for line := range strings.Lines(readText(root, "/proc/self/mountinfo")) {
		// ID PARENT DEVICE ROOT POINT OPTIONS… - TYPE SOURCE OPTIONS
		before, after, _ := strings.Cut(line, " - ")
		mountFields, filesystemFields := strings.Fields(before), strings.Fields(after)
		if len(mountFields) < 5 || len(filesystemFields) < 2 {
			continue
		}
		addMount := func(controller string) {
			mounts = append(mounts, cgroupMount{controller, unescape(mountFields[3]), unescape(mountFields[4])})
		}
		switch filesystemFields[0] {
		case "cgroup2":
			addMount("")
		case "cgroup":
			for option := range strings.SplitSeq(filesystemFields[len(filesystemFields)-1], ",") {
				if option == "cpu" || option == "memory" {
					addMount(option)
				}
			}
		}
	}
	return mounts
}

// readText returns "" for a missing file, because most groups set few limits.
func readText(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, strings.TrimPrefix(name, "/"))
	return string(data)
}
