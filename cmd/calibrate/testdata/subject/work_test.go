package subject

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

func assertTrue(b *testing.B, isCorrect bool) {
	if !isCorrect {
		b.Fatal("wrong answer")
	}
}

func BenchmarkNano(b *testing.B) {
	x := uint64(1)
	for i := 0; i < b.N; i++ {
		x = Nano(x)
	}
	assertTrue(b, x != 1)
}

func BenchmarkScan(b *testing.B) {
	text, words := bytes.Repeat([]byte("a few words of ordinary length "), 100), 0
	for b.Loop() {
		words = Scan(text)
	}
	assertTrue(b, words > 100)
}

func BenchmarkSort(b *testing.B) {
	values, scratch := rand.New(rand.NewPCG(1, 2)).Perm(400), make([]int, 400)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		assertTrue(b, Sort(scratch, values) == 0)
	}
}

func BenchmarkDecode(b *testing.B) {
	document := []byte(`{"Name":"fathom","Tags":["a","b","c"],"Size":{"x":1,"y":2}}`)
	for b.Loop() {
		r, err := Decode(document)
		assertTrue(b, err == nil && r.Size["y"] == 2)
	}
}

func BenchmarkIndex(b *testing.B) {
	for i := 0; i < b.N; i++ {
		assertTrue(b, Index() == 100)
	}
}

func BenchmarkChurn(b *testing.B) {
	heap, position := NewHeap(40_000), 0 // 30 MB of pointers
	for b.Loop() {
		position = Churn(heap, position)
	}
	assertTrue(b, heap[position].Next != nil)
}

func BenchmarkPipeline(b *testing.B) {
	for i := 0; i < b.N; i++ {
		assertTrue(b, Pipeline() >= 80)
	}
}

func BenchmarkParallel(b *testing.B) {
	var sum atomic.Uint64
	b.RunParallel(func(pb *testing.PB) {
		x := uint64(1)
		for pb.Next() {
			x = Parallel(x)
		}
		sum.Add(x)
	})
	assertTrue(b, sum.Load() != 0)
}

func BenchmarkSleep(b *testing.B) {
	for b.Loop() {
		Sleep()
	}
}

func BenchmarkFile(b *testing.B) {
	file, err := os.Create(filepath.Join(b.TempDir(), "blocks"))
	assertTrue(b, err == nil)
	defer file.Close()
	block, scratch := bytes.Repeat([]byte{7}, 4096), make([]byte, 4096)
	for b.Loop() {
		same, err := File(file, block, scratch)
		assertTrue(b, same && err == nil)
	}
}

func BenchmarkMatrix(b *testing.B) {
	var x, y, product [44][44]float64
	for i := range x {
		x[i][i], y[i][0] = 2, 3
	}
	for i := 0; i < b.N; i++ {
		Matrix(&x, &y, &product)
	}
	assertTrue(b, product[43][0] == 6)
}

func BenchmarkSlow(b *testing.B) {
	table := make([]uint32, 1<<16+1)
	for i := range table {
		table[i] = uint32(i * 2)
	}
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		assertTrue(b, Slow(table) != 0)
	}
}

func BenchmarkLostParallelism(b *testing.B) {
	for b.Loop() {
		assertTrue(b, LostParallelism() == 0)
	}
}

func BenchmarkAddedSleep(b *testing.B) {
	for i := 0; i < b.N; i++ {
		assertTrue(b, AddedSleep(1) != 1)
	}
}

func BenchmarkMoreGarbage(b *testing.B) {
	for i := 0; i < b.N; i++ {
		assertTrue(b, MoreGarbage(1) != 1)
	}
}

func BenchmarkLargerHeap(b *testing.B) {
	LargerHeap()
	for b.Loop() {
		assertTrue(b, LargerHeap().Next != nil)
	}
}

func BenchmarkRareStall(b *testing.B) {
	for i := 0; i < b.N; i++ {
		assertTrue(b, RareStall(1) != 1)
	}
}
