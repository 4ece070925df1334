// Package host describes the machine that a run executes on, and its noise.
package host

import "fmt"

// A Record describes the machine during one run. Unknown fields are zero.
type Record struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
	CPU  string `json:"cpu"`
	// Cores is the number of cores that the run may use, after affinity and cgroup quota.
	Cores float64 `json:"cores"`
	// Memory is in bytes, after any cgroup limit.
	Memory uint64 `json:"memory"`
	// Load is the one-minute load average when the run began.
	Load float64 `json:"load"`
	// Steal is the share of CPU time that the hypervisor withheld during the run.
	Steal float64 `json:"steal"`
	// Toolchain built the measured code, such as "go1.26.8".
	Toolchain string `json:"toolchain"`
	// Noise is the typical difference between two consecutive samples of the
	// same code during the run, as a fraction.
	Noise float64 `json:"noise"`
}

// Comparable reports whether times measured on r and on other can be compared.
// If not, reason names the difference in one line, with r's side first.
// An unknown CPU matches nothing, not even another unknown one.
func (r Record) Comparable(other Record) (reason string, ok bool) {
	switch {
	case r.CPU == "" || other.CPU == "":
		return "the CPU model of one machine is unknown", false
	case r.OS != other.OS:
		return fmt.Sprintf("different operating systems: %q and %q", r.OS, other.OS), false
	case r.Arch != other.Arch:
		return fmt.Sprintf("different architectures: %q and %q", r.Arch, other.Arch), false
	case r.CPU != other.CPU:
		return fmt.Sprintf("different CPUs: %q and %q", r.CPU, other.CPU), false
	case r.Cores != other.Cores:
		return fmt.Sprintf("different numbers of usable cores: %g and %g", r.Cores, other.Cores), false
	}
	return "", true
}
