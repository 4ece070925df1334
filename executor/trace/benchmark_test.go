package trace_test

import (
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// millionCalls yields batches of four calls, a second apart, that last 1 to 97 ms each.
const millionCalls = `WITH RECURSIVE counter(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counter WHERE i < 999999),
	generated AS (SELECT i, i / 4 AS batch, 'tool_' || (i * 7 % 13) AS tool, 1 + i * 31 % 97 AS ms, i % 10 > 0 AS ok FROM counter)`

func BenchmarkSummarizeMillionCalls(b *testing.B) {
	var busy float64
	for i := range 1_000_000 {
		busy += float64(1 + i*31%97)
	}
	run := func(b *testing.B, path string) {
		for b.Loop() {
			s := summarizeTrace(b, path)
			if s.Calls != 1e6 || s.Failed != 1e5 || s.BatchingFactor != 4 || s.PeakConcurrency != 4 || s.BusyMS != busy || s.Tools[0].P50MS != 49 {
				b.Fatalf("wrong figures: %+v", s)
			}
			b.StopTimer()
			runtime.GC()
			b.StartTimer()
		}
		// MemStats.Sys never decreases, so it is an upper bound on the peak heap size.
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
	}
	b.Run("native", func(b *testing.B) {
		run(b, runSQL(createTrace(b), millionCalls+`INSERT INTO calls
			SELECT batch, i % 4, 'call_' || hex(i), tool, start, start + ms * 1000000, ok, '', 1, 0
			FROM (SELECT *, (1780000000 + batch) * 1000000000 + i * 37 % 11 * 1000 AS start FROM generated)`))
	})
	b.Run("fathom", func(b *testing.B) {
		run(b, createFathomTrace(b, "DELETE FROM tool_results;"+millionCalls+`INSERT INTO tool_results
			SELECT NULL, printf('0190aaaa-6a10-7c21-8a4e-%012d', batch % 50), tool, printf('%200s', ''), ok, ms,
				strftime('%Y-%m-%dT%H:%M:%S', 1780000000 + batch, 'unixepoch') || printf('.500%03d+00:00', i % 1000)
			FROM generated`))
	})
}

func BenchmarkRecordBatchOfFour(b *testing.B) {
	path := filepath.Join(b.TempDir(), "trace.db")
	recorder, batch := recordBatches(b, path), newBatch(time.Now(), getSampleBatches()[0]...)
	for b.Loop() {
		recorder.Record(batch)
	}
	panicOnError(recorder.Close())
	if s := summarizeTrace(b, path); s.Batches != b.N || s.Calls != 4*b.N {
		b.Fatalf("%d calls in %d batches after %d", s.Calls, s.Batches, b.N)
	}
}
