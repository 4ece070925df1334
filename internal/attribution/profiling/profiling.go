// Package profiling profiles both sides of the regressed rows of a comparison,
// after the verdict, and gives each row its [bench.Cause].
package profiling

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/attribution"
)

// Options say what to profile, and for how long.
type Options struct {
	// Pairs are the suites that were compared, which must not be closed yet. Rows of other suites are
	// skipped.
	Pairs []bench.Pair
	// Change holds the source that they were built from.
	Change *attribution.Change
	// Budget limits the total time. The case in progress is completed.
	Budget time.Duration
	// Timeout bounds one sample.
	Timeout  time.Duration
	Progress func(bench.Progress)
}

// A job is one case with regressed rows, which share its profiles.
type job struct {
	pair bench.Pair
	name string
	// time is the case's row of time, whatever its verdict.
	time attribution.Regression
	rows []*bench.Row
}

// ProfileRegressions returns a copy of c in which each regressed row has its cause. The largest
// regressions are profiled first. A failure changes no verdict, and becomes the row's summary.
func ProfileRegressions(ctx context.Context, c *bench.Comparison, opts Options) *bench.Comparison {
	rows := slices.Clone(c.Rows)
	notes := profileRows(ctx, rows, opts)
	causes := map[bench.Key]*bench.Cause{}
	for _, row := range rows {
		causes[row.Key()] = row.Cause
	}
	explained := bench.AttachCauses(c, causes)
	explained.Notes = slices.Concat(explained.Notes, notes)
	return explained
}

// profileRows sets the Cause of each regressed row, and returns a note if opts.Budget ran out.
func profileRows(ctx context.Context, rows []bench.Row, opts Options) (notes []string) {
	jobs, started := planJobs(rows, opts.Pairs), time.Now()
	for i, j := range jobs {
		if ctx.Err() != nil {
			return nil
		}
		if i > 0 && time.Since(started) >= opts.Budget {
			return []string{fmt.Sprintf("Only the worst %d of %d regressed benchmarks were profiled, to save time. Select another with the filter option to see its cause.", i, len(jobs))}
		}
		if opts.Progress != nil {
			opts.Progress(bench.Progress{Stage: "profiling", Detail: j.name, Done: i, Total: len(jobs)})
		}
		if err := j.explainRows(ctx, opts); err != nil {
			for _, row := range j.rows {
				row.Cause = cmp.Or(row.Cause, &bench.Cause{Summary: describeFailure(err)})
			}
		}
	}
	return nil
}

func planJobs(rows []bench.Row, pairs []bench.Pair) []*job {
	var jobs []*job
	for i := range rows {
		row := &rows[i]
		if row.Verdict != verdict.Regressed || row.Method != bench.Paired || row.Base == nil || row.Head == nil {
			continue
		}
		at := slices.IndexFunc(pairs, func(p bench.Pair) bool { return p.Name == row.Suite && p.Base != nil && p.Head != nil })
		switch {
		case at < 0:
		case row.Unit == "calls" && row.Kind == bench.Count && row.Better == bench.Higher:
			row.Cause = &bench.Cause{Summary: fmt.Sprintf("Parallelism was lost: the calls that can run at once went from %.0f to %.0f.", *row.Base, *row.Head)}
		case !isTime(row.Unit) && !isAllocation(row.Unit):
			row.Cause = &bench.Cause{Summary: "Not profiled: profiles hold time and allocations, and this metric is neither."}
		case len(jobs) > 0 && jobs[len(jobs)-1].pair.Name == row.Suite && jobs[len(jobs)-1].name == row.Name:
			jobs[len(jobs)-1].rows = append(jobs[len(jobs)-1].rows, row)
		default:
			jobs = append(jobs, &job{pair: pairs[at], name: row.Name, time: findTimeRegression(rows, row), rows: []*bench.Row{row}})
		}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.maxChange(), a.maxChange()) })
	return jobs
}

func isAllocation(unit string) bool { return unit == "B/op" || unit == "allocs/op" }

// isTime reports whether unit is a time or a rate, including those that a benchmark reports itself.
func isTime(unit string) bool {
	return unit == bench.Nanoseconds || strings.HasPrefix(unit, "ns/") || strings.HasSuffix(unit, "/s") || strings.HasSuffix(unit, "/sec")
}

func findTimeRegression(rows []bench.Row, of *bench.Row) attribution.Regression {
	for _, row := range rows {
		if row.Key() == (bench.Key{Suite: of.Suite, Name: of.Name, Unit: bench.Nanoseconds}) && row.Base != nil && row.Head != nil {
			return attribution.Regression{Base: *row.Base, Head: *row.Head}
		}
	}
	return attribution.Regression{}
}

// maxChange returns the largest relative change of the job's rows. An increase from zero counts as
// +100%.
func (j *job) maxChange() (change float64) {
	for _, row := range j.rows {
		change = math.Max(change, *cmp.Or(row.Change, new(1.0)))
	}
	return change
}

func (j *job) explainRows(ctx context.Context, opts Options) (err error) {
	// The profiles are untrusted input, and a panic while reading them must not lose the verdict.
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("%v", recovered)
		}
	}()
	r := &recorder{job: j, timeout: opts.Timeout}
	defer r.close()
	got, err := r.recordAll(ctx)
	if err != nil && ctx.Err() == nil && !errors.Is(err, bench.ErrNoProfile) {
		// The case may hold a port or a lock, so that two processes cannot run it.
		r.close()
		r.isSerial = true
		got, err = r.recordAll(ctx)
	}
	if err != nil {
		return err
	}
	for _, row := range j.rows {
		switch {
		case isAllocation(row.Unit):
			row.Cause, err = opts.Change.ExplainAllocations(attribution.Regression{Base: *row.Base, Head: *row.Head}, row.Unit, got.allocations)
		case j.time.Head <= j.time.Base:
			row.Cause = &bench.Cause{Summary: "Not profiled: the benchmark's own figure grew, but the clock time that profiles divide up did not."}
		case got.isCPUBound:
			row.Cause, err = opts.Change.ExplainCPUTime(j.time, got.cpu, got.allocations)
		default:
			row.Cause, err = opts.Change.ExplainWaiting(j.time, got.cpu, got.waiting)
		}
		if err != nil {
			return err
		}
		for name, data := range maps.Clone(row.Cause.Profiles) {
			delete(row.Cause.Profiles, name)
			row.Cause.Profiles[j.buildFileName()+"."+name] = data
		}
	}
	return nil
}

// buildFileName returns a name that is valid on every system and in an artifact. The digest
// distinguishes cases that differ only in suite, letter case or replaced characters.
func (j *job) buildFileName() string {
	safe := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9_]+`).ReplaceAllString(j.name, "-"), "-")
	digest := sha256.Sum256([]byte(j.pair.Name + "\x00" + j.name))
	return fmt.Sprintf("%.80s-%x", cmp.Or(safe, "case"), digest[:4])
}

func describeFailure(err error) string {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	if errors.Is(err, bench.ErrNoProfile) {
		return strings.ToUpper(reason[:1]) + reason[1:] + "."
	}
	return fmt.Sprintf("Profiling failed, which does not affect the verdict: %.300s.", reason)
}
