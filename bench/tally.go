package bench

import (
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/org/fathom-bench/internal/statistics"
)

// record adds one round to each of the trial's series.
func (t *trial) record(taken [2][]slice, took time.Duration) {
	t.rounds++
	t.spent += took
	t.lastRound = took
	columns := map[*series]*[2][]Measurement{}
	for _, side := range []side{head, base} {
		for _, column := range tally(taken[side]) {
			s := t.seriesOf(column[0].Metric)
			if columns[s] == nil {
				columns[s] = new([2][]Measurement)
			}
			columns[s][side] = column
			s.values[side] = append(s.values[side], s.getScale().RoundCount(value(column)))
		}
	}
	var worked time.Duration
	for i, got := range taken[head] {
		if got.wall > 0 { // not what Finish reported
			worked += got.work(i == 0 && !t.cases[head].Fresh)
		}
	}
	for s, c := range columns {
		if s == t.series[0] && s.Unit == Nanoseconds && len(c[head]) > 1 {
			t.noise = append(t.noise, jitter(c[head]))
		}
		if c[base] == nil || c[head] == nil || s.stop != notStopped {
			continue
		}
		round := statistics.Round{Base: s.values[base][len(s.values[base])-1], Head: s.values[head][len(s.values[head])-1]}
		if s.suspected {
			s.confirm = append(s.confirm, round)
		} else {
			s.screen = append(s.screen, round)
			if t.cases[head].Scalable && t.plan.wall < steadySlice && oftenStalled(c[head]) {
				s.typical = append(s.typical, typical(c[head])/typical(c[base]))
			}
		}
		if variance, ok := scatter(c[base], c[head]); ok && !t.plan.cyclic() && s.Kind == Noisy {
			s.scatter = append(s.scatter, variance*float64(worked))
		}
	}
}

// tally sorts the measurements of some slices into a column for each metric.
func tally(taken []slice) (columns [][]Measurement) {
	at := map[Key]int{}
	for _, got := range taken {
		for _, m := range got.Measurements {
			key := Key{Name: m.Name, Unit: m.Unit}
			i, seen := at[key]
			if !seen {
				i, columns = len(columns), append(columns, make([]Measurement, 0, len(taken)))
				at[key] = i
			}
			columns[i] = append(columns[i], m)
		}
	}
	return columns
}

// value is the total cost of a column over its operations.
func value(column []Measurement) float64 {
	var total, ops float64
	for i, cost := range unstalled(column) {
		total, ops = total+cost, ops+column[i].Ops
	}
	return total / ops
}

// unstalled returns each slice's total without its wait for a CPU, or its strays.
// Those are rough estimates, so they take no slice below a usual one; and what
// they leave of a costly slice is the code's own.
func unstalled(column []Measurement) []float64 {
	totals := make([]float64, len(column))
	for i, m := range column {
		totals[i] = (m.Total - m.surelyStalled) / m.Ops
	}
	usual := *computeMedian(totals)
	for i, m := range column {
		totals[i] = m.Total - min(m.Stalled+m.Stray, max(0, m.Total-usual*m.Ops))
	}
	return totals
}

// scatter returns the variance of a round's log ratio that its own slices
// account for. Unlike a process's luck, that shrinks in a longer round.
func scatter(baseColumn, headColumn []Measurement) (variance float64, ok bool) {
	n := min(len(baseColumn), len(headColumn))
	b, h := unstalled(baseColumn)[:n], unstalled(headColumn)[:n]
	meanB, meanH := stat.Mean(b, nil), stat.Mean(h, nil)
	if n < 3 || meanB <= 0 || meanH <= 0 {
		return 0, false
	}
	for i := range h {
		h[i] = h[i]/meanH - b[i]/meanB
	}
	return stat.Variance(h, nil) / float64(n), true
}

// oftenStalled reports whether waits were a quarter of a column's time.
func oftenStalled(column []Measurement) bool {
	var stalled, total float64
	for _, m := range column {
		stalled, total = stalled+m.Stalled, total+m.Total
	}
	return len(column) > 1 && stalled > total/4
}

// typical is the median value in a column.
func typical(column []Measurement) float64 {
	values := make([]float64, len(column))
	for i, m := range column {
		values[i] = m.Total / m.Ops
	}
	return *computeMedian(values)
}

// least is the lowest value in a column.
func least(column []Measurement) float64 {
	lowest := math.Inf(1)
	for _, m := range column {
		lowest = min(lowest, m.Total/m.Ops)
	}
	return lowest
}

// jitter is the mean difference between consecutive slices, as a fraction of their mean.
func jitter(column []Measurement) float64 {
	var steps, total float64
	for i, m := range column[1:] {
		previous := column[i].Total / column[i].Ops
		steps += math.Abs(m.Total/m.Ops - previous)
		total += (m.Total/m.Ops + previous) / 2
	}
	if total <= 0 {
		return 0
	}
	return steps / total
}
