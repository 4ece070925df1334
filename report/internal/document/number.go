package document

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/org/fathom-bench/bench"
)

// FormatQuantity returns v in unit, scaled to about three significant digits, with v as its sort
// key.
func FormatQuantity(v float64, unit string) Text { return formatScaled(v, unit).SetSortKey(v) }

func formatScaled(v float64, unit string) Text {
	if unit = strings.TrimSuffix(unit, "/op"); unit == "bytes" {
		unit = "B"
	}
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return Join(" ", NewLiteralf("%g", v), NewProse(unit))
	case v == 1 && slices.Contains([]string{"allocs", "calls", "tokens", "turns"}, unit):
		return NewLiteral("1 " + strings.TrimSuffix(unit, "s"))
	case unit == "USD":
		return NewLiteral(bench.FormatDollars(v))
	case unit == bench.Nanoseconds && math.Abs(v) >= 1e12:
		return NewLiteral(FormatNumber(v/1e9) + " s")
	case unit == bench.Nanoseconds && math.Abs(v) < 1:
		return NewLiteral(FormatNumber(v) + " ns")
	case unit == bench.Nanoseconds:
		digits, prefix := splitUnitPrefix(v/1e9, benchunit.Decimal)
		return NewLiteral(digits + " " + prefix + "s")
	case (unit == "B" || strings.HasPrefix(unit, "B/")) && math.Abs(v) >= 1024:
		digits, prefix := splitUnitPrefix(v, benchunit.Binary)
		return Concat(NewLiteral(digits+" "), NewProse(prefix+unit))
	}
	return Join(" ", NewLiteral(FormatNumber(v)), NewProse(unit))
}

// FormatDifference is [FormatQuantity] with a plus sign on a positive v.
func FormatDifference(v float64, unit string) Text {
	t := FormatQuantity(v, unit)
	if v > 0 && !math.IsInf(v, 0) {
		t[0].Content = "+" + t[0].Content
	}
	return t
}

// FormatNumber returns v with about three significant digits. Integers below 100,000 stay exact,
// so that counts such as 1,001 and 1,004 differ.
func FormatNumber(v float64) string {
	switch magnitude := math.Abs(v); {
	case magnitude >= 1e5 && magnitude < 1e15:
		digits, prefix := splitUnitPrefix(v, benchunit.Decimal)
		return digits + prefix
	case magnitude >= 100 && magnitude < 1e5:
		return FormatInteger(int(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

func splitUnitPrefix(v float64, class benchunit.Class) (digits, prefix string) {
	s := benchunit.CommonScale([]float64{v}, class)
	// Drop benchunit's fourth digit, which is more precise than any confidence interval.
	return strconv.FormatFloat(v/s.Factor, 'f', s.Prec-1, 64), s.Prefix
}

// FormatInteger returns n with commas as thousands separators.
func FormatInteger(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// FormatCount returns n followed by noun in the singular or plural, such as "1 row" or "2 rows".
func FormatCount(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return FormatInteger(n) + " " + noun + "s"
}

// FormatPercent returns fraction as a percentage with at most one decimal place.
func FormatPercent(fraction float64) string {
	if fraction > 0 && fraction < 0.0005 {
		return strconv.FormatFloat(100*fraction, 'g', 1, 64) + "%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*fraction, 'f', 1, 64), ".0") + "%"
}

// FormatSignedPercent returns fraction as a percentage with its sign.
func FormatSignedPercent(fraction float64) string {
	switch magnitude := math.Abs(fraction); {
	case magnitude < 0.0005:
		return "0.0%"
	case magnitude >= 1 && magnitude < 1e6:
		return fmt.Sprintf("%+.0f%%", 100*fraction)
	case magnitude >= 1e6:
		return fmt.Sprintf("%+.3g%%", 100*fraction)
	case fraction > 0:
		return "+" + strconv.FormatFloat(100*fraction, 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(100*fraction, 'f', 1, 64) + "%"
}

// FormatRatio returns ratio as a multiple, such as "3.2×".
func FormatRatio(ratio float64) string {
	if ratio >= 99.95 {
		return FormatNumber(ratio) + "×"
	}
	return fmt.Sprintf("%.1f×", ratio)
}

// FormatCostChange returns change as a signed percentage. If better is Higher it appends "cost",
// because a falling rate has a positive change.
func FormatCostChange(change float64, better bench.Direction) Text {
	if better == bench.Higher {
		return NewLiteral(FormatSignedPercent(change) + " cost")
	}
	return NewLiteral(FormatSignedPercent(change))
}

// InvertChange returns the relative change of 1/x, given the relative change of x. It converts a
// change in cost to the change in a value for which higher is better.
func InvertChange(cost float64) float64 { return 1/(1+cost) - 1 }
