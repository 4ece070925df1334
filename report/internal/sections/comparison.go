package sections

import (
	"math"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// The values of Section.TruncationRank. A size limit truncates the last of these first.
const (
	rankNotes = iota
	rankFailures
	rankRegressions
	rankCauses
	rankAccepted
	rankCreep
	rankInconclusive
	rankAdded
	rankOutputs
	rankImprovements
	rankSmallerChanges
	rankSpeedups
	rankDetails
	rankUnchanged
	rankBackground
)

// BuildComparison returns the report of c, with the tables that layout selects.
func BuildComparison(c *bench.Comparison, layout Layout) doc.Document {
	benchmarks := GroupByBenchmark(c.Rows)
	byVerdict := groupByVerdict(benchmarks)
	builder := rowTableBuilder{labels: labelSuites(listSuites(c.Rows)), confidence: c.Confidence, maxRows: layout.MaxRows}
	counts, creep := countVerdicts(benchmarks), buildCreepSection(builder.labels, listCreepingSeries(c.Rows))
	d := doc.Document{
		Title:    buildHeadline(c, builder.labels, benchmarks, counts),
		Tone:     getOutcomeTone(c.Verdict),
		Summary:  doc.Join(" · ", counts.formatSummary(), formatCreepCount(creep), formatTolerance(c), builder.labels.formatSingleSuite(), formatShard(c.Shard)),
		Footer:   buildFooter(c),
		Commands: c.Reproduce,
	}

	addTable := func(title string, truncationRank int, t doc.Table) {
		d.AddSection(doc.Section{Title: doc.NewLiteral(title), Table: t, TruncationRank: truncationRank})
	}
	regressed, accepted := sortWorstFirst(byVerdict[verdict.Regressed]), sortWorstFirst(byVerdict[verdict.Accepted])
	failures := slices.Concat(byVerdict[verdict.Failed], byVerdict[verdict.Unmeasured], byVerdict[verdict.Broken])
	// HTML has one table to filter and sort. The text formats have one table for each verdict.
	if layout.Interactive {
		d.AddSection(builder.buildMetricsSection(c))
	} else {
		addTable("Regressions", rankRegressions, builder.buildChangeTable(regressed))
		addTable("Accepted regressions", rankAccepted, builder.buildChangeTable(accepted))
	}
	d.AddSection(buildCauseSection(builder.labels, slices.Concat(regressed, accepted)))
	addTable("Could not measure", rankFailures, builder.buildFailureTable(failures))
	d.AddSection(doc.Section{Outputs: collectOutputs(builder.labels, failures, benchmarks), TruncationRank: rankOutputs})
	d.AddSection(creep)
	if !layout.Interactive {
		d.AddSection(builder.buildInconclusiveSection(sortWorstFirst(byVerdict[verdict.Inconclusive])))
		addTable("Improvements", rankImprovements, builder.buildChangeTable(sortBestFirst(byVerdict[verdict.Improved])))
		addTable("Smaller changes, within the tolerance", rankSmallerChanges, builder.buildChangeTable(sortWorstFirst(byVerdict[changedSlightly])))
		addTable("Added", rankAdded, builder.buildOneSidedTable(byVerdict[verdict.Added]))
		addTable("Removed", rankInconclusive, builder.buildOneSidedTable(byVerdict[verdict.Removed]))
	}
	head := collectHeadResults(c.Rows)
	d.AddSection(buildFrameworkSection(builder.labels, head))
	addTable("Speed-ups", rankSpeedups, buildSpeedupTable(builder.labels, head))
	addRunnerSections(&d, c.Runner)
	d.AddSection(buildNotesSection(c.Notes))
	if !layout.Interactive {
		builder.maxRows = layout.MaxCollapsedRows
		d.AddSection(builder.buildUnchangedSection(benchmarks))
		d.AddSection(doc.Section{
			Title: doc.NewLiteralf("Identical, so not run: %s", counts.sumVerdicts(verdict.Identical)), Collapsed: true, Supplementary: true, TruncationRank: rankBackground,
			Intro: doc.NewLiteral("Nothing that these depend on differs."), Table: builder.buildNameTable(byVerdict[verdict.Identical]),
		})
		d.AddSection(builder.buildSkippedSection(byVerdict[verdict.Skipped]))
		d.AddSection(doc.Section{Title: doc.NewLiteral("For information, never judged"), Table: builder.buildChangeTable(byVerdict[verdict.Info]), Collapsed: true, TruncationRank: rankBackground})
	}
	d.AddSection(buildRunDetailsSection(c.Host, c.Timing, runDetail{"Base", doc.NewCode(c.Base)}, runDetail{"Head", formatHead(c)}, runDetail{"Baseline", doc.NewCode(c.Baseline)}, runDetail{"Rounds", describeRounds(c.Rows)}))

	d.AddParagraph(doc.Join(" ", describeResolution(c.Resolution), describeMethods(c.Rows)))
	d.AddParagraph(describeProvider(c.Live))
	d.AddParagraph(describeHost(c.Host))
	return d
}

// formatHead returns the head commit of c. If it equals the base commit, the change is uncommitted
// and the text says so.
func formatHead(c *bench.Comparison) doc.Text {
	if c.Head != "" && c.Head == c.Base {
		return doc.NewLiteral("the working tree, on the same commit")
	}
	return doc.NewCode(c.Head)
}

func getOutcomeTone(o bench.Outcome) doc.Tone {
	switch o {
	case bench.Pass:
		return doc.Success
	case bench.Neutral:
		return doc.Warning
	}
	return doc.Failure
}

// formatTolerance returns the tolerance of c for the summary line, or nil if the headline already
// states it.
func formatTolerance(c *bench.Comparison) doc.Text {
	accepted := slices.ContainsFunc(c.Rows, func(r bench.Row) bool { return r.Verdict == verdict.Accepted })
	switch {
	case hasRowTolerances(c):
		return doc.NewLiteral("tolerance " + doc.FormatPercent(c.Tolerance) + " unless a row has its own")
	case c.Verdict == bench.Pass && !accepted || len(c.Rows) == 0:
		return nil
	}
	return doc.NewLiteral("tolerance " + doc.FormatPercent(c.Tolerance))
}

// collectOutputs returns each distinct process output in lists once, in order, because one fault
// often fails many benchmarks.
func collectOutputs(labels suiteLabels, lists ...[]benchmark) []doc.Output {
	var outputs []doc.Output
	var duplicateCounts []int
	index, listed := map[string]int{}, map[benchmarkID]bool{}
	for _, metrics := range filterRows(slices.Concat(lists...), func(r *bench.Row) bool { return r.Output != "" }) {
		r := metrics[0]
		if listed[benchmarkID{r.Suite, r.Name}] {
			continue
		}
		listed[benchmarkID{r.Suite, r.Name}] = true
		if i, seen := index[r.Output]; seen {
			duplicateCounts[i]++
			continue
		}
		index[r.Output] = len(outputs)
		outputs, duplicateCounts = append(outputs, doc.Output{Title: doc.Concat(doc.NewLiteral("Output of "), labels.formatName(r.Suite, r.Name)), Body: r.Output}), append(duplicateCounts, 0)
	}
	for i, n := range duplicateCounts {
		if n > 0 {
			outputs[i].Title = doc.Concat(outputs[i].Title, doc.NewLiteral(" and "+doc.FormatCount(n, "other")))
		}
	}
	return outputs
}

func buildNotesSection(sentences []string) doc.Section {
	s := doc.Section{Title: doc.NewLiteral("Notes"), TruncationRank: rankNotes}
	for _, sentence := range sentences {
		if text := doc.NewProse(sentence); len(text) > 0 {
			s.Bullets = append(s.Bullets, text)
		}
	}
	return s
}

func describeResolution(r *bench.Resolution) doc.Text {
	if r == nil {
		return nil
	}
	median, worst := doc.FormatPercent(r.Median), doc.FormatPercent(r.Worst)
	if median == worst {
		return doc.NewLiteralf("This run could see a change in time as small as %s.", median)
	}
	return doc.NewLiteralf("This run could see a change in time as small as %s (%s on the noisiest benchmark).", median, worst)
}

func describeMethods(rows []bench.Row) doc.Text {
	explanation := func(m bench.Method, sentence string) doc.Text {
		if slices.ContainsFunc(rows, func(r bench.Row) bool { return r.Method == m }) {
			return doc.NewLiteral(sentence)
		}
		return nil
	}
	return doc.Join(" ",
		explanation(bench.Stored, "Rows marked “stored” were compared with numbers from an earlier run, not side by side."),
		explanation(bench.Threshold, "Rows marked “threshold” had too few values for an interval: that is a plain threshold, which knows nothing of noise."))
}

func describeRounds(rows []bench.Row) doc.Text {
	minRounds, maxRounds := math.MaxInt, 0
	for i := range rows {
		if n := rows[i].Rounds; n > 0 {
			minRounds, maxRounds = min(minRounds, n), max(maxRounds, n)
		}
	}
	if maxRounds == 0 {
		return nil
	}
	const explanation = " for a benchmark, each alternating between base and head"
	if minRounds == maxRounds {
		return doc.NewLiteralf("%d"+explanation, maxRounds)
	}
	return doc.NewLiteralf("%d to %d"+explanation, minRounds, maxRounds)
}

func buildFooter(c *bench.Comparison) doc.Text {
	var base doc.Text
	switch {
	case c.Baseline != "" && c.Base != "":
		base = doc.Concat(doc.NewLiteral("baseline "), doc.NewCode(c.Baseline), doc.NewLiteral(" at commit "), doc.NewCode(c.Base))
	case c.Baseline != "":
		base = doc.Concat(doc.NewLiteral("baseline "), doc.NewCode(c.Baseline))
	case c.Base != "":
		base = doc.Concat(doc.NewLiteral("base commit "), doc.NewCode(c.Base))
	}
	switch {
	case len(c.Reproduce) > 0:
		return doc.Concat(doc.Join(" against ", doc.NewLiteral("Reproduce").WithTone(doc.Strong), base), doc.NewLiteral(":"))
	case len(base) > 0:
		return doc.Concat(doc.NewLiteral("Compared with "), base, doc.NewLiteral("."))
	}
	return nil
}

// collectHeadResults returns the head values of the rows that have a mode or a framework, as
// results.
func collectHeadResults(rows []bench.Row) []bench.Result {
	var results []bench.Result
	for _, r := range rows {
		if r.Head != nil && (r.Mode != "" || r.Framework != "") {
			results = append(results, bench.Result{Suite: r.Suite, Metric: r.Metric, Value: *r.Head})
		}
	}
	return results
}
