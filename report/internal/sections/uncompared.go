package sections

import (
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// A headline names at most maxHeadlineNames benchmarks in each list, and truncates each span of a
// name to maxHeadlineNameLength characters, so that it fits the title of a GitHub check.
const (
	maxHeadlineNames      = 3
	maxHeadlineNameLength = 60
)

// describeMissing lists the benchmarks and metrics that exist on base but not on head. It returns
// nil if there are none.
func describeMissing(labels suiteLabels, benchmarks []benchmark) doc.Text {
	var names []doc.Text
	for _, metrics := range benchmarks {
		missing := filterSlice(metrics, func(r *bench.Row) bool { return r.IsMissing() })
		if len(missing) == 0 {
			continue
		}
		if !slices.ContainsFunc(metrics, func(r *bench.Row) bool { return !r.IsMissing() && r.Kind != bench.Info }) {
			names = append(names, labels.formatName(missing[0].Suite, missing[0].Name))
			continue
		}
		for _, r := range missing {
			names = append(names, doc.Concat(labels.formatName(r.Suite, r.Name), doc.NewLiteral(" ("), doc.NewProse(r.Unit), doc.NewLiteral(")")))
		}
	}
	return formatClause(names, "is missing on head", "are missing on head")
}

// describeBroken lists the benchmarks that fail on both sides. It returns nil if there are none.
func describeBroken(labels suiteLabels, benchmarks []benchmark) doc.Text {
	var names []doc.Text
	for _, metrics := range filterByVerdict(benchmarks, verdict.Broken) {
		names = append(names, labels.formatName(metrics[0].Suite, metrics[0].Name))
	}
	return formatClause(names, "fails on both sides", "fail on both sides")
}

// formatClause returns "A, B and 4 more" followed by the predicate that agrees with len(names).
func formatClause(names []doc.Text, singular, plural string) doc.Text {
	if len(names) == 0 {
		return nil
	}
	shown := slices.Clone(names[:min(len(names), maxHeadlineNames)])
	for _, name := range shown {
		for i := range name {
			name[i].Content = doc.TruncateMiddle(name[i].Content, maxHeadlineNameLength)
		}
	}
	if len(names) == 1 {
		return doc.Join(" ", shown[0], doc.NewLiteral(singular))
	}
	if omitted := len(names) - len(shown); omitted > 0 {
		shown = append(shown, doc.NewLiteral(doc.FormatInteger(omitted)+" more"))
	}
	last := len(shown) - 1
	return doc.Join(" ", doc.Join(", ", shown[:last]...), doc.NewLiteral("and"), shown[last], doc.NewLiteral(plural))
}
