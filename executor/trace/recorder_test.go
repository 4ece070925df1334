package trace_test

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/trace"
)

const writerPathVariable = "FATHOM_TEST_RECORD_FOREVER"

func TestMain(m *testing.M) {
	if path := os.Getenv(writerPathVariable); path != "" {
		recorder := must(trace.Open(context.Background(), path))
		for {
			recorder.Record(newBatch(time.Now(), getSampleBatches()[0]...))
			must(fmt.Println("recorded"))
		}
	}
	m.Run()
}

func TestTraceIsConsistentDuringWritesAndAfterKill(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.db")
	acknowledged := 0
	verify := func() {
		t.Helper()
		if s := summarizeTrace(t, path); s.Batches < acknowledged || s.BatchingFactor != 4 {
			t.Fatalf("%d batches of %v calls, expected at least %d of 4", s.Batches, s.BatchingFactor, acknowledged)
		}
	}
	for _, batches := range []int{1, 20, 600} {
		writer := exec.CommandContext(t.Context(), must(os.Executable()))
		writer.Env = append(os.Environ(), writerPathVariable+"="+path)
		lines := bufio.NewScanner(must(writer.StdoutPipe()))
		panicOnError(writer.Start())
		for range batches {
			if !lines.Scan() {
				t.Fatal("the writer stopped")
			}
			acknowledged++
		}
		verify()
		panicOnError(writer.Process.Kill())
		for lines.Scan() {
			acknowledged++
		}
		_ = writer.Wait()
		verify()
	}
}

// The random delays kill the writer during startup, file creation, recovery and writing.
func TestTraceOpensAfterKillAtRandomTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		path := filepath.Join(t.TempDir(), "trace.db")
		acknowledged := 0
		for range 5 {
			var output strings.Builder
			writer := exec.CommandContext(t.Context(), must(os.Executable()))
			writer.Env, writer.Stdout, writer.Stderr = append(os.Environ(), writerPathVariable+"="+path), &output, &output
			panicOnError(writer.Start())
			time.Sleep(time.Duration(math.Pow(random.Float64(), 3) * float64(80*time.Millisecond)))
			_, _ = writer.Process.Kill(), writer.Wait()
			if rest := strings.ReplaceAll(output.String(), "recorded\n", ""); rest != "" {
				t.Fatalf("the writer failed: %s", rest)
			}
			if acknowledged += strings.Count(output.String(), "\n"); acknowledged > 0 {
				if s := summarizeTrace(t, path); s.Batches < acknowledged || s.BatchingFactor != 4 {
					t.Fatalf("%d batches of %v calls, expected at least %d of 4", s.Batches, s.BatchingFactor, acknowledged)
				}
			}
		}
		panicOnError(recordBatches(t, path, getSampleBatches()[0]).Close())
		if s := summarizeTrace(t, path); s.Batches <= acknowledged {
			t.Fatalf("%d batches after adding to %d", s.Batches, acknowledged)
		}
	}
}

func TestNeverOverlapExcludesParallelTools(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.db")
	recorder := recordBatches(t, path)
	batch := newBatch(time.Now(), call{tool: "quick", endMS: 1}, call{tool: "quick", startMS: 2, endMS: 3}, call{tool: "held", startMS: 4, endMS: 5})
	batch.Results[0].Parallel, batch.Results[1].Parallel = true, true
	recorder.Record(batch)
	panicOnError(recorder.Close())
	if got := summarizeTrace(t, path).NeverOverlap; !slices.Equal(got, []string{"held"}) {
		t.Errorf("got %q", got)
	}
}

func TestRecordersShareANewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new directory", "50% #1 + more.db")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			recorder := must(trace.Open(t.Context(), path))
			var users sync.WaitGroup
			for range 10 {
				users.Go(func() { recorder.Record(newBatch(time.Now(), getSampleBatches()[0]...)) })
			}
			users.Wait()
			panicOnError(recorder.Close())
		})
	}
	group.Wait()
	if s := summarizeTrace(t, path); s.Batches != 40 || s.Calls != 160 {
		t.Errorf("%d calls in %d batches, expected 160 in 40", s.Calls, s.Batches)
	}
}

func TestOpenRejectsOtherFilesWithoutModifyingThem(t *testing.T) {
	for path, cause := range map[string]string{
		writeFile(filepath.Join(t.TempDir(), "a"), "x"):   "not a SQLite database",
		createFathomTrace(t, ""):                          "not a fathom trace",
		runSQL(createTrace(t), "PRAGMA user_version = 2"): "version 2 is newer",
	} {
		before := readDirectoryFiles(filepath.Dir(path))
		if _, err := trace.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, expected %q", err, cause)
		}
		if !maps.Equal(before, readDirectoryFiles(filepath.Dir(path))) {
			t.Errorf("%s was changed", path)
		}
	}
}

func TestCloseReturnsRecordError(t *testing.T) {
	path := runSQL(createTrace(t), `CREATE TRIGGER full BEFORE INSERT ON calls WHEN new.tool = 'shell' BEGIN SELECT raise(ABORT, 'no room'); END`)
	if err := recordBatches(t, path, getSampleBatches()...).Close(); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("got %v", err)
	}
	if s := summarizeTrace(t, path); s.Calls != 0 {
		t.Errorf("%d calls were kept of or after the batch that failed", s.Calls)
	}
}

func TestArgumentsAndOutputAreNotStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.db")
	recorder := recordBatches(t, path)
	batch := newBatch(time.Now(), call{tool: strings.Repeat("é", 1<<20), endMS: 1})
	batch.Calls[0].Arguments, batch.Results[0].Content = "private", "private"
	recorder.Record(batch)
	recorder.Record(executor.Batch{})
	panicOnError(recorder.Close())
	if file := string(must(os.ReadFile(path))); strings.Contains(file, "private") || len(file) > 1<<16 || summarizeTrace(t, path).Batches != 1 {
		t.Errorf("a trace of %d bytes holds more than it should", len(file))
	}
}
