package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// A batchRun is the state of a running batch.
type batchRun struct {
	Batch
	ctx     context.Context
	options *Options
	// stopIndex is the index of the failed call that cancels all later calls, or len(Calls) if
	// there is none.
	stopIndex atomic.Int64
}

// runBatch runs calls as one batch. If gather is set, all calls without dependencies record their
// start time before any of them runs its tool.
func (e *Executor) runBatch(ctx context.Context, calls []Call, gather bool) Batch {
	b := &batchRun{Calls: calls, Results: make([]Result, len(calls)), Start: time.Now(), ctx: ctx, options: &e.options}
	b.stopIndex.Store(int64(len(calls)))
	tasks, rejected := b.bindCalls(e.registry)
	for len(tasks) > 0 {
		stage := planStage(tasks, e.options.Concurrency)
		b.runStage(stage, gather)
		tasks = tasks[len(stage):]
	}
	// Sequential execution would cancel an invalid call after a failed StopsBatch call without
	// decoding it, so report it as cancelled.
	for _, i := range rejected {
		if err := b.checkStopped(i); err != nil {
			b.Results[i].setError("", err)
		}
	}
	b.End = b.readClock()
	if e.options.Recorder != nil && len(calls) > 0 {
		e.options.Recorder.Record(b.Batch)
	}
	return b.Batch
}

// readClock returns b.Start plus the elapsed monotonic time, so a batch's timestamps stay ordered
// if the wall clock is set back.
func (b *batchRun) readClock() time.Time { return b.Start.Add(time.Since(b.Start)) }

// bindCalls decodes every call into a task. It fails the invalid calls and returns their indexes
// in rejected.
func (b *batchRun) bindCalls(registry *Registry) (tasks []task, rejected []int) {
	tasks = make([]task, 0, len(b.Calls))
	for i, call := range b.Calls {
		b.Results[i].ID = call.ID
		t := task{index: i}
		err := b.checkStopped(i)
		if err == nil {
			err = t.bindCall(registry, call)
		}
		if err == nil {
			tasks = append(tasks, t)
			continue
		}
		b.rejectTask(&t, err)
		rejected = append(rejected, i)
	}
	return tasks, rejected
}

func (t *task) bindCall(registry *Registry, call Call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = newPanicError(call.Name, cause)
		}
	}()
	tool, err := registry.findTool(call.Name)
	if err != nil {
		return err
	}
	t.stopsBatch = tool.stopsBatch
	if t.call, err = tool.bindArguments(call.Arguments); err != nil {
		return err
	}
	if t.access = t.call.declareAccess(); !t.access.isDeclared() {
		return Errorf(Undeclared, "tool %q declared no access for this call, so it cannot be ordered", call.Name)
	}
	return nil
}

// rejectTask records err and a zero duration for t, which never ran.
func (b *batchRun) rejectTask(t *task, err error) {
	result := &b.Results[t.index]
	result.Start = b.readClock()
	result.End = result.Start
	b.failTask(t, "", err)
}

func (b *batchRun) failTask(t *task, content string, err error) {
	b.Results[t.index].setError(content, err)
	// StopsBatch calls never run concurrently with each other, so Load then Store does not race.
	if t.stopsBatch && int64(t.index) < b.stopIndex.Load() {
		b.stopIndex.Store(int64(t.index))
	}
}

func (r *Result) setError(content string, err error) {
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	r.Content, r.Code = content+err.Error(), CodeOf(err)
}

func (b *batchRun) checkStopped(index int) error {
	stopIndex := int(b.stopIndex.Load())
	if index <= stopIndex {
		return nil
	}
	return Errorf(Cancelled, "not run, because call %d of the batch (%s) failed", stopIndex+1, b.Calls[stopIndex].Name)
}

func (b *batchRun) runTask(t *task, barrier *startBarrier) {
	result := &b.Results[t.index]
	result.Exclusive = t.access.Exclusive
	result.Start = b.readClock()
	if barrier != nil {
		barrier.waitForAll()
	}
	if err := b.ctx.Err(); err != nil {
		b.rejectTask(t, Errorf(CodeOf(err), "not run: %w", context.Cause(b.ctx)))
		return
	}
	if err := b.checkStopped(t.index); err != nil {
		b.rejectTask(t, err)
		return
	}
	result.Parallel = t.parallel

	ctx := b.ctx
	if b.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, b.options.Timeout)
		defer cancel()
	}
	returned := false
	defer func() {
		if !returned {
			result.End = b.readClock()
			b.failTask(t, "", newPanicError(b.Calls[t.index].Name, recover()))
		}
	}()
	content, err := t.call.runTool(ctx)
	result.End = b.readClock()
	switch {
	case err == nil:
		result.Success, result.Content = true, content
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil && b.ctx.Err() == nil:
		b.failTask(t, content, fmt.Errorf("stopped after %v: %w", b.options.Timeout, err))
	default:
		b.failTask(t, content, err)
	}
	returned = true
}

func newPanicError(tool string, cause any) error {
	if cause == nil {
		cause = "it called runtime.Goexit"
	}
	return Errorf(Panicked, "tool %q panicked: %v", tool, cause)
}
