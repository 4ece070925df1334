package memory

import (
	"cmp"
	"math"
	"slices"
)

const todoTag = "todo"

// An index is the inverted index of one scope. Superseded facts remain in it, but are excluded
// from its statistics.
type index struct {
	termIndexes map[string]int32
	terms       []term
	documents   []document // in order of id
	todos       []int32    // indexes into documents, including superseded ones

	currentCount, currentLength int // number of current documents, and their total term count

	scratch []int32
}

type term struct {
	postings          []posting
	documentFrequency int32 // number of current documents that contain the term
}

type posting struct {
	document int32
	count    uint16 // occurrences of the term in the document
	length   uint16 // term count of the document, duplicated here to avoid a lookup during ranking
}

type document struct {
	id int64
	// inverseNorm scales the vector of log term frequencies to unit length. IDF applies only to
	// the query (SMART's lnc.ltc), so this value does not change as the store grows.
	inverseNorm float32
	confidence  float32
	length      uint16
	superseded  bool
}

func newIndex() *index { return &index{termIndexes: map[string]int32{}} }

// addRecord indexes record as current. record.ID must exceed every ID added before.
func (x *index) addRecord(record Record) {
	position := int32(len(x.documents))
	terms := x.internTerms(record)
	length := clampToUint16(len(terms))
	for _, t := range terms {
		term := &x.terms[t]
		if last := len(term.postings) - 1; last >= 0 && term.postings[last].document == position {
			term.postings[last].count = clampToUint16(int(term.postings[last].count) + 1)
			continue
		}
		term.postings = append(term.postings, posting{position, 1, length})
		term.documentFrequency++
	}
	var squares float32
	for _, t := range terms {
		postings := x.terms[t].postings
		count := postings[len(postings)-1].count
		weight := computeTermWeight(count)
		squares += weight * weight / float32(count) // this loop visits the term count times
	}
	x.documents = append(x.documents, document{
		id: record.ID, inverseNorm: float32(1 / math.Sqrt(float64(max(squares, 1)))),
		confidence: float32(record.Confidence), length: length,
	})
	x.currentCount++
	x.currentLength += int(length)
	if slices.Contains(record.Tags, todoTag) {
		x.todos = append(x.todos, position)
	}
}

// markSuperseded removes record from the statistics. It does nothing if record is not indexed or
// is already superseded.
func (x *index) markSuperseded(record Record) {
	position, found := slices.BinarySearchFunc(x.documents, record.ID, func(d document, id int64) int { return cmp.Compare(d.id, id) })
	if !found || x.documents[position].superseded {
		return
	}
	x.documents[position].superseded = true
	x.currentCount--
	x.currentLength -= int(x.documents[position].length)
	for _, t := range sortUnique(x.internTerms(record)) {
		x.terms[t].documentFrequency--
	}
}

// internTerms returns the index in x.terms of each term of record, including repeats, and adds
// unknown terms. The next call reuses the returned slice.
func (x *index) internTerms(record Record) []int32 {
	x.scratch = x.scratch[:0]
	visit := func(text []byte) {
		position, exists := x.termIndexes[string(text)]
		if !exists {
			position = int32(len(x.terms))
			x.termIndexes[string(text)] = position
			x.terms = append(x.terms, term{})
		}
		x.scratch = append(x.scratch, position)
	}
	forEachTerm(record.Content, visit)
	forEachTerm(record.Key, visit)
	for _, tag := range record.Tags {
		forEachTerm(tag, visit)
	}
	return x.scratch
}

// listNewestIDs returns the ids of the last n current facts, newest first.
func (x *index) listNewestIDs(n int) (ids []int64) {
	for i := len(x.documents) - 1; i >= 0 && len(ids) < n; i-- {
		if !x.documents[i].superseded {
			ids = append(ids, x.documents[i].id)
		}
	}
	return ids
}

// listOpenTodoIDs returns the ids of the current facts tagged todo, newest first.
func (x *index) listOpenTodoIDs() (ids []int64) {
	for _, position := range slices.Backward(x.todos) {
		if !x.documents[position].superseded {
			ids = append(ids, x.documents[position].id)
		}
	}
	return ids
}

func clampToUint16(n int) uint16 { return uint16(min(n, math.MaxUint16)) }

func computeTermWeight(count uint16) float32 {
	if count == 1 {
		return 1
	}
	return 1 + float32(math.Log(float64(count)))
}
