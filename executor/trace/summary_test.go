package trace_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/fathom-bench/executor/trace"
)

func assertSummary(t *testing.T, got, expected *trace.Summary) {
	t.Helper()
	if diff := cmp.Diff(expected, got, cmpopts.IgnoreFields(trace.Summary{}, "Path", "Timeline"), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Errorf("summary (-expected +got):\n%s", diff)
	}
}

func getSampleSummary() *trace.Summary {
	return &trace.Summary{
		Schema: 1, Source: trace.Native, Calls: 6, Succeeded: 4, Failed: 2,
		Tools: []trace.Tool{
			{Name: "read", Calls: 3, Succeeded: 2, Failed: 1, MeanMS: 14. / 3, P50MS: 4, P95MS: 10, TotalMS: 14, Batched: 2, Overlapped: 2},
			{Name: "glob", Calls: 1, Succeeded: 1, MeanMS: 2, P50MS: 2, P95MS: 2, TotalMS: 2},
			{Name: "grep", Calls: 1, Succeeded: 1, MeanMS: 24, P50MS: 24, P95MS: 24, TotalMS: 24, Batched: 1, Overlapped: 1},
			{Name: "shell", Calls: 1, Failed: 1, MeanMS: 20, P50MS: 20, P95MS: 20, TotalMS: 20, Batched: 1, Exclusive: 1},
		},
		Batches: 3, BatchingFactor: 2, BatchSizes: []trace.Group{{Size: 1, Count: 2}, {Size: 4, Count: 1}},
		MeasuredCalls: 5, PeakConcurrency: 2, WindowMS: 1002, ActiveMS: 52, BusyMS: 60, TimeSavedMS: 8,
		NeverOverlap: []string{"glob", "shell"},
	}
}

func TestSummarizeComputesNativeTraceStatistics(t *testing.T) {
	assertSummary(t, summarizeTrace(t, createTrace(t, getSampleBatches()...)), getSampleSummary())
}

func TestVersion1FileStillOpens(t *testing.T) {
	assertSummary(t, summarizeTrace(t, "testdata/v1.db"), getSampleSummary())

	path := writeFile(filepath.Join(t.TempDir(), "v1.db"), string(must(os.ReadFile("testdata/v1.db"))))
	panicOnError(recordBatches(t, path, getSampleBatches()...).Close())
	if s := summarizeTrace(t, path); s.Calls != 12 || s.Batches != 6 {
		t.Errorf("after adding to it: %d calls in %d batches, expected 12 in 6", s.Calls, s.Batches)
	}
}

func TestSummarizeComputesFathomTraceStatistics(t *testing.T) {
	assertSummary(t, summarizeTrace(t, createFathomTrace(t, "")), &trace.Summary{
		Schema: 1, Source: trace.Fathom, Calls: 7, Succeeded: 4, Failed: 3,
		Tools: []trace.Tool{
			{Name: "web_fetch", Calls: 4, Succeeded: 3, Failed: 1, MeanMS: 600, P50MS: 800, P95MS: 1000, TotalMS: 2400, Batched: 2, Overlapped: 4},
			{Name: "file_read", Calls: 1, Succeeded: 1},
			{Name: "file_write", Calls: 1, Failed: 1, Batched: 1},
			{Name: "shell", Calls: 1, Failed: 1, MeanMS: 500, P50MS: 500, P95MS: 500, TotalMS: 500, Batched: 1},
		},
		Batches: 5, BatchingFactor: 1.4, BatchSizes: []trace.Group{{Size: 1, Count: 3}, {Size: 2, Count: 2}},
		MeasuredCalls: 5, PeakConcurrency: 2, WindowMS: 3000, ActiveMS: 2051, BusyMS: 2900, TimeSavedMS: 849,
		NeverOverlap: []string{"shell"},
		StartGroups:  []trace.Group{{Size: 1, Count: 5}, {Size: 2, Count: 1}},
		Sessions: []trace.Session{
			{ID: "s-new", Query: "Compare the harbours", Status: "running", Created: "2026-05-02T12:00:00+00:00"},
			{ID: "s-old", Query: "List the tide tables", Status: "failed", Created: "2026-05-01T08:00:00+00:00"},
		},
		Agents: []trace.Agent{
			{ID: "0190aaaa-0001", Role: "lead", Status: "completed", Task: "Write it up", Tokens: 900, WallMS: new(7250.0), Calls: 5, Succeeded: 2, BusyMS: 2300},
			{ID: "0190aaaa-0002", Role: "scout", Status: "running", Task: "Fetch the charts", Calls: 2, Succeeded: 2, BusyMS: 600},
		},
		Tokens: 900, TokensPerSecond: 300,
	})
}

