package memory

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// generateReports returns n facts from one template, so most terms occur in every fact.
func generateReports(_ *testing.B, n int) (contents []string) {
	companies := strings.Fields("Alder Birch Cedar Dogwood Elm Fir Ginkgo Hazel Ironwood Juniper Kapok Larch Maple Nutmeg Oak Pine Quince Rowan Spruce Teak")
	metrics := strings.Fields("revenue profit headcount churn margin debt orders returns visits exports stock growth")
	cities := strings.Fields("Oslo Lima Cairo Perth Quito Riga Seoul Tunis Turin Osaka")
	for i := range n {
		contents = append(contents, fmt.Sprintf("%s reported %s of %d million at its office in %s in %d, according to record %d.",
			companies[i%20], metrics[(7*i+3)%12], 13*i%997+2, cities[(3*i+1)%10], 2019+i%7, i))
	}
	return contents
}

// loadCommentSentences returns n distinct English sentences from comments in the Go toolchain's
// source.
func loadCommentSentences(b *testing.B, n int) (contents []string) {
	root := strings.TrimSpace(string(must(exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output())))
	source, seen, store := os.DirFS(filepath.Join(root, "src")), map[string]bool{}, openMemoryStore(b)
	panicOnError(fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || len(contents) >= n {
			return err
		}
		var words []string
		for line := range strings.Lines(string(must(fs.ReadFile(source, path)))) {
			if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
				words = append(words, strings.Fields(comment)...)
				continue
			}
			for text := range strings.SplitSeq(strings.Join(words, " "), ". ") {
				if strings.Count(text, " ") >= 3 && !seen[normalizeContent(text)] && store.validateFact(Fact{Content: text}) == nil {
					seen[normalizeContent(text)] = true
					contents = append(contents, text)
				}
			}
			words = words[:0]
		}
		return nil
	}))
	if len(contents) < n {
		b.Fatalf("the toolchain has only %d sentences", len(contents))
	}
	return contents[:n]
}

func forEachCorpus(b *testing.B, run func(b *testing.B, contents []string)) {
	for _, corpus := range []struct {
		name     string
		contents func(*testing.B, int) []string
	}{{"reports", generateReports}, {"prose", loadCommentSentences}} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", corpus.name, n), func(b *testing.B) { run(b, corpus.contents(b, n)) })
		}
	}
}

// createStoreFile stores contents in a new file, closes it and returns its path.
func createStoreFile(b *testing.B, contents []string) string {
	path := filepath.Join(b.TempDir(), "memory.db")
	store := openFileStore(b, path)
	for chunk := range slices.Chunk(newFacts(contents...), 1000) {
		for _, outcome := range must(store.Absorb(b.Context(), "", chunk...)) {
			if outcome.Status != Stored {
				b.Fatalf("a new fact was %+v", outcome)
			}
		}
	}
	panicOnError(store.Close())
	return path
}

// BenchmarkSearch cycles through 200 queries sampled from the facts, including their stop words.
func BenchmarkSearch(b *testing.B) {
	forEachCorpus(b, func(b *testing.B, contents []string) {
		store, scorer := openFileStore(b, createStoreFile(b, contents)), newReferenceScorer(contents)
		for _, length := range []int{5, 20} {
			random := rand.New(rand.NewPCG(4, 3))
			queries := make([]string, 0, 200)
			for len(queries) < cap(queries) {
				words := strings.Fields(contents[random.IntN(len(contents))])
				random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
				if query := strings.Join(words[:min(length, len(words))], " "); len(countTerms(query)) > 0 {
					queries = append(queries, query)
				}
			}
			b.Run(fmt.Sprintf("%d-words", length), func(b *testing.B) {
				for _, query := range queries[:3] {
					scorer.assertHits(b, query, must(store.Search(b.Context(), Query{Text: query})))
				}
				for i := 0; b.Loop(); i++ {
					if query := queries[i%len(queries)]; len(must(store.Search(b.Context(), Query{Text: query}))) == 0 {
						b.Fatalf("%q found nothing", query)
					}
				}
			})
		}
	})
}

func BenchmarkOpenAndFirstSearch(b *testing.B) {
	forEachCorpus(b, func(b *testing.B, contents []string) {
		path, last := createStoreFile(b, contents), contents[len(contents)-1]
		for b.Loop() {
			store := must(Open(b.Context(), path))
			if got := searchContents(b, store, last); !slices.Contains(got, last) {
				b.Fatalf("%q found %q", last, got)
			}
			panicOnError(store.Close())
		}
	})
}

// BenchmarkAbsorb fills a new file with 1,000 facts per Absorb call.
func BenchmarkAbsorb(b *testing.B) {
	forEachCorpus(b, func(b *testing.B, contents []string) {
		for b.Loop() {
			createStoreFile(b, contents)
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(contents)), "ns/fact")
	})
}

// BenchmarkAbsorbOneThenSearch includes the disk sync and the index update.
func BenchmarkAbsorbOneThenSearch(b *testing.B) {
	store := openFileStore(b, createStoreFile(b, generateReports(b, 10_000)))
	searchContents(b, store, "revenue")
	for i := 0; b.Loop(); i++ {
		name := fmt.Sprint("newcomer", i)
		absorbFact(b, store, Fact{Content: name + " reported revenue"})
		if got := searchContents(b, store, name); len(got) != 1 {
			b.Fatalf("%s found %q", name, got)
		}
	}
}
