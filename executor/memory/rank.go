package memory

import (
	"math"
	"slices"
)

const (
	cosineWeight     = 0.7 // weight of cosine similarity in the relevance; the remainder is BM25
	confidenceWeight = 0.1 // weight of confidence in the score
	bm25K1, bm25B    = 1.2, 0.75
)

// An accumulator holds one document's partial scores during a search. It is zero between searches.
type accumulator struct{ dot, bm25 float32 }

type match struct {
	id    int64
	score float32
}

// rankDocuments scores every document that shares a term with query, and returns the top
// query.Limit matches, newest first on ties. accumulators must have one element for each document.
func (x *index) rankDocuments(query Query, accumulators []accumulator) []match {
	var queryNorm, bm25Ceiling float64
	factCount := float64(max(x.currentCount, 1))
	lengthScale := float32(bm25K1 * bm25B * factCount / float64(max(x.currentLength, 1)))
	for _, queried := range parseQueryTerms(query.Text) {
		var term term // an unknown term has no postings, but still increases the query norm
		if position, known := x.termIndexes[queried.text]; known {
			term = x.terms[position]
		}
		documentFrequency := float64(term.documentFrequency)
		weight := float64(computeTermWeight(queried.count)) * math.Log((factCount+1)/(documentFrequency+0.5))
		ceiling := (bm25K1 + 1) * math.Log(1+(factCount-documentFrequency+0.5)/(documentFrequency+0.5))
		queryNorm += weight * weight
		bm25Ceiling += ceiling
		accumulateScores(accumulators, term.postings, float32(weight), float32(ceiling), lengthScale)
	}
	dotScale := float32(cosineWeight / math.Sqrt(queryNorm))
	bm25Scale := float32((1 - cosineWeight) / bm25Ceiling)

	best := make([]match, 0, query.Limit+1)
	var minScore float32
	for position := len(accumulators) - 1; position >= 0; position-- {
		sums := accumulators[position]
		if sums.dot == 0 {
			continue
		}
		document := &x.documents[position]
		relevance := sums.dot*document.inverseNorm*dotScale + sums.bm25*bm25Scale
		score := relevance * (1 - confidenceWeight + confidenceWeight*document.confidence)
		if score <= minScore || document.superseded && !query.IncludeSuperseded {
			continue
		}
		insertIndex := len(best)
		for insertIndex > 0 && best[insertIndex-1].score < score {
			insertIndex--
		}
		if best = slices.Insert(best, insertIndex, match{document.id, score}); len(best) >= query.Limit {
			best = best[:query.Limit]
			minScore = best[query.Limit-1].score
		}
	}
	clear(accumulators)
	return best
}

func accumulateScores(accumulators []accumulator, postings []posting, weight, ceiling, lengthScale float32) {
	for _, p := range postings {
		count := float32(p.count)
		sums := &accumulators[p.document]
		sums.dot += weight * computeTermWeight(p.count)
		sums.bm25 += ceiling * count / (count + bm25K1*(1-bm25B) + lengthScale*float32(p.length))
	}
}

type queryTerm struct {
	text  string
	count uint16
}

// parseQueryTerms returns the distinct terms of text with their counts. They are sorted so that
// word order cannot affect floating-point rounding.
func parseQueryTerms(text string) (terms []queryTerm) {
	var all []string
	forEachTerm(text, func(term []byte) { all = append(all, string(term)) })
	slices.Sort(all)
	for i, text := range all {
		if i == 0 || text != all[i-1] {
			terms = append(terms, queryTerm{text: text})
		}
		last := &terms[len(terms)-1]
		last.count = clampToUint16(int(last.count) + 1)
	}
	return terms
}
