package memory

import (
	"cmp"
	"math"
	"slices"
	"testing"
)

func must[T any](value T, err error) T {
	panicOnError(err)
	return value
}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}

func openMemoryStore(tb testing.TB, contents ...string) *Store {
	store := must(OpenInMemory(tb.Context()))
	tb.Cleanup(func() { panicOnError(store.Close()) })
	must(store.Absorb(tb.Context(), "", newFacts(contents...)...))
	return store
}

func openFileStore(tb testing.TB, path string) *Store {
	store := must(Open(tb.Context(), path))
	tb.Cleanup(func() { panicOnError(store.Close()) })
	return store
}

func newFacts(contents ...string) (facts []Fact) {
	for _, content := range contents {
		facts = append(facts, Fact{Content: content})
	}
	return facts
}

func absorbFact(tb testing.TB, store *Store, fact Fact) Outcome {
	return must(store.Absorb(tb.Context(), "", fact))[0]
}

func searchContents(tb testing.TB, store *Store, text string) (contents []string) {
	for _, hit := range must(store.Search(tb.Context(), Query{Text: text, Limit: maxLimit})) {
		contents = append(contents, hit.Content)
	}
	return contents
}

func countTerms(text string) map[string]float64 {
	counts := map[string]float64{}
	forEachTerm(text, func(term []byte) { counts[string(term)]++ })
	return counts
}

// A referenceScorer computes scores directly from the documented formulas, without an index.
type referenceScorer struct {
	counts            map[string]map[string]float64 // term counts by content
	documentFrequency map[string]float64
	totalLength       float64
}

func newReferenceScorer(contents []string) *referenceScorer {
	scorer := &referenceScorer{counts: map[string]map[string]float64{}, documentFrequency: map[string]float64{}}
	for _, content := range contents {
		scorer.counts[content] = countTerms(content)
		for term, count := range scorer.counts[content] {
			scorer.documentFrequency[term]++
			scorer.totalLength += count
		}
	}
	return scorer
}

func (b *referenceScorer) computeScore(query map[string]float64, content string) float64 {
	n := float64(len(b.counts))
	counts := b.counts[content]
	var length, factNorm, queryNorm, dot, bm25, ceiling float64
	for _, count := range counts {
		length += count
		factNorm += math.Pow(1+math.Log(count), 2)
	}
	for term, queryCount := range query {
		df := b.documentFrequency[term]
		weight, idf := (1+math.Log(queryCount))*math.Log((n+1)/(df+0.5)), math.Log(1+(n-df+0.5)/(df+0.5))
		queryNorm += weight * weight
		ceiling += idf * 2.2
		if tf := counts[term]; tf > 0 {
			dot += weight * (1 + math.Log(tf))
			bm25 += idf * tf * 2.2 / (tf + 1.2*(0.25+0.75*length*n/b.totalLength))
		}
	}
	if dot == 0 {
		return 0
	}
	return (0.7*dot/math.Sqrt(factNorm*queryNorm) + 0.3*bm25/ceiling) * (0.9 + 0.1*0.8)
}

// assertHits fails the test unless hits are the top five facts for the query text, with the
// reference scores.
func (b *referenceScorer) assertHits(tb testing.TB, text string, hits []Hit) {
	tb.Helper()
	query := countTerms(text)
	var scores []float64
	for content := range b.counts {
		if score := b.computeScore(query, content); score > 0 {
			scores = append(scores, score)
		}
	}
	slices.SortFunc(scores, func(a, b float64) int { return cmp.Compare(b, a) })
	if len(hits) != min(5, len(scores)) {
		tb.Fatalf("%q: %d hits, though %d facts match", text, len(hits), len(scores))
	}
	for i, hit := range hits {
		if hitScore := b.computeScore(query, hit.Content); math.Abs(hit.Score-scores[i]) > 1e-4 || math.Abs(hit.Score-hitScore) > 1e-4 {
			tb.Fatalf("%q: hit %d is %+v; expected its reference score %.4f and the score at that rank %.4f", text, i, hit, hitScore, scores[i])
		}
	}
}