func TestUndatedCallsCountOnlyForTheirTools(t *testing.T) {
	s := summarizeTrace(t, createFathomTrace(t, `INSERT INTO tool_results VALUES (NULL, 'a', 'glob', '', 1, 9, 'noon')`))
	if s.Calls != 8 || s.UndatedCalls != 1 || s.BusyMS != 2900 || s.BatchingFactor != 1.4 {
		t.Errorf("got %+v", s)
	}
}

func TestTraceWithoutCallsIsValidJSON(t *testing.T) {
	for _, path := range []string{createTrace(t), createFathomTrace(t, "DELETE FROM tool_results")} {
		if text := string(must(json.Marshal(summarizeTrace(t, path)))); !strings.Contains(text, `"tools":[]`) || !strings.Contains(text, `"batching_factor":0`) {
			t.Errorf("got %s", text)
		}
	}
}

func TestOverlapMatchesBruteForceCount(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	for range 25 {
		calls := make([]call, 1+random.IntN(20))
		var running [80]int
		for i := range calls {
			from := random.IntN(70)
			calls[i] = call{tool: string(rune('a' + i)), startMS: from, endMS: from + random.IntN(8)}
			for ms := from; ms < calls[i].endMS; ms++ {
				running[ms]++
			}
		}
		s := summarizeTrace(t, createTrace(t, calls))
		peak, saved := 0, 0
		for _, n := range running {
			peak, saved = max(peak, n), saved+max(0, n-1)
		}
		if s.PeakConcurrency != peak || s.TimeSavedMS != float64(saved) {
			t.Fatalf("%v: peak %d and %v ms saved, expected %d and %d", calls, s.PeakConcurrency, s.TimeSavedMS, peak, saved)
		}
		for i, c := range calls {
			overlapped := 0
			for _, n := range running[c.startMS:c.endMS] {
				overlapped = max(overlapped, min(1, n-1))
			}
			if s.Tools[i].Overlapped != overlapped {
				t.Fatalf("%v: %v overlapped %d times, expected %d", calls, c, s.Tools[i].Overlapped, overlapped)
			}
		}
	}
}

func TestSummarizeFindsOnlyTraceInDirectory(t *testing.T) {
	for _, path := range []string{createTrace(t, getSampleBatches()...), createFathomTrace(t, "")} {
		dir := filepath.Dir(path)
		writeFile(filepath.Join(dir, "notes.db"), "text")
		runSQL(filepath.Join(dir, "other.db"), "CREATE TABLE other (x)")
		if got := summarizeTrace(t, dir).Path; got != path {
			t.Errorf("read %s, expected %s", got, path)
		}
	}
}

