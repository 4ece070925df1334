package memory

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const writerPathVariable = "FATHOM_TEST_ABSORB_FOREVER"

func TestMain(m *testing.M) {
	if path := os.Getenv(writerPathVariable); path != "" {
		store := must(Open(context.Background(), path))
		for i := 0; ; i++ {
			must(store.Absorb(context.Background(), "", Fact{Content: fmt.Sprint("ticket n", i)}))
			must(fmt.Println(fmt.Sprint("n", i)))
		}
	}
	m.Run()
}

func TestFactsFromKilledProcessAreVisibleAndDurable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	store := openFileStore(t, path)
	writer := exec.CommandContext(t.Context(), must(os.Executable()))
	writer.Env = append(os.Environ(), writerPathVariable+"="+path)
	lines := bufio.NewScanner(must(writer.StdoutPipe()))
	panicOnError(writer.Start())
	acknowledged := 0
	for lines.Scan() {
		if got := searchContents(t, store, lines.Text()); len(got) != 1 {
			t.Fatalf("%s found %q", lines.Text(), got)
		}
		if acknowledged++; acknowledged == 10 {
			panicOnError(writer.Process.Kill())
		}
	}
	_ = writer.Wait()
	panicOnError(store.Close())
	if d := must(openFileStore(t, path).Digest(t.Context(), Query{})); acknowledged < 10 || d.Facts < acknowledged {
		t.Errorf("%d facts remain of %d", d.Facts, acknowledged)
	}
}

func TestConcurrentWritersStoreEachFactOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	var stored atomic.Int64
	var group sync.WaitGroup
	for range 3 {
		open := sync.OnceValue(func() *Store { return openFileStore(t, path) })
		for range 2 {
			group.Go(func() {
				for i := range 8 {
					outcomes := must(open().Absorb(t.Context(), "", Fact{Content: fmt.Sprint("shared ", i)}, Fact{Content: fmt.Sprint("turn ", i), Key: "k"}))
					if outcomes[0].Status == Stored {
						stored.Add(1)
					}
					if got := searchContents(t, open(), "turn"); len(got) != 1 {
						t.Errorf("one key has the values %q", got)
					}
				}
			})
		}
	}
	group.Wait()
	if got := searchContents(t, openFileStore(t, path), "shared"); stored.Load() != 8 || len(got) != 8 {
		t.Errorf("stored %d and found %q, expected 8", stored.Load(), got)
	}
}

// A countdownContext reports cancellation after remaining calls to Err.
type countdownContext struct {
	context.Context
	remaining int
}

func (f *countdownContext) Err() error {
	if f.remaining--; f.remaining < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationLeavesStoreConsistent(t *testing.T) {
	store := openMemoryStore(t)
	current := func() int { return must(store.Digest(t.Context(), Query{})).Facts }
	var facts []Fact
	for i := range 6 {
		facts = append(facts, Fact{Content: fmt.Sprint("value ", i), Key: fmt.Sprint("k", i%3)})
	}
	for remaining := 0; ; remaining++ {
		_, err := store.Absorb(&countdownContext{t.Context(), remaining}, "", facts...)
		if err == nil {
			break
		}
		if !errors.Is(err, context.Canceled) || current() != 0 {
			t.Fatalf("absorb: %v, leaving %d facts", err, current())
		}
	}
	for remaining := 0; ; remaining++ {
		hits, err := store.Search(&countdownContext{t.Context(), remaining}, Query{Text: "value"})
		if err == nil && len(hits) == 3 && current() == 3 {
			break
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("search: %+v, %v", hits, err)
		}
	}
}

func copyVersion1File(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "memory.db")
	panicOnError(os.WriteFile(path, must(os.ReadFile("testdata/v1.db")), 0o600))
	return path
}

func TestVersion1FileStillOpens(t *testing.T) {
	store := openFileStore(t, copyVersion1File(t))
	if got := searchContents(t, store, "port"); !slices.Equal(got, []string{"The port is 81"}) {
		t.Errorf("found %q", got)
	}
	if got := absorbFact(t, store, Fact{Content: "the café draws 5 MW", Tags: []string{"todo"}}); got.Status != Duplicate {
		t.Errorf("a repeat was %+v", got)
	}
	if got := absorbFact(t, store, Fact{Content: "The port is 82", Key: "port"}); !slices.Equal(got.Superseded, []int64{2}) {
		t.Errorf("a new value was %+v", got)
	}
}

func TestOpenRejectsOtherFilesWithoutModifyingThem(t *testing.T) {
	original := string(must(os.ReadFile("testdata/v1.db")))
	const versionOffset, idOffset = 63, 68 // offsets in the SQLite header
	for cause, content := range map[string]string{
		"not a SQLite database":     "my notes",
		"corrupt":                   original[:5000],
		"version 2 is newer":        original[:versionOffset] + "\x02" + original[versionOffset+1:],
		"not a fathom memory store": original[:idOffset] + "else" + original[idOffset+4:],
	} {
		path := filepath.Join(t.TempDir(), "file")
		panicOnError(os.WriteFile(path, []byte(content), 0o600))
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, expected the path and %q", err, cause)
		}
		if string(must(os.ReadFile(path))) != content {
			t.Errorf("%s: the file was changed", cause)
		}
	}
}

func TestStoreFilesAreReadableOnlyByOwner(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	path := filepath.Join(t.TempDir(), "my memory.db")
	absorbFact(t, openFileStore(t, path), Fact{Content: "private"})
	for _, file := range []string{path, path + "-wal"} {
		if mode := must(os.Stat(file)).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %v", file, mode)
		}
	}
}

func TestSearchFailsOnClosedStore(t *testing.T) {
	store := openMemoryStore(t)
	panicOnError(store.Close())
	if _, err := store.Search(t.Context(), Query{Text: "a"}); err == nil || !strings.Contains(err.Error(), "closed") {
		t.Errorf("got %v", err)
	}
}
