package executor

import (
	"sync"
	"time"
)

// A scheduler runs one planned stage.
//
// The calling goroutine is the first worker. A worker that dequeues a task while others are ready
// starts one more worker. Blocking calls therefore all run concurrently, while a batch of short
// calls finishes after starting few goroutines.
type scheduler struct {
	batch      *batchRun
	stage      []task
	unfinished sync.WaitGroup
	// barrier, if set, delays the tasks without dependencies until all of them have started.
	barrier *startBarrier

	mu          sync.Mutex
	ready       []int
	workerCount int
	// workerStarting is true from the start of a new worker until its first dequeueTask.
	workerStarting bool
}

func (b *batchRun) runStage(stage []task, gather bool) {
	if len(stage) == 1 {
		b.runTask(&stage[0], nil)
		return
	}
	s := &scheduler{batch: b, stage: stage, ready: make([]int, 0, len(stage)), workerCount: 1}
	for i := range stage {
		if stage[i].dependencyCount == 0 {
			s.ready = append(s.ready, i)
		}
	}
	if gather {
		s.barrier = newStartBarrier(min(len(s.ready), b.options.Concurrency))
	}
	s.unfinished.Add(len(stage))
	s.runWorker(nil)
	s.unfinished.Wait()
}

// runWorker runs tasks until none is ready. finished is the task to mark complete first, or nil
// for a new worker.
func (s *scheduler) runWorker(finished *task) {
	var running *task
	defer func() {
		if running != nil { // its tool called runtime.Goexit
			go s.runWorker(running)
		}
	}()
	for running = s.dequeueTask(finished); running != nil; running = s.dequeueTask(running) {
		s.batch.runTask(running, s.barrier)
	}
}

func (s *scheduler) dequeueTask(finished *task) *task {
	s.mu.Lock()
	defer s.mu.Unlock()
	if finished == nil {
		s.workerStarting = false
	} else {
		for _, i := range finished.dependents {
			if s.stage[i].dependencyCount--; s.stage[i].dependencyCount == 0 {
				s.ready = append(s.ready, i)
			}
		}
		s.unfinished.Done()
	}
	if len(s.ready) == 0 {
		s.workerCount--
		return nil
	}
	t := &s.stage[s.ready[0]]
	s.ready = s.ready[1:]
	if len(s.ready) > 0 && !s.workerStarting && s.workerCount < s.batch.options.Concurrency {
		s.workerStarting = true
		s.workerCount++
		go s.runWorker(nil)
	}
	return t
}

// A startBarrier blocks calls until a given number of them have started. Their intervals then
// overlap regardless of OS scheduling, so the number of in-flight calls is deterministic.
type startBarrier struct {
	mu        sync.Mutex
	remaining int
	released  chan struct{}
}

func newStartBarrier(calls int) *startBarrier {
	return &startBarrier{remaining: calls, released: make(chan struct{})}
}

func (g *startBarrier) waitForAll() {
	g.mu.Lock()
	g.remaining--
	last := g.remaining == 0
	g.mu.Unlock()
	if last {
		// Wait for the clock to advance, so that no end time equals the last start time.
		for arrived := time.Now(); time.Since(arrived) == 0; {
			time.Sleep(time.Microsecond)
		}
		close(g.released)
	}
	<-g.released
}