func TestSummarizeDoesNotModifyDirectory(t *testing.T) {
	// A copy of an open trace without its -shm file has all its rows in the write-ahead log.
	live := filepath.Join(t.TempDir(), "trace.db")
	recordBatches(t, live, getSampleBatches()...)
	copied := writeFile(filepath.Join(t.TempDir(), "trace.db"), string(must(os.ReadFile(live))))
	writeFile(copied+"-wal", string(must(os.ReadFile(live+"-wal"))))

	for path, calls := range map[string]int{
		createTrace(t, getSampleBatches()...): 6, copied: 6,
		createFathomTrace(t, ""): 7, createFathomTrace(t, "PRAGMA journal_mode = WAL"): 7,
	} {
		dir := filepath.Dir(path)
		before := readDirectoryFiles(dir)
		for _, mode := range []os.FileMode{0o555, 0o755} {
			panicOnError(os.Chmod(dir, mode))
			s, err := trace.Summarize(t.Context(), path)
			if err != nil || s.Calls != calls || !maps.Equal(before, readDirectoryFiles(dir)) {
				t.Errorf("%s in a directory of mode %o: %+v, %v, or its files changed", path, mode, s, err)
			}
		}
	}
}

func TestSummarizeRejectsInvalidFilesWithCause(t *testing.T) {
	file := func(name string) string { return filepath.Join(t.TempDir(), name) }
	original := string(must(os.ReadFile(createTrace(t, getSampleBatches()...))))
	ambiguousDirectory := filepath.Dir(createFathomTrace(t, ""))
	writeFile(filepath.Join(ambiguousDirectory, "b.db"), original)

	for path, cause := range map[string]string{
		file("gone.db"):                       "does not exist",
		t.TempDir():                           "holds no trace",
		ambiguousDirectory:                    "2 traces (.research.db, b.db)",
		writeFile(file("a"), ""):              "is empty",
		writeFile(file("a"), "x"):             "not a SQLite database",
		writeFile(file("a"), original[:50]):   "corrupt",
		writeFile(file("a"), original[:4096]): "corrupt",
		writeFile(file("a"), original[:6000]): "corrupt",

		filepath.Dir(writeFile(file(".research.db"), "text")):                      "not a SQLite database",
		writeFile(file("a"), original[:4096]+strings.Repeat("?", 4096)):            "corrupt",
		runSQL(file("a"), "CREATE TABLE calls (x)"):                                "not a trace",
		runSQL(createTrace(t), "PRAGMA user_version = 2"):                          "version 2 is newer",
		runSQL(createTrace(t), "DROP TABLE calls"):                                 "calls table is missing",
		runSQL(createTrace(t, getSampleBatches()...), "UPDATE calls SET end_ns=1"): "a call of batch 1",
		createFathomTrace(t, "DROP TABLE agents"):                                  "no agents table",
		createFathomTrace(t, "ALTER TABLE tool_results DROP duration_ms"):          "no such column: duration_ms",
		createFathomTrace(t, "UPDATE tool_results SET duration_ms = -1"):           `row 1 of tool_results has duration_ms "-1"`,
		createFathomTrace(t, "UPDATE tool_results SET success = 'yes'"):            `success "yes"`,
	} {
		_, err := trace.Summarize(t.Context(), path)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, expected the path and %q", err, cause)
		}
	}
}

func TestSummarizeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := trace.Summarize(ctx, createTrace(t, getSampleBatches()...)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzSummarizeHandlesCorruptTrace overwrites part of a trace of each kind.
func FuzzSummarizeHandlesCorruptTrace(f *testing.F) {
	files := [][]byte{must(os.ReadFile("testdata/v1.db")), must(os.ReadFile(createFathomTrace(f, "")))}
	f.Add(uint8(0), uint16(8100), []byte{0xff, 0xff})
	f.Add(uint8(1), uint16(24400), []byte{0, 0x80})
	f.Fuzz(func(t *testing.T, kind uint8, offset uint16, damage []byte) {
		file := []byte(string(files[kind%2]))
		copy(file[int(offset)%len(file):], damage)
		if s, err := trace.Summarize(t.Context(), writeFile(filepath.Join(t.TempDir(), "t.db"), string(file))); err == nil {
			if _, err := json.Marshal(s); err != nil || s.TimeSavedMS < 0 || s.PeakConcurrency > s.Calls {
				t.Errorf("%+v: %v", s, err)
			}
		}
	})
}
