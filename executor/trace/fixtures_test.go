package trace_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/trace"
)

// A call is a test tool call that runs from startMS to endMS.
type call struct {
	tool              string
	startMS, endMS    int
	failed, exclusive bool
}

func newBatch(origin time.Time, calls ...call) (batch executor.Batch) {
	toTime := func(ms int) time.Time { return origin.Add(time.Duration(ms) * time.Millisecond) }
	for _, c := range calls {
		batch.Calls = append(batch.Calls, executor.Call{ID: "same", Name: c.tool})
		batch.Results = append(batch.Results, executor.Result{ID: "same", Success: !c.failed, Exclusive: c.exclusive, Start: toTime(c.startMS), End: toTime(c.endMS)})
	}
	return batch
}

// getSampleBatches returns the batches that are stored in testdata/v1.db.
func getSampleBatches() [][]call {
	return [][]call{
		{{tool: "read", startMS: 0, endMS: 10}, {tool: "read", startMS: 2, endMS: 6}, {tool: "grep", startMS: 6, endMS: 30}, {tool: "shell", startMS: 30, endMS: 50, failed: true, exclusive: true}},
		{{tool: "glob", startMS: 1000, endMS: 1002}},
		{{tool: "read", startMS: 2000, endMS: 2000, failed: true}},
	}
}

func must[T any](value T, err error) T {
	panicOnError(err)
	return value
}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}

// recordBatches records batches at path, and returns the recorder without closing it.
func recordBatches(tb testing.TB, path string, batches ...[]call) *trace.Recorder {
	recorder := must(trace.Open(tb.Context(), path))
	tb.Cleanup(func() { recorder.Close() })
	origin := time.Now()
	for _, calls := range batches {
		recorder.Record(newBatch(origin, calls...))
	}
	return recorder
}

func createTrace(tb testing.TB, batches ...[]call) string {
	path := filepath.Join(tb.TempDir(), "trace.db")
	panicOnError(recordBatches(tb, path, batches...).Close())
	return path
}

func runSQL(path, sql string) string {
	conn := must(sqlite3.Open(path))
	defer conn.Close()
	panicOnError(conn.Exec("PRAGMA synchronous = OFF;" + sql))
	return path
}

func createFathomTrace(tb testing.TB, moreSQL string) string {
	return runSQL(filepath.Join(tb.TempDir(), ".research.db"), string(must(os.ReadFile("testdata/fathom.sql")))+moreSQL)
}

func summarizeTrace(tb testing.TB, path string) *trace.Summary {
	tb.Helper()
	summary, err := trace.Summarize(tb.Context(), path)
	if err != nil {
		tb.Fatal(err)
	}
	return summary
}

func readDirectoryFiles(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func writeFile(path, content string) string {
	panicOnError(os.WriteFile(path, []byte(content), 0o666))
	return path
}
