package sections

import (
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// benchmarkID identifies a benchmark by suite and name.
type benchmarkID struct{ suite, name string }

// getIDWithoutMode returns the ID of r without its mode suffix, so that all modes of one operation
// share an ID.
func getIDWithoutMode(r *bench.Result) benchmarkID {
	if r.Mode == "" {
		return benchmarkID{r.Suite, r.Name}
	}
	return benchmarkID{r.Suite, strings.TrimSuffix(r.Name, "/"+string(r.Mode))}
}

// removeRedundantModes removes the results that [buildSpeedupTable] already shows, except for the
// parallel time of each operation.
func removeRedundantModes(results []bench.Result) []bench.Result {
	hasParallel := map[benchmarkID]bool{}
	for _, r := range filterSlice(results, isInSpeedupTable) {
		hasParallel[getIDWithoutMode(&r)] = hasParallel[getIDWithoutMode(&r)] || r.Mode == bench.Parallel
	}
	return filterSlice(results, func(r bench.Result) bool {
		return r.Mode != bench.Limit && (r.Mode == bench.Parallel || !isInSpeedupTable(r) || !hasParallel[getIDWithoutMode(&r)])
	})
}

// extractAnnotations removes each single untimed metric named "OPERATION/PROPERTY", such as an
// input size, whose operation is timed. It returns the remaining benchmarks, and the removed
// values as text for the row of each operation.
func extractAnnotations(all [][]*bench.Result) (benchmarks [][]*bench.Result, annotations map[benchmarkID][]doc.Text) {
	isUntimed := func(r *bench.Result) bool { return r.Kind == bench.Count || r.Kind == bench.Info }
	isTimed := map[benchmarkID]bool{}
	for _, metrics := range all {
		if slices.ContainsFunc(metrics, func(r *bench.Result) bool { return !isUntimed(r) }) {
			isTimed[getIDWithoutMode(metrics[0])] = true
		}
	}
	annotations = map[benchmarkID][]doc.Text{}
	for _, metrics := range all {
		r := metrics[0]
		slashIndex := strings.LastIndexByte(r.Name, '/')
		if owner := (benchmarkID{r.Suite, r.Name[:max(slashIndex, 0)]}); slashIndex > 0 && len(metrics) == 1 && isUntimed(r) && r.P95 == nil && isTimed[owner] {
			annotations[owner] = append(annotations[owner], doc.Join(" ", doc.FormatQuantity(r.Value, r.Unit), doc.NewProse(r.Name[slashIndex+1:])))
		} else {
			benchmarks = append(benchmarks, metrics)
		}
	}
	return benchmarks, annotations
}
