package formats

import (
	"cmp"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/internal/textfield"
)

// A unit is the parsed form of a unit string.
type unit struct {
	written string
	// name is the canonical unit, and factor converts a value to it.
	name   string
	factor float64
	// better is empty if the unit implies no direction.
	better  bench.Direction
	kind    bench.Kind
	floor   float64
	anyHost bool
	mode    bench.Mode
	// isSigned is set if negative values are valid.
	isSigned bool
}

func (u *unit) createMetric(name string) bench.Metric {
	return bench.Metric{Name: name, Unit: u.name, Better: u.better, Kind: u.kind, Floor: u.floor, Mode: u.mode, AnyHost: u.anyHost}
}

func parseUnit(written string) *unit {
	u := &unit{written: written, name: cmp.Or(strings.TrimSpace(written), "value"), factor: 1, kind: bench.Noisy}
	numerator, denominator, _ := strings.Cut(u.name, "/")
	numerator, denominator = strings.TrimSpace(numerator), strings.TrimSpace(denominator)
	isPerOperation := denominator == "op" || denominator == "iter"
	// A time unit may have a qualifier, as in "cpu-ns".
	qualifier := numerator[:strings.LastIndexByte(numerator, '-')+1]
	duration, size, period := getNanosecondsPerUnit(numerator[len(qualifier):]), getBytesPerUnit(numerator), getNanosecondsPerUnit(denominator)
	switch {
	case period > 0 && size > 0:
		u.name, u.factor, u.better = "MB/s", size*1e3/period, bench.Higher
	case period > 0 && (duration == 0 || numerator != strings.ToLower(numerator)): // "MS/s" is megasamples, not milliseconds
		u.name, u.factor, u.better = numerator+"/s", 1e9/period, bench.Higher
	case strings.EqualFold(u.name, "hz"), strings.HasSuffix(u.name, "_per_second"):
		u.better = bench.Higher
	case duration > 0 && (denominator == "" || isPerOperation):
		u.name, u.factor, u.better = qualifier+bench.Nanoseconds, duration, bench.Lower
	case duration > 0:
		u.name, u.factor, u.better = qualifier+bench.Nanoseconds+"/"+denominator, duration, bench.Lower
	case size > 0 && isPerOperation:
		u.name, u.factor, u.better, u.kind, u.floor = "B/op", size, bench.Lower, bench.Count, 8
	case size > 0 && denominator == "":
		u.name, u.factor = "B", size // no direction: it may be free or used memory
	case numerator == "allocs" && isPerOperation:
		u.name, u.better, u.kind, u.floor = "allocs/op", bench.Lower, bench.Count, 0.5
	case isPerOperation:
		u.better, u.isSigned = bench.Lower, true
	default:
		u.isSigned = true
	}
	return u
}

// parseCostUnit parses written as a non-negative unit of the given kind, for which lower is better.
func parseCostUnit(written string, kind bench.Kind) *unit {
	u := parseUnit(written)
	u.better, u.kind, u.isSigned = bench.Lower, kind, false
	return u
}

// getNanosecondsPerUnit returns the duration of the time unit word, or 0 if word is not one.
func getNanosecondsPerUnit(word string) float64 {
	switch strings.ToLower(word) {
	case "ps", "picoseconds":
		return 1e-3
	case "ns", "nsec", "nanosecond", "nanoseconds":
		return 1
	case "us", "µs", "μs", "usec", "microsecond", "microseconds",
		"┬╡s", "âµs": // µs, as Windows PowerShell misdecodes it
		return 1e3
	case "ms", "msec", "millisecond", "milliseconds":
		return 1e6
	case "s", "sec", "secs", "second", "seconds":
		return 1e9
	case "min", "minute", "minutes":
		return 60e9
	case "hr", "hour", "hours":
		return 3600e9
	}
	return 0
}

// getBytesPerUnit returns the size of the unit symbol, or 0 if symbol is not a size unit.
func getBytesPerUnit(symbol string) float64 {
	switch symbol {
	case "B", "byte", "bytes", "Bytes":
		return 1
	case "kB", "KB":
		return 1e3
	case "MB":
		return 1e6
	case "GB":
		return 1e9
	case "KiB":
		return 1 << 10
	case "MiB":
		return 1 << 20
	case "GiB":
		return 1 << 30
	}
	return 0
}

// addTextSample parses value with [textfield.ParseNumber], and records it as [collector.addSample] does.
func (c *collector) addTextSample(offset int, id benchmarkID, value, unit string) {
	number, ok := textfield.ParseNumber(value)
	if !ok {
		c.recordParseError(offset, "%.200q has the value %.40q, which is not a number such as 1,234.5", id.name, value)
	}
	c.addSample(offset, id, number, unit)
}
