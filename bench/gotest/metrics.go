package gotest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/bench"
)

// The units of package testing.
const (
	timeUnit   = "ns/op"
	bytesUnit  = "B/op"
	allocsUnit = "allocs/op"
)

// parseBatchReply parses the driver's "ran" reply for a batch of ops operations. overrides holds the standard
// units that the benchmark reports itself.
func parseBatchReply(reply string, ops int64, overrides map[string]bool) (bench.Sample, error) {
	var duration, allocs, bytes, scannableBytes, heapHeadroom float64
	fields := strings.Fields(reply)
	numbers := []*float64{&duration, &allocs, &bytes, &scannableBytes, &heapHeadroom}
	if len(fields) < len(numbers) {
		return bench.Sample{}, fmt.Errorf("the benchmark process sent %q, which is not a result", reply)
	}
	for i, number := range numbers {
		var err error
		if *number, err = strconv.ParseFloat(fields[i], 64); err != nil {
			return bench.Sample{}, fmt.Errorf("the benchmark process sent %q: %w", reply, err)
		}
	}
	reported, err := parseMetrics(fields[len(numbers):], ops)
	elapsed := bench.Measurement{Unit: bench.Nanoseconds, Kind: bench.Noisy, Total: duration, Ops: float64(ops)}
	if overrides[timeUnit] {
		elapsed.Kind = bench.Info // the benchmark reports its own ns/op, which is evaluated instead
	}
	sample := bench.Sample{Measurements: []bench.Measurement{elapsed}, Period: estimateGCPeriod(elapsed, bytes, scannableBytes, heapHeadroom)}
	for _, count := range []bench.Measurement{newMeasurement(bytesUnit, bytes/elapsed.Ops, ops), newMeasurement(allocsUnit, allocs/elapsed.Ops, ops)} {
		if !overrides[count.Unit] {
			sample.Measurements = append(sample.Measurements, count)
		}
	}
	sample.Measurements = append(sample.Measurements, reported...)
	return sample, err
}

// estimateGCPeriod returns the number of operations between garbage collections, or 0 if collection is a
// negligible fraction of their time.
func estimateGCPeriod(elapsed bench.Measurement, allocated, scannableBytes, heapHeadroom float64) int64 {
	const markNanosPerByte, nanosPerCycle, minGCFraction = 1.0, 100e3, 0.04
	if !(allocated > 0 && heapHeadroom > 0) {
		return 0
	}
	batchCount := heapHeadroom / allocated
	if scannableBytes*markNanosPerByte+nanosPerCycle < minGCFraction*batchCount*elapsed.Total {
		return 0
	}
	return int64(min(batchCount*elapsed.Ops, math.MaxInt32))
}

// parseMetrics parses fields as the VALUE UNIT pairs of b.ReportMetric.
func parseMetrics(fields []string, ops int64) (measurements []bench.Measurement, err error) {
	for pair := range slices.Chunk(fields, 2) {
		value, err := strconv.ParseFloat(pair[0], 64)
		if err != nil || len(pair) < 2 {
			return nil, fmt.Errorf("the benchmark process sent %q, which is not a metric", strings.Join(pair, " "))
		}
		// Reporting 0 ns/op suppresses the time. A ratio may be NaN or infinite after one operation.
		if (value != 0 || pair[1] != timeUnit) && !math.IsNaN(value) && !math.IsInf(value, 0) {
			measurements = append(measurements, newMeasurement(pair[1], value, ops))
		}
	}
	slices.SortFunc(measurements, func(a, b bench.Measurement) int { return strings.Compare(a.Unit, b.Unit) })
	return measurements, nil
}

// newMeasurement returns value as a measurement over ops operations. It is informational unless Go's conventions
// give unit a direction.
func newMeasurement(unit string, value float64, ops int64) bench.Measurement {
	metric := bench.Metric{Unit: unit, Kind: bench.Noisy}
	switch {
	case unit == bytesUnit:
		metric.Kind, metric.Floor = bench.Count, 8
	case unit == allocsUnit:
		metric.Kind, metric.Floor = bench.Count, 0.5
	case strings.HasSuffix(unit, "/s"), strings.HasSuffix(unit, "/sec"):
		metric.Better = bench.Higher
	case !strings.HasSuffix(unit, "/op") && !strings.HasPrefix(unit, "ns/"):
		metric.Kind = bench.Info
	}
	// The counts include the runtime's allocations for new threads and goroutines.
	runtimeOverhead := map[string]float64{bytesUnit: 8 << 10, allocsUnit: 16}[unit]
	return bench.Measurement{Metric: metric, Total: value * float64(ops), Ops: float64(ops), Stray: runtimeOverhead}
}

// findOverriddenUnits returns the standard units that occur among the b.ReportMetric pairs in reply.
func findOverriddenUnits(reply string) map[string]bool {
	units := map[string]bool{}
	for field := range strings.FieldsSeq(reply) {
		if field == timeUnit || field == bytesUnit || field == allocsUnit {
			units[field] = true
		}
	}
	return units
}
