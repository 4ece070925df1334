package attribution_test

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"
	"time"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/internal/attribution"
)

// newTree holds app/app.go, with these lines from its second on.
func newTree(lines ...string) attribution.Tree {
	return attribution.Tree{Dir: "/tmp/copy", Files: fstest.MapFS{
		"app/go.mod": {Data: []byte("module example.com/app\n")},
		"app/app.go": {Data: []byte("package app\n" + strings.Join(lines, "\n") + "\n")},
	}}
}

// stacks counts calls, outermost first. "F:3" is at a line of app.go, and a
// first word "untimed" is the recorder's label.
type stacks map[string]int64

const ops = 1000

func newRecording(counts stacks, bytesEach int64) attribution.Recording {
	kind := &profile.ValueType{Type: "samples", Unit: "count"}
	mapping := &profile.Mapping{ID: 1, File: "/tmp/copy/app.test"}
	p := &profile.Profile{SampleType: []*profile.ValueType{kind, kind}, PeriodType: kind, Period: 1, Mapping: []*profile.Mapping{mapping}}
	for _, stack := range slices.Sorted(maps.Keys(counts)) {
		s := &profile.Sample{Value: []int64{counts[stack], counts[stack] * bytesEach}}
		for _, call := range slices.Backward(strings.Fields(stack)) {
			if call == "untimed" {
				s.Label = map[string][]string{"fathom": {call}}
				continue
			}
			id := uint64(len(p.Function) + 1)
			name, number, own := strings.Cut(call, ":")
			f := &profile.Function{ID: id, Name: name, Filename: "/tmp/goroot/src/lib.go"}
			if own {
				f.Name, f.Filename = "example.com/app."+name, "example.com/app@v0.0.0/app.go"
			}
			line, _ := strconv.ParseInt(number, 10, 64)
			location := &profile.Location{ID: id, Mapping: mapping, Line: []profile.Line{{Function: f, Line: line}}}
			p.Function, p.Location, s.Location = append(p.Function, f), append(p.Location, location), append(s.Location, location)
		}
		p.Sample = append(p.Sample, s)
	}
	var data bytes.Buffer
	if err := p.Write(&data); err != nil {
		panic(err)
	}
	return attribution.Recording{Parts: [][]byte{data.Bytes()}, Ops: ops}
}

// newCPURecording has a sample for each 10 ns of an operation, on one busy core.
func newCPURecording(counts stacks) attribution.Recording {
	r := newRecording(counts, 0)
	for stack, n := range counts {
		r.CPU += time.Duration(n * 10 * ops)
		if !strings.HasPrefix(stack, "untimed") {
			r.TimedCPU += time.Duration(n * 10 * ops)
		}
	}
	r.Elapsed = r.TimedCPU
	return r
}

// newWaitingRecording counts the goroutines found in 200 snapshots.
func newWaitingRecording(counts stacks) attribution.Recording {
	r := newRecording(counts, 0)
	r.Parts = append(r.Parts, slices.Repeat(newRecording(nil, 0).Parts, 199)...)
	return r
}

func newEmptyAllocationRecordings() attribution.Recordings {
	return attribution.Recordings{newRecording(nil, 0), newRecording(nil, 0)}
}
