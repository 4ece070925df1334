package baseline

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const saveLoopVariable = "FATHOM_TEST_SAVE_FOREVER"

// saveUntilKilled adds to a baseline's history, with new source each time, and prints each count saved.
func saveUntilKilled(t *testing.T, dir string) {
	store, values := Store{Dir: filepath.Join(dir, "store")}, map[string]float64{}
	for i := range 200 {
		values[fmt.Sprint("Work", i)] = float64(i)
	}
	for {
		var b *Baseline
		err := store.Update("main", func(current *Baseline) (*Baseline, error) {
			b = New(newResults("cpu", values), current)
			err := os.WriteFile(filepath.Join(dir, "code"), fmt.Append(nil, len(b.History.Runs)), 0o644)
			if err == nil {
				b.Kept.Source, err = store.KeepSource(t.Context(), dir, []string{"code"})
			}
			return b, err
		})
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(len(b.History.Runs))
	}
}

func TestBaselineLoadsAfterWriterIsKilled(t *testing.T) {
	if dir := os.Getenv(saveLoopVariable); dir != "" {
		saveUntilKilled(t, dir)
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	store := Store{Dir: filepath.Join(dir, "store")}
	for range 25 {
		saver := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		saver.Env = append(os.Environ(), saveLoopVariable+"="+dir)
		out, _ := saver.StdoutPipe()
		if err := saver.Start(); err != nil {
			t.Fatal(err)
		}
		saved := 0
		_, err := fmt.Fscanln(bufio.NewReader(out), &saved)
		time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
		_ = saver.Process.Kill()
		_ = saver.Wait()
		if err != nil {
			t.Fatal(err)
		}
		b, err := store.Load("main")
		if err != nil || b.HistoryErr != nil || len(b.History.Runs) < saved {
			t.Fatalf("after %d saves: %+v, %v", saved, b, err)
		}
		if err := store.RestoreSource(t.Context(), b.Kept.Source, t.TempDir()); err != nil {
			t.Fatal(err)
		}
	}
	if err := store.SaveTokens("model", nil); err != nil {
		t.Fatal(err)
	}
	for _, directory := range []string{store.Dir, store.getKeptDirectory()} {
		if leftovers, _ := filepath.Glob(filepath.Join(directory, ".partial-*")); len(leftovers) > 0 {
			t.Errorf("the next write left %v", leftovers)
		}
	}
}
