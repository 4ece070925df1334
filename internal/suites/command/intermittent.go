package command

import "github.com/org/fathom-bench/bench"

type metricID struct{ name, unit string }

// A reportCounter counts the runs of one case, and those that reported each metric.
type reportCounter struct {
	runCount int
	counts   map[metricID]int
}

func (c *reportCounter) addMetric(m bench.Metric) { c.counts[metricID{m.Name, m.Unit}]++ }

// listIntermittent returns the metrics that some runs reported and others did not.
func (c *reportCounter) listIntermittent() (metrics []bench.Metric) {
	for id, count := range c.counts {
		if count < c.runCount {
			metrics = append(metrics, bench.Metric{Name: id.name, Unit: id.unit})
		}
	}
	return metrics
}
