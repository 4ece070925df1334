package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/org/fathom-bench/bench"
)

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writerCount = 16
	store := Store{Dir: t.TempDir()}
	var writers sync.WaitGroup
	for i := range writerCount {
		project := t.TempDir()
		// Writers share two sources, so that one writer's cleanup can conflict with another's kept file.
		if err := os.WriteFile(filepath.Join(project, "code"), fmt.Append(nil, i%2), 0o644); err != nil {
			t.Fatal(err)
		}
		writers.Go(func() {
			err := store.Update("main", func(current *Baseline) (b *Baseline, err error) {
				if current != nil && !store.HasSource(current.Kept.Source) {
					t.Errorf("kept source %s is gone", current.Kept.Source)
				}
				b = New(newResults("cpu", map[string]float64{"Work": float64(i)}), current)
				b.Kept.Source, err = store.KeepSource(t.Context(), project, []string{"code"})
				return b, err
			})
			if err == nil {
				err = store.SaveTokens("model", []bench.Result{{Name: fmt.Sprint(i)}})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	b, err := store.Load("main")
	if err != nil {
		t.Fatal(err)
	}
	if runCount, tokenCount := len(b.History.Runs), len(store.LoadTokens("model")); runCount != writerCount || tokenCount != writerCount {
		t.Errorf("got %d runs and %d token counts, expected %d of each", runCount, tokenCount, writerCount)
	}
}
