package formats

import (
	"strings"
	"testing"
)

func TestCollectorStopsAtMetricLimit(t *testing.T) {
	c := newCollector("", "big.txt", Options{})
	c.seriesCount = maxResults - 1
	for _, name := range []string{"last", "one too many", "another"} {
		c.addSample(0, benchmarkID{name: name}, 1, "ns")
	}
	if c.err == nil || !strings.Contains(c.err.Error(), "big.txt:1: more than the 500000 different metrics") || len(c.benchmarks) != 2 {
		t.Errorf("kept %d benchmarks, with the error %v", len(c.benchmarks), c.err)
	}
}
