package render

import (
	"math"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
)

func TestComputeMeanConcurrencyWeightsPartialBuckets(t *testing.T) {
	actual := computeMeanConcurrency([]trace.Call{{Start: 5, End: 30}, {Start: 10, End: 20}, {Start: 9995, End: 10000}}, 10000, 1000)
	for bucket, expected := range map[int]float64{0: 0.5, 1: 2, 2: 1, 3: 0, 500: 0, 999: 0.5} {
		if math.Abs(actual[bucket]-expected) > 1e-9 {
			t.Errorf("bucket %d: got %g, expected %g", bucket, actual[bucket], expected)
		}
	}
}

func TestAppendFramesLimitsDepthAndClipsCallees(t *testing.T) {
	root := bench.Frame{Head: 1}
	for range 100000 {
		root = bench.Frame{Function: root.Function, Calls: []bench.Frame{root, root}}
	}
	if frames := appendFrames(nil, &root, 0, 0, 1); len(frames) != maxFrameDepth {
		t.Errorf("got %d frames, expected one at each of %d depths", len(frames), maxFrameDepth)
	}
}

func TestPathDataClampsXAndRoundsYToHalfPixels(t *testing.T) {
	const expected = "M0 3L500 7.5L1000 0M0 8h.01"
	if actual := string(pathData{}.appendLine(-1, 3.1).appendLine(0.5, 7.4).appendLine(2, 0).appendDot(math.NaN(), 7.8)); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
