package profiler_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/executor/profiler"
)

var sink []byte

func allocate(size int) { sink = make([]byte, size) }

func Example() {
	recorder, err := profiler.StartRecorder("allocations")
	if err != nil {
		log.Fatal(err)
	}
	allocate(8192) // set-up
	recorder.Timing(true)
	allocate(4096)
	result := recorder.Stop()

	p, err := profile.Parse(bytes.NewReader(result.Profiles[0]))
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range p.Sample {
		if s.Location[0].Line[0].Function.Name == "github.com/org/fathom-bench/executor/profiler_test.allocate" {
			fmt.Println(s.Value[1], "bytes")
		}
	}
	// Output: 4096 bytes
}
