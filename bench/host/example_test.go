package host_test

import (
	"fmt"

	"github.com/org/fathom-bench/bench/host"
)

func ExampleRecord_Comparable() {
	then := host.Record{OS: "linux", Arch: "amd64", CPU: "AMD EPYC 7763", Cores: 4}
	now := then
	now.Cores = 2
	fmt.Println(then.Comparable(now))
	// Output: different numbers of usable cores: 4 and 2 false
}
