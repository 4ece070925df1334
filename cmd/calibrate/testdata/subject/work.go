// Package subject is the code under test. Each operation repeats some work a
// number of times that calibrate sets in units.go: 20 on base, 23 for +15%.
package subject

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

// spin is a chain of dependent steps, about 1 ns each.
func runSteps(x uint64, steps int) uint64 {
	for range steps {
		x ^= x >> 29
		x = x*0x9e3779b97f4a7c15 + 1
	}
	return x
}

func Nano(x uint64) uint64 { return runSteps(x, unitsNano) }

func Scan(text []byte) (words int) {
	for unit := range unitsScan {
		inside := false
		for _, c := range text[unit*64:][:64] {
			if letter := c != ' '; letter != inside {
				inside = letter
				words++
			}
		}
	}
	return words
}

func Sort(scratch, values []int) int {
	for range unitsSort {
		copy(scratch, values)
		slices.Sort(scratch)
	}
	return scratch[0]
}

type Record struct {
	Name string
	Tags []string
	Size map[string]int
}

func Decode(document []byte) (r Record, err error) {
	for range unitsDecode {
		r = Record{}
		if err = json.Unmarshal(document, &r); err != nil {
			break
		}
	}
	return r, err
}

func Index() (size int) {
	for range unitsIndex {
		index := map[string][]int{}
		for i := range 100 {
			key := strconv.Itoa(i * 7919)
			index[key] = append(index[key], i)
		}
		size = len(index)
	}
	return size
}

type Node struct {
	Next    *Node
	Payload [5]int
}

func newLinkedList(length int) (head *Node) {
	for range length {
		head = &Node{Next: head}
	}
	return head
}

func NewHeap(chains int) []*Node {
	heap := make([]*Node, chains)
	for i := range heap {
		heap[i] = newLinkedList(16)
	}
	return heap
}

func Churn(heap []*Node, position int) int {
	for range unitsChurn {
		position = (position + 7919) % len(heap)
		heap[position] = newLinkedList(16)
	}
	return position
}

func Pipeline() (sum uint64) {
	results := make(chan uint64)
	for range unitsPipeline {
		for i := range 4 {
			go func() { results <- runSteps(uint64(i), 2000) | 1 }()
		}
		for range 4 {
			sum += <-results & 1
		}
	}
	return sum
}

func Parallel(x uint64) uint64 { return runSteps(x, 200*unitsParallel) }

func Sleep() { time.Sleep(time.Duration(unitsSleep) * time.Millisecond) }

func File(file *os.File, block, scratch []byte) (bool, error) {
	for unit := range unitsFile {
		offset := int64(unit % 8 * len(block))
		if _, err := file.WriteAt(block, offset); err != nil {
			return false, err
		}
		if _, err := file.ReadAt(scratch, offset); err != nil {
			return false, err
		}
	}
	return bytes.Equal(block, scratch), nil
}

func Matrix(a, b, c *[44][44]float64) {
	for range unitsMatrix {
		for i := range a {
			for j := range b {
				sum := 0.0
				for k := range b {
					sum += a[i][k] * b[k][j]
				}
				c[i][j] = sum
			}
		}
	}
}

func Slow(table []uint32) (x uint32) {
	for range unitsSlow * 1_000_000 {
		x = table[x%uint32(len(table))] + x*1664525 + 1013904223
	}
	return x
}

// The rest are faults of another kind, present when their units are above 20.

func LostParallelism() uint64 {
	var wg sync.WaitGroup
	var results [2]uint64
	for i := range results {
		wg.Go(func() { results[i] = runSteps(1, 400_000) })
		if unitsLostParallelism > 20 {
			wg.Wait()
		}
	}
	wg.Wait()
	return results[0] ^ results[1]
}

func AddedSleep(x uint64) uint64 {
	if unitsAddedSleep > 20 {
		time.Sleep(200 * time.Microsecond)
	}
	return runSteps(x, 800_000)
}

var garbage *Node

func MoreGarbage(x uint64) uint64 {
	garbage = newLinkedList(unitsMoreGarbage)
	return runSteps(x, 2000)
}

var retained = sync.OnceValue(func() []*Node { return NewHeap(1 + (unitsLargerHeap-20)*5000) })

func LargerHeap() *Node {
	retained()
	return newLinkedList(64)
}

var calls int

// RareStall makes one operation in 400 take a hundred times as long: +25% in all.
func RareStall(x uint64) uint64 {
	if calls++; calls%400 == 0 && unitsRareStall > 20 {
		return runSteps(x, 100*100_000)
	}
	return runSteps(x, 100_000)
}
