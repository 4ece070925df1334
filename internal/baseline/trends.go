package baseline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/trend"
)

// listMachineLabels returns a label for the kind of machine of each run. Times with different labels form separate
// series.
func (h History) listMachineLabels() []string {
	names := make([]string, len(h.Runs))
	for i, run := range h.Runs {
		names[i] = formatMachineLabel(run.Host)
	}
	return names
}

func formatMachineLabel(r host.Record) string {
	return fmt.Sprintf("%s, %g cores, %s/%s", cmp.Or(r.CPU, "unknown CPU"), r.Cores, r.OS, r.Arch)
}

// groupPointsByMachine returns a metric's points for each kind of machine, the longest first.
func (h History) groupPointsByMachine(s Series, m bench.Metric, machines []string) (all []bench.Trend) {
	for i, value := range s.Values {
		if value == nil {
			continue
		}
		cpu := machines[i]
		if m.Kind == bench.Count || m.AnyHost {
			cpu = bench.AnyCPU
		}
		index := slices.IndexFunc(all, func(t bench.Trend) bool { return t.CPU == cpu })
		if index < 0 {
			index, all = len(all), append(all, bench.Trend{CPU: cpu})
		}
		all[index].Points = append(all[index].Points, bench.Point{Commit: h.Runs[i].Commit, Saved: h.Runs[i].Saved, Value: *value})
	}
	slices.SortStableFunc(all, func(a, b bench.Trend) int { return len(b.Points) - len(a.Points) })
	return all
}

func detectChanges(t *bench.Trend, m bench.Metric, opts bench.Options, key bench.Key) {
	rule := opts.Rules.For(key)
	values := make([]float64, len(t.Points))
	for i, point := range t.Points {
		values[i] = point.Value
	}
	steps, creep := trend.New(values, cmp.Or(rule.Better, m.Better)).DetectChanges(*cmp.Or(rule.Tolerance, &opts.Tolerance))
	// A difference below m.Floor does not count as a change.
	isBelowFloor := func(s bench.Step) bool { return max(s.To-s.From, s.From-s.To) < m.Floor }
	t.Steps = slices.DeleteFunc(steps, isBelowFloor)
	if creep != nil && !isBelowFloor(*creep) {
		t.Creep = creep
	}
}

// JoinSnapshots merges the baselines of found that were saved only once, such as one for each release, into one
// history in their given order. A baseline with several runs remains separate. names lists the merged baselines.
func JoinSnapshots(found []Named) (joined []Named, names []string) {
	var columns []column
	merged := new(Baseline)
	latest := map[bench.Key]int{}
	for _, b := range found {
		if len(b.History.Runs) > 1 || b.HistoryErr != nil {
			joined = append(joined, b)
			continue
		}
		names, columns = append(names, b.Name), append(columns, b.History.listColumns()...)
		for _, r := range b.Results.Results {
			if i, known := latest[r.Key()]; known {
				merged.Results.Results[i] = r
			} else {
				latest[r.Key()], merged.Results.Results = len(latest), append(merged.Results.Results, r)
			}
		}
	}
	if len(names) < 2 {
		return found, nil
	}
	merged.History = buildBoundedHistory(columns)
	return append(joined, Named{names[0] + " to " + names[len(names)-1], merged}), names
}

// ListTrends returns the history of each tested metric of b that opts selects.
func (b *Baseline) ListTrends(opts bench.Options) (all []bench.HistorySeries) {
	machines, series := b.History.listMachineLabels(), b.History.indexSeries()
	for _, r := range b.Results.Results {
		if r.Kind == bench.Info || (opts.Filter != nil && !opts.Filter(r.Suite, r.Name)) {
			continue
		}
		for _, t := range b.History.groupPointsByMachine(series[r.Key()], r.Metric, machines) {
			detectChanges(&t, r.Metric, opts, r.Key())
			all = append(all, bench.HistorySeries{Suite: r.Suite, Metric: r.Metric, Trend: t})
		}
	}
	return all
}

func (h History) indexSeries() map[bench.Key]Series {
	series := make(map[bench.Key]Series, len(h.Series))
	for _, s := range h.Series {
		series[s.getKey()] = s
	}
	return series
}

// AddTrends sets Trend on rows until a limit on the total number of points is reached. Rows that changed or have
// creep come first.
func (h History) AddTrends(rows []bench.Row, opts bench.Options) {
	machines, series := h.listMachineLabels(), h.indexSeries()
	remainingPoints := 20_000
	type rowTrend struct {
		row   *bench.Row
		trend *bench.Trend
	}
	var changed, unchanged []rowTrend
	for i, row := range rows {
		trends := h.groupPointsByMachine(series[row.Key()], row.Metric, machines)
		if len(trends) == 0 || len(trends[0].Points) < 2 || row.Kind == bench.Info {
			continue
		}
		p := rowTrend{&rows[i], &trends[0]}
		detectChanges(p.trend, row.Metric, opts, row.Key())
		if row.Verdict != verdict.Unchanged || p.trend.Creep != nil {
			changed = append(changed, p)
		} else {
			unchanged = append(unchanged, p)
		}
	}
	for _, p := range append(changed, unchanged...) {
		if remainingPoints -= len(p.trend.Points); remainingPoints < 0 {
			return
		}
		p.row.Trend = p.trend
	}
}
