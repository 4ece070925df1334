package sections

import (
	"cmp"
	"slices"
)

func filterSlice[T any](items []T, keep func(T) bool) []T {
	var filtered []T
	for _, item := range items {
		if keep(item) {
			filtered = append(filtered, item)
		}
	}
	return filtered
}

// sortDescending returns a copy of items, stably sorted by descending key. It calls key once for
// each item.
func sortDescending[T any](items []T, key func(T) float64) []T {
	type sortEntry struct {
		key   float64
		index int
	}
	entries := make([]sortEntry, len(items))
	for i, item := range items {
		entries[i] = sortEntry{key(item), i}
	}
	slices.SortFunc(entries, func(a, b sortEntry) int { return cmp.Or(cmp.Compare(b.key, a.key), a.index-b.index) })
	sorted := make([]T, len(items))
	for i, p := range entries {
		sorted[i] = items[p.index]
	}
	return sorted
}
