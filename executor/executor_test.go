package executor_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/executor"
)

type noArguments struct{}

func newPureTool(name string, run func(context.Context) (string, error)) executor.Tool {
	return executor.NewTool(executor.Spec[noArguments]{
		Name: name, Access: executor.Pure[noArguments],
		Run: func(ctx context.Context, _ noArguments) (string, error) { return run(ctx) },
	})
}

func returnOK(context.Context) (string, error) { return "ok", nil }

func newExecutor(t *testing.T, options executor.Options, tools ...executor.Tool) *executor.Executor {
	t.Helper()
	registry, err := executor.NewRegistry(tools...)
	if err != nil {
		t.Fatal(err)
	}
	return executor.New(registry, options)
}

func newCalls(names ...string) (calls []executor.Call) {
	for _, name := range names {
		calls = append(calls, executor.Call{ID: "same", Name: name})
	}
	return calls
}

func assertCodes(t *testing.T, results []executor.Result, expected ...executor.Code) {
	t.Helper()
	var got []executor.Code
	for _, r := range results {
		if got = append(got, r.Code); r.Success != (r.Code == "") {
			t.Errorf("success and code disagree in %+v", r)
		}
	}
	if !slices.Equal(got, expected) {
		t.Fatalf("got codes %q, expected %q\n%+v", got, expected, results)
	}
}

