package executor

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type readArguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	LineCount int    `json:"line_count,omitempty"`
}

func echoPath(_ context.Context, a readArguments) (string, error) { return a.Path, nil }

func benchmarkBatch(b *testing.B, size int, access func(readArguments) Access) {
	registry, err := NewRegistry(NewTool(Spec[readArguments]{Name: "noop", Access: access, Run: echoPath}))
	if err != nil {
		b.Fatal(err)
	}
	executor := New(registry, Options{})
	calls := make([]Call, size)
	for i := range calls {
		calls[i] = Call{Name: "noop", Arguments: fmt.Sprintf(`{"path":"file-%d.txt"}`, i)}
	}
	b.ReportAllocs()
	for b.Loop() {
		if got := executor.Run(b.Context(), calls)[0].Content; got != "file-0.txt" {
			b.Fatalf("got %q", got)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/call")
}

func BenchmarkNoOpBatch(b *testing.B) {
	dir := b.TempDir()
	reads := func(a readArguments) Access { return Access{Dir: dir, Reads: []string{a.Path}} }
	writes := func(a readArguments) Access { return Access{Dir: dir, Writes: []string{a.Path}} }
	b.Run("reads=1", func(b *testing.B) { benchmarkBatch(b, 1, reads) })
	b.Run("reads=8", func(b *testing.B) { benchmarkBatch(b, 8, reads) })
	b.Run("writes=8", func(b *testing.B) { benchmarkBatch(b, 8, writes) })
	b.Run("writes=10000", func(b *testing.B) { benchmarkBatch(b, 10_000, writes) })
}

func BenchmarkArguments(b *testing.B) {
	expected := readArguments{Path: "src/executor/batch.go", StartLine: 120, LineCount: 40}
	decoder, err := newDecoder(readArguments{})
	if err != nil {
		b.Fatal(err)
	}
	encode := func() string {
		text, _ := json.Marshal(&expected)
		return string(text)
	}
	decode := func(b *testing.B, text string) {
		var got readArguments
		if err := decoder.decodeArguments(text, &got); err != nil || got != expected {
			b.Fatalf("got %+v, %v", got, err)
		}
	}
	b.Run("decode", func(b *testing.B) {
		for text := encode(); b.Loop(); {
			decode(b, text)
		}
	})
	b.Run("round-trip", func(b *testing.B) {
		for b.Loop() {
			decode(b, encode())
		}
	})
	b.Run("round-trip-with-encoding-json", func(b *testing.B) {
		for b.Loop() {
			var got readArguments
			if err := json.Unmarshal([]byte(encode()), &got); err != nil || got != expected {
				b.Fatalf("got %+v, %v", got, err)
			}
		}
	})
}

func runBusyLoop() uint64 {
	x := uint64(1)
	for range 1_000_000 {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

// BenchmarkCPUBoundBatch alternates the executor with a baseline that runs the same work on one
// goroutine per core.
func BenchmarkCPUBoundBatch(b *testing.B) {
	const size = 8
	expected := runBusyLoop()
	var mismatch atomic.Bool
	work := func() {
		if runBusyLoop() != expected {
			mismatch.Store(true)
		}
	}
	registry, err := NewRegistry(NewTool(Spec[struct{}]{
		Name: "spin", Access: Pure[struct{}],
		Run: func(context.Context, struct{}) (string, error) { work(); return "", nil },
	}))
	if err != nil {
		b.Fatal(err)
	}
	executor, calls := New(registry, Options{}), slices.Repeat([]Call{{Name: "spin"}}, size)
	var baselineTime, executorTime time.Duration
	for b.Loop() {
		start := time.Now()
		var startedCount atomic.Int32
		var workers sync.WaitGroup
		for range runtime.GOMAXPROCS(0) {
			workers.Go(func() {
				for startedCount.Add(1) <= size {
					work()
				}
			})
		}
		workers.Wait()
		baselineEnd := time.Now()
		if results := executor.Run(b.Context(), calls); !results[size-1].Success || mismatch.Load() {
			b.Fatalf("got %+v", results)
		}
		baselineTime, executorTime = baselineTime+baselineEnd.Sub(start), executorTime+time.Since(baselineEnd)
	}
	b.Logf("the executor reached %.1f%% of this host's limit", 100*float64(baselineTime)/float64(executorTime))
}
