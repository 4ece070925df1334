package trace_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/executor/trace"
)

func TestTimelineIsRelativeToFirstMeasuredCall(t *testing.T) {
	const read, glob, grep, shell, ms = 0, 1, 2, 3, time.Millisecond
	expected := []trace.Call{
		{Tool: read, End: 10 * ms}, {Tool: read, Start: 2 * ms, End: 6 * ms}, {Tool: grep, Start: 6 * ms, End: 30 * ms},
		{Tool: shell, Start: 30 * ms, End: 50 * ms}, {Tool: glob, Start: 1000 * ms, End: 1002 * ms},
	}
	if diff := cmp.Diff(expected, summarizeTrace(t, createTrace(t, getSampleBatches()...)).Timeline); diff != "" {
		t.Error(diff)
	}
}
