package baseline

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
)

// A history holds up to maxHistoryRuns runs. It holds fewer, down to minHistoryRuns, if it would exceed
// maxHistoryValues.
const (
	maxHistoryRuns   = 200
	minHistoryRuns   = 40
	maxHistoryValues = 300_000
)

// History holds the latest runs, oldest first.
type History struct {
	Runs   []Run    `json:"runs"`
	Series []Series `json:"series"`
}

// A Run is where and when one column of the history was measured.
type Run struct {
	Commit string      `json:"commit,omitempty"`
	Saved  time.Time   `json:"saved"`
	Host   host.Record `json:"host"`
}

// A Series is one metric's value in each run, or null where the run lacked it.
type Series struct {
	Suite  string     `json:"suite"`
	Name   string     `json:"name"`
	Unit   string     `json:"unit"`
	Values []*float64 `json:"values"`
}

func (s Series) getKey() bench.Key { return bench.Key{Suite: s.Suite, Name: s.Name, Unit: s.Unit} }

// roundToDigits rounds value to digits significant digits, to keep files small. Integers below one million are
// unchanged.
func roundToDigits(value float64, digits int) float64 {
	if value == float64(int64(value)) && value < 1e6 { // may be an exact count
		return value
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return value
}

// buildSingleRunHistory returns the history of b's run alone.
func (b *Baseline) buildSingleRunHistory() *History {
	h := &History{Runs: []Run{{b.Commit, b.Saved, b.Host}}}
	for _, r := range b.listRuns()[0].Results.Results {
		h.Series = append(h.Series, Series{r.Suite, r.Name, r.Unit, []*float64{new(roundToDigits(r.Value, 4))}})
	}
	return h
}

// A column is one run of one history.
type column struct {
	*History
	index int
}

func (c column) getRun() Run { return c.Runs[c.index] }

func (h *History) listColumns() []column {
	all := make([]column, len(h.Runs))
	for i := range all {
		all[i] = column{h, i}
	}
	return all
}

// mergeColumns returns each distinct run of histories. The runs of the first history keep their order, and the
// others are inserted by their Saved time.
func mergeColumns(histories []*History) (all []column) {
	for _, h := range histories {
		known := slices.Clone(all)
		for _, c := range h.listColumns() {
			run := c.getRun()
			isSameRun := func(k column) bool {
				other := k.getRun()
				return other.Commit == run.Commit && other.Saved.Equal(run.Saved) && other.Host == run.Host
			}
			if slices.ContainsFunc(known, isSameRun) {
				continue
			}
			insertIndex := len(all)
			for len(known) > 0 && insertIndex > 0 && all[insertIndex-1].getRun().Saved.After(run.Saved) {
				insertIndex--
			}
			all = slices.Insert(all, insertIndex, c)
		}
	}
	return all
}

// buildHistory returns a history of columns, without the metrics that have no value in any of them.
func buildHistory(columns []column) History {
	next := History{Series: []Series{}}
	index := map[bench.Key]int{}
	indexPairs := map[*History][][2]int{}
	var sources []*History
	for to, c := range columns {
		if indexPairs[c.History] == nil {
			sources = append(sources, c.History)
		}
		next.Runs, indexPairs[c.History] = append(next.Runs, c.getRun()), append(indexPairs[c.History], [2]int{c.index, to})
	}
	for _, h := range sources {
		for _, s := range h.Series {
			if !slices.ContainsFunc(indexPairs[h], func(indexPair [2]int) bool { return s.Values[indexPair[0]] != nil }) {
				continue
			}
			i, known := index[s.getKey()]
			if !known {
				i, index[s.getKey()] = len(next.Series), len(next.Series)
				next.Series = append(next.Series, Series{s.Suite, s.Name, s.Unit, make([]*float64, len(columns))})
			}
			for _, indexPair := range indexPairs[h] {
				next.Series[i].Values[indexPair[1]] = s.Values[indexPair[0]]
			}
		}
	}
	return next
}

// buildBoundedHistory is buildHistory for as many of the latest columns as a history may hold.
func buildBoundedHistory(columns []column) History {
	h := buildHistory(columns[max(0, len(columns)-maxHistoryRuns):])
	if maxRunCount := max(minHistoryRuns, maxHistoryValues/max(1, len(h.Series))); len(h.Runs) > maxRunCount {
		return buildHistory(h.listColumns()[len(h.Runs)-maxRunCount:])
	}
	return h
}

// SortByCommits sorts the runs of commits, which are given newest first, into commit order. The run of one push can finish
// after that of a later push.
func (h *History) SortByCommits(commits []string) {
	getCommitIndex := func(c column) int { return slices.Index(commits, c.getRun().Commit) }
	columns := h.listColumns()
	listed := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return getCommitIndex(c) < 0 })
	slices.SortStableFunc(listed, func(a, b column) int { return getCommitIndex(b) - getCommitIndex(a) })
	for i, c := range columns {
		if getCommitIndex(c) >= 0 {
			columns[i], listed = listed[0], listed[1:]
		}
	}
	*h = buildHistory(columns)
}

// NewValueLookup returns a function that lists a metric's values in the runs on hosts comparable to machine.
func (h History) NewValueLookup(machine host.Record) func(bench.Key) []float64 {
	isComparable := make([]bool, len(h.Runs))
	for i, run := range h.Runs {
		_, isComparable[i] = run.Host.Comparable(machine)
	}
	values := map[bench.Key][]float64{}
	for _, s := range h.Series {
		for i, value := range s.Values {
			if value != nil && isComparable[i] {
				values[s.getKey()] = append(values[s.getKey()], *value)
			}
		}
	}
	return func(key bench.Key) []float64 { return values[key] }
}

func (h History) validate() error {
	const maxRunCount = 10 * maxHistoryRuns
	if len(h.Runs) == 0 || len(h.Runs) > maxRunCount {
		return fmt.Errorf("it has %d runs", len(h.Runs))
	}
	for _, s := range h.Series {
		if len(s.Values) != len(h.Runs) {
			return fmt.Errorf("%q has %d values for %d runs", s.Name, len(s.Values), len(h.Runs))
		}
	}
	return nil
}
