package memory

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSearchScoresMatchReferenceAfterUpdates(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 2))
	zipf := rand.NewZipf(random, 1.1, 2, 60)
	sentence := func(maxWords int) string {
		var words []string
		for range 1 + random.IntN(maxWords) {
			words = append(words, fmt.Sprint("word", zipf.Uint64()))
		}
		return strings.Join(words, " ")
	}
	store, current := openMemoryStore(t), map[int64]string{}
	for range 300 {
		fact := Fact{Content: sentence(15)}
		if len(current) > 0 && random.IntN(3) == 0 {
			fact.Supersedes = []int64{slices.Sorted(maps.Keys(current))[random.IntN(len(current))]}
		}
		outcome := absorbFact(t, store, fact)
		current[outcome.ID] = fact.Content
		for _, id := range outcome.Superseded {
			delete(current, id)
		}
		if query := sentence(5); random.IntN(3) == 0 {
			newReferenceScorer(slices.Collect(maps.Values(current))).assertHits(t, query, must(store.Search(t.Context(), Query{Text: query})))
		}
	}
}

func TestSearchRanksRareTermAboveCommonTerms(t *testing.T) {
	contents := []string{"A heron nests by the lake"}
	for i := range 20 {
		contents = append(contents, fmt.Sprint("The report says ", i))
	}
	if got := searchContents(t, openMemoryStore(t, contents...), "report says heron")[0]; got != contents[0] {
		t.Errorf("first hit is %q", got)
	}
}

func TestSearchBreaksTiesByConfidenceThenRecency(t *testing.T) {
	store := openMemoryStore(t)
	must(store.Absorb(t.Context(), "", Fact{Content: "port sure", Confidence: 1}, Fact{Content: "port old"}, Fact{Content: "port new"}))
	if got := searchContents(t, store, "port"); !slices.Equal(got, []string{"port sure", "port new", "port old"}) {
		t.Errorf("got %q", got)
	}
}

func TestSearchMatchesAnyCaseAndScript(t *testing.T) {
	queries := map[string]string{
		"Zürich's café": "ZURICH", "Столица — Москва": "москва", "Η οδός κλείνει": "ΟΔΟΣ", "東京は晴れです": "東京",
		"भारत की राजधानी": "राजधानी", "Set max_retries to 7": `"retries" AND (7* OR -`, "ＡＢＣ ﬁle": "file",
	}
	store := openMemoryStore(t, slices.Collect(maps.Keys(queries))...)
	for content, query := range queries {
		if got := searchContents(t, store, query); !slices.Equal(got, []string{content}) {
			t.Errorf("%q found %q", query, got)
		}
	}
	for _, query := range []string{"", "?!", "absent"} {
		if got := searchContents(t, store, query); got != nil {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestDigestListsHitsOpenTodosAndNewestFacts(t *testing.T) {
	store := openMemoryStore(t, "The harbour is deep")
	for i := range 7 {
		absorbFact(t, store, Fact{Content: fmt.Sprint("Task ", i), Tags: []string{"TODO"}})
	}
	absorbFact(t, store, Fact{Content: "Task 6", Supersedes: []int64{8}})
	ids := func(records []Record) (ids []int64) {
		for _, record := range records {
			ids = append(ids, record.ID)
		}
		return ids
	}
	d := must(store.Digest(t.Context(), Query{Text: "harbour"}))
	if len(d.Relevant) != 1 || d.Relevant[0].ID != 1 || d.Facts != 8 || d.OpenTodos != 6 ||
		!slices.Equal(ids(d.Todos), []int64{7, 6, 5, 4, 3}) || !slices.Equal(ids(d.Recent), []int64{9, 7, 6}) {
		t.Errorf("got %+v", d)
	}
}
