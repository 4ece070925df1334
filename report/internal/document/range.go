package document

import "math"

// A Range is the closed interval of values that a chart or a sparkline covers.
type Range struct{ Low, High float64 }

// ComputeRange returns the range of the finite values, widened if necessary to
// minSpan times their largest magnitude. It returns [0, 1] if all are zero or not finite.
func ComputeRange(values []float64, minSpan float64) Range {
	r := Range{math.Inf(1), math.Inf(-1)}
	for _, v := range values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			r = Range{min(r.Low, v), max(r.High, v)}
		}
	}
	if r.Low > r.High || r == (Range{}) {
		return Range{0, 1}
	}
	if deficit := minSpan*max(math.Abs(r.Low), math.Abs(r.High)) - (r.High - r.Low); deficit > 0 {
		return Range{r.Low - deficit/2, r.High + deficit/2}
	}
	return r
}

// AddPadding returns r widened at both ends, so that marks and labels do not touch the chart's edges.
func (r Range) AddPadding() Range {
	margin := (r.High - r.Low) / 12
	return Range{r.Low - margin, r.High + margin}
}

// Normalize returns the position of v in r, clamped to [0, 1].
func (r Range) Normalize(v float64) float64 { return ClampFraction((v - r.Low) / (r.High - r.Low)) }

// ClampFraction limits fraction to [0, 1]. It returns 0 for NaN.
func ClampFraction(fraction float64) float64 {
	if fraction > 0 {
		return min(fraction, 1)
	}
	return 0
}

// ComputeTickStep returns the smallest step that divides r into at most
// maxParts parts and is 1, 2 or 5 times a power of ten.
func (r Range) ComputeTickStep(maxParts int) float64 {
	minStep := (r.High - r.Low) / float64(maxParts)
	power := math.Pow(10, math.Floor(math.Log10(minStep)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= minStep {
			return multiple * power
		}
	}
	return 10 * power
}

// ListTicks returns at most maxTicks multiples of the tick step that lie in r.
func (r Range) ListTicks(maxTicks int) (ticks []float64) {
	step := r.ComputeTickStep(maxTicks)
	for i := range maxTicks {
		if v := (math.Ceil(r.Low/step) + float64(i)) * step; v <= r.High {
			ticks = append(ticks, v)
		}
	}
	return ticks
}
