package process

import (
	"fmt"
	"math/rand/v2"

	"golang.org/x/sys/unix"
)

// On Linux the marker is the soft value of RLIMIT_LOCKS, which the kernel does not
// enforce. Unlike an environment variable it survives env -i and a rewritten argv.

const listMarkedFunction = `list_marked() { grep -ls "^Max file locks  *$1 " /proc/[0-9]*/limits | cut -d/ -f3; }`

// Markers lie in [minMarker, 2*minMarker-1), which fits a 32-bit limit.
const minMarker = 1 << 30

func newMarker() int { return minMarker + rand.IntN(minMarker-1) }

func hasMarker() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil && limit.Cur >= minMarker && limit.Cur < 2*minMarker-1
}

func setMarker(marker int) error {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_LOCKS, &limit)
	if err == nil {
		limit.Cur = uint64(marker)
		err = unix.Setrlimit(unix.RLIMIT_LOCKS, &limit)
	}
	if err != nil {
		return fmt.Errorf("setting RLIMIT_LOCKS to %d: %w", marker, err)
	}
	return nil
}
