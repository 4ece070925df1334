package document

import (
	"math"
	"time"

	"github.com/org/fathom-bench/bench"
)

const (
	// maxSparklineWidth is the maximum number of characters in a sparkline.
	maxSparklineWidth = 20
	// SparklineLevels holds the characters of a sparkline, lowest first.
	SparklineLevels = "▁▂▃▄▅▆▇█"
	// MinTrendSpan is the minimum vertical range of a trend, as a fraction of its values, so that
	// noise is not magnified.
	MinTrendSpan = 0.2
)

// FormatSparkline returns points as block characters. If there are more points than characters,
// each character shows the mean of consecutive points.
func FormatSparkline(points []bench.Point) Text {
	if len(points) < 2 {
		return nil
	}
	means := make([]float64, min(len(points), maxSparklineWidth))
	for i := range means {
		means[i] = computeMean(points[i*len(points)/len(means) : (i+1)*len(points)/len(means)])
	}
	levels, bounds := []rune(SparklineLevels), ComputeRange(means, MinTrendSpan)
	line := make([]rune, len(means))
	for i, v := range means {
		line[i] = levels[int(math.Round(bounds.Normalize(v)*float64(len(levels)-1)))]
	}
	return NewLiteral(string(line))
}

func computeMean(points []bench.Point) (mean float64) {
	for _, point := range points {
		mean += point.Value / float64(len(points))
	}
	return mean
}

// ListValidSteps returns the steps of t that lie between two points, oldest first.
func ListValidSteps(t *bench.Trend) (steps []bench.Step) {
	last := 0
	for _, step := range t.Steps {
		if step.At > last && step.At < len(t.Points) {
			steps, last = append(steps, step), step.At
		}
	}
	return steps
}

// GetStepTone returns Success if step lowered the cost, and Failure otherwise.
func GetStepTone(step bench.Step) Tone {
	if step.Change < 0 {
		return Success
	}
	return Failure
}

// FormatStep returns the change in cost at step, for a metric whose direction is better.
func FormatStep(step bench.Step, better bench.Direction) Text {
	if step.Change == 0 {
		return NewLiteral("from zero").WithTone(Failure)
	}
	return FormatCostChange(step.Change, better).WithTone(GetStepTone(step))
}

// FormatCommit returns the abbreviated commit hash of p.
func FormatCommit(p bench.Point) Text {
	const digits = 12
	return NewCode(p.Commit[:min(len(p.Commit), digits)])
}

// FormatDate returns the UTC date on which p was saved, or nil if that is unknown.
func FormatDate(p bench.Point) Text {
	if p.Saved.IsZero() {
		return nil
	}
	return NewLiteral(p.Saved.UTC().Format(time.DateOnly)).SetSortKey(float64(p.Saved.Unix()))
}

// FormatPoint returns the commit and the date of p, omitting either if it is unknown.
func FormatPoint(p bench.Point) Text { return Join(" ", FormatCommit(p), FormatDate(p)) }