func TestNewRegistryRejectsInvalidTools(t *testing.T) {
	type loop struct{ Next *loop }
	run := func(context.Context, noArguments) (string, error) { return "", nil }
	for expected, tools := range map[string][]executor.Tool{
		"declares no access":  {executor.NewTool(executor.Spec[noArguments]{Name: "a", Run: run})},
		"no Run":              {executor.NewTool(executor.Spec[noArguments]{Name: "a", Access: executor.Pure[noArguments]})},
		"its name must":       {newPureTool("fathom.describe", returnOK)},
		"another tool":        {newPureTool("a", returnOK), newPureTool("a", returnOK)},
		"not made by NewTool": {{}},
		"must be a struct":    {executor.NewTool(executor.Spec[int]{Name: "a"})},
		"no JSON schema":      {executor.NewTool(executor.Spec[loop]{Name: "a"})},
	} {
		if _, err := executor.NewRegistry(tools...); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestRunIsolatesCallFailures(t *testing.T) {
	run := func(context.Context, noArguments) (string, error) { return "ran", nil }
	e := newExecutor(t, executor.Options{},
		newPureTool("ok", returnOK),
		newPureTool("panic", func(context.Context) (string, error) { panic("boom") }),
		newPureTool("partial", func(context.Context) (string, error) { return "output", errors.New("exit status 1") }),
		newPureTool("absent", func(context.Context) (string, error) { return "", fmt.Errorf("x: %w", os.ErrNotExist) }),
		executor.NewTool(executor.Spec[noArguments]{Name: "silent", Run: run, Access: func(noArguments) executor.Access { return executor.Access{} }}),
		executor.NewTool(executor.Spec[noArguments]{Name: "unsure", Run: run, Access: func(noArguments) executor.Access { panic("boom") }}),
	)
	calls := newCalls("panic", "partial", "absent", "silent", "unsure", "missing", "ok", "ok")
	calls[6].Arguments = "{"
	results := e.Run(t.Context(), calls)
	assertCodes(t, results, executor.Panicked, executor.Failed, executor.NotFound, executor.Undeclared,
		executor.Panicked, executor.UnknownTool, executor.InvalidArguments, "")
	if results[0].Content != `tool "panic" panicked: boom` || results[1].Content != "output\nexit status 1" || results[7].ID != "same" {
		t.Errorf("got %+v", results)
	}
}

func TestRunRecoversFromGoexit(t *testing.T) {
	exiting := make(chan struct{})
	e := newExecutor(t, executor.Options{},
		newPureTool("wait", func(context.Context) (string, error) { <-exiting; return "", nil }),
		newPureTool("exit", func(context.Context) (string, error) { close(exiting); runtime.Goexit(); return "", nil }))
	assertCodes(t, e.Run(t.Context(), newCalls("wait", "exit")), "", executor.Panicked)
}

func TestStopsBatchFailureCancelsOnlyLaterCalls(t *testing.T) {
	for _, access := range []func(noArguments) executor.Access{executor.Exclusive[noArguments], executor.Pure[noArguments]} {
		var ran atomic.Int32
		e := newExecutor(t, executor.Options{},
			newPureTool("count", func(context.Context) (string, error) { ran.Add(1); return "", nil }),
			executor.NewTool(executor.Spec[noArguments]{
				Name: "shell", Access: access, StopsBatch: true,
				Run: func(context.Context, noArguments) (string, error) { return "", errors.New("exit status 1") },
			}))
		results := e.Run(t.Context(), newCalls("count", "shell", "count", "missing", "shell"))
		assertCodes(t, results, "", executor.Failed, executor.Cancelled, executor.Cancelled, executor.Cancelled)
		if r := results[2]; ran.Load() != 1 || !r.Start.Equal(r.End) || r.Content != "not run, because call 2 of the batch (shell) failed" {
			t.Errorf("%d calls ran; got %+v", ran.Load(), r)
		}
	}
}

func TestCancellationWaitsForStartedCallsAndStartsNoMore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var started, ended atomic.Int32
	e := newExecutor(t, executor.Options{Concurrency: 2}, newPureTool("block", func(ctx context.Context) (string, error) {
		if started.Add(1) == 2 {
			cancel()
		}
		<-ctx.Done()
		time.Sleep(time.Millisecond)
		ended.Add(1)
		return "", ctx.Err()
	}))
	assertCodes(t, e.Run(ctx, newCalls("block", "block", "block")), executor.Cancelled, executor.Cancelled, executor.Cancelled)
	if started.Load() != 2 || ended.Load() != 2 {
		t.Errorf("%d started and %d ended, expected 2 and 2", started.Load(), ended.Load())
	}
}

func TestTimeoutAppliesPerCallAndDeadlinePerBatch(t *testing.T) {
	block := newPureTool("block", func(ctx context.Context) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	e := newExecutor(t, executor.Options{Concurrency: 1, Timeout: time.Millisecond}, block, newPureTool("ok", returnOK))
	assertCodes(t, e.Run(t.Context(), newCalls("block", "ok")), executor.Timeout, "")

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	e = newExecutor(t, executor.Options{Concurrency: 1}, block, newPureTool("ok", returnOK))
	assertCodes(t, e.Run(ctx, newCalls("block", "ok")), executor.Timeout, executor.Timeout)
}

func TestRunReachesButNeverExceedsConcurrencyLimit(t *testing.T) {
	const limit = 5
	var inFlight, arrived atomic.Int32
	limitReached := make(chan struct{})
	e := newExecutor(t, executor.Options{Concurrency: limit, Timeout: time.Minute}, newPureTool("meet", func(ctx context.Context) (string, error) {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n > limit {
			return "", fmt.Errorf("%d in flight", n)
		}
		if arrived.Add(1) == limit {
			time.AfterFunc(5*time.Millisecond, func() { close(limitReached) })
		}
		select {
		case <-limitReached:
		case <-ctx.Done():
		}
		return "", ctx.Err()
	}))
	assertCodes(t, e.Run(t.Context(), slices.Repeat(newCalls("meet"), 2000)), make([]executor.Code, 2000)...)
}

func TestCallsAreParallelUnlessTheyConflict(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making symbolic links needs a privilege")
	}
	w := newFixture(t, t.TempDir())
	if err := errors.Join(os.Symlink("loop", w.joinPath("loop")), os.Symlink(w.root, w.root+"-alias")); err != nil {
		t.Fatal(err)
	}
	type path struct {
		Path string `json:"path"`
	}
	tool := func(name string, access func([]string) executor.Access) executor.Tool {
		return executor.NewTool(executor.Spec[path]{
			Name: name, Access: func(a path) executor.Access { return access([]string{a.Path}) },
			Run: func(context.Context, path) (string, error) { return "", nil },
		})
	}
	root := filepath.FromSlash(w.root + "-alias")
	e := newExecutor(t, executor.Options{},
		tool("r", func(p []string) executor.Access { return executor.Access{Dir: root, Reads: p} }),
		tool("w", func(p []string) executor.Access { return executor.Access{Dir: root, Writes: p} }),
		tool("get", func(p []string) executor.Access { return executor.Access{ReadsState: p} }),
		tool("set", func(p []string) executor.Access { return executor.Access{WritesState: p} }),
		tool("x", executor.Exclusive[[]string]))
	for batch, expected := range map[string]string{
		"r:a":                      "-",
		"r:a r:a r:.":              "|||",
		"w:a r:d w:ab":             "|||",
		"w:new/1 w:new/2 r:new/3":  "|||",
		"w:a r:a":                  "--",
		"w:a r:a r:a w:a":          "-||-",
		"w:a r:a r:d/b":            "|||",
		"r:d w:d/sub/new":          "--",
		"w:a r:" + w.joinPath("a"): "--",
		"w:a r:to-a":               "--",
		"w:new/c r:dangling":       "--",
		"w:dangling w:new/e":       "--",
		"w:to-sub w:to-sub/x r:a":  "-||",
		"w:d/b r:to-sub/../b":      "--",
		"w:d/b r:hard":             "--",
		"r:d w:hard":               "--",
		"w:README r:readme":        "--",
		"w:caf\u00e9 r:cafe\u0301": "--",
		"w:a r:loop":               "--",
		"r:a r:a x: r:a":           "||--",
		"get:m get:m set:m":        "||-",
		"set:m set:n w:m":          "|||",
	} {
		var calls []executor.Call
		for call := range strings.FieldsSeq(batch) {
			name, path, _ := strings.Cut(call, ":")
			calls = append(calls, executor.Call{Name: name, Arguments: fmt.Sprintf(`{"path":%q}`, path)})
		}
		got := ""
		for i, r := range e.Run(t.Context(), calls) {
			got += map[bool]string{true: "|", false: "-"}[r.Parallel]
			if !r.Success || r.Exclusive != (calls[i].Name == "x") {
				t.Errorf("%s: got %+v", batch, r)
			}
		}
		if got != expected {
			t.Errorf("%s: got %s, expected %s", batch, got, expected)
		}
	}
}

type fakeRecorder struct {
	mu      sync.Mutex
	batches []executor.Batch
}

func (r *fakeRecorder) Record(b executor.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b.Calls, b.Results = slices.Clone(b.Calls), slices.Clone(b.Results)
	r.batches = append(r.batches, b)
}

func TestRecorderReceivesTimesWithoutQueueingDelay(t *testing.T) {
	recorder := &fakeRecorder{}
	e := newExecutor(t, executor.Options{Recorder: recorder, Concurrency: 1},
		newPureTool("nap", func(context.Context) (string, error) { time.Sleep(time.Millisecond); return "", nil }))
	e.Run(t.Context(), nil)
	results := e.Run(t.Context(), newCalls("nap", "nap"))
	if len(recorder.batches) != 1 {
		t.Fatalf("recorded %d batches", len(recorder.batches))
	}
	b := recorder.batches[0]
	if diff := cmp.Diff(results, b.Results); diff != "" {
		t.Error(diff)
	}
	times := []time.Time{b.Start, results[0].Start, results[0].End, results[1].Start, results[1].End, b.End}
	if !slices.IsSortedFunc(times, time.Time.Compare) || times[2].Sub(times[1]) < time.Millisecond {
		t.Errorf("got times %v", times)
	}
}
