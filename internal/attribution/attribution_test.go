package attribution_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/attribution"
)

// summarizeCause lists a cause's functions and lines.
func summarizeCause(c *bench.Cause) string {
	var words []string
	for _, f := range c.Functions {
		words = append(words, fmt.Sprintf("%s %.0f-%.0f", f.Name, f.Base, f.Head))
	}
	for _, l := range c.Lines {
		words = append(words, fmt.Sprint("line ", l.Line))
	}
	return strings.Join(words, ", ")
}

func newTreeFromLines(source string) attribution.Tree { return newTree(strings.Split(source, "|")...) }

func explainCPUTime(t *testing.T, change *attribution.Change, before, after stacks, garbage attribution.Recordings) *bench.Cause {
	t.Helper()
	cpu := attribution.Recordings{newCPURecording(before), newCPURecording(after)}
	c, err := change.ExplainCPUTime(attribution.Regression{Base: float64(cpu[0].Elapsed / ops), Head: float64(cpu[1].Elapsed / ops)}, cpu, garbage)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestExplainCPUTimeNamesEditedFunction(t *testing.T) {
	for name, test := range map[string]struct {
		base, head    string
		before, after stacks
		expected      string
	}{
		"an untouched helper called twice": {
			"func F() {|g()|}|func g() {}", "func F() {|g()|g(1)|}|func g() {}",
			stacks{"F:3 g:5": 300}, stacks{"F:3 g:6": 300, "F:4 g:6": 300}, "app.F 3000-6000, app.g 3000-6000, line 4",
		},
		"a closure of a generic method, whatever the compiler calls it": {
			"func (s *S[T]) F() {|sort(func() {|a()|})|}", "func (s *S[T]) F() {|sort(func() {|b()|})|}",
			stacks{"x:3 lib.sort y.func1:4": 300}, stacks{"x:3 lib.sort z[go.shape.int].func2:4": 500}, "app.(*S).F 3000-5000, line 4",
		},
		"code moved into a new function": {
			"func F() {|a()|}|func G() {|b()|}", "func F() {|moved()|}|func G() {|b(2)|}|func moved() { a() }",
			stacks{"F:3": 400, "G:6": 100}, stacks{"F:3 moved:8": 400, "G:6": 300}, "app.G 1000-3000, line 6",
		},
		"a new function that only a library calls": {
			"func F() { lib.Print() }", "func F() { lib.Print() }|func (T) String() {|a()|}",
			stacks{"F:2 lib.Print": 300}, stacks{"F:2 lib.Print": 300, "F:2 lib.Print String:4": 200}, "app.T.String 0-2000, app.F 3000-5000, line 4",
		},
		"a constant": {
			"const n = 1|func F() { loop(n) }", "const n = 2|func F() { loop(n) }",
			stacks{"F:3": 300}, stacks{"F:3": 600}, "app.F 3000-6000, line 2",
		},
		"a removed line": {
			"func F() {|reserve()|fill()|}", "func F() {|fill()|}",
			stacks{"F:4": 300}, stacks{"F:3": 600}, "app.F 3000-6000, line 3",
		},
		"comments, spacing and line ends are no edits": {
			"func F() {|g(1,2)|}|func g() {}", "func F() {\r|// why\r|  g(1, 2) // so\r|}\r|func g() {}",
			stacks{"F:3 g:5": 300}, stacks{"F:4 g:6": 600}, "app.g 3000-6000",
		},
		"a harmless edit on a hot line": {
			"func F() {|a(x)|keep()|}", "func F() {|a(y)|keep()|slow()|}",
			stacks{"F:3": 400}, stacks{"F:3": 400, "F:5": 150}, "app.F 4000-5500, line 5",
		},
		"a harmless edit in a helper that is now called twice": {
			"func F() {|g()|}|func g() {|a(x)|work()|}", "func F() {|g()|g(1)|}|func g() {|a(y)|work()|}",
			stacks{"F:2": 10, "F:3 g:7": 300}, stacks{"F:2": 10, "F:3 g:8": 300, "F:4 g:8": 300, "F:4": 10}, "app.F 3100-6200, app.g 3000-6000, line 4",
		},
		"a small new call on a line that was hot already": {
			"func F() {|lib.G(x)|}", "func F() {|lib.G(clean(x))|}|func clean() {}",
			stacks{"F:3 lib.G": 200, "lib.rest": 200}, stacks{"F:3 lib.G": 190, "F:3 clean:5": 30, "lib.rest": 210}, "app.F 1950-2250, line 3",
		},
		"a small new line in a large function": {
			"func F() {|a()|}", "func F() {|a()|b()|}",
			stacks{"F:3": 200, "lib.rest": 200}, stacks{"F:3": 200, "F:4": 25, "lib.rest": 205}, "app.F 2000-2250, line 4",
		},
		"a new line that takes over the work of an old one": {
			"func F() {|a()|}|func G() {}", "func F() {|fast()|a()|}|func G() {}",
			stacks{"F:3": 200, "G:5": 100}, stacks{"F:3": 90, "F:4": 110, "G:6": 300}, "app.G 1000-3000",
		},
		"untouched code that was unlucky, beside an edit": {
			"func F() { a() }|func G() {}", "func F() { b() }|func G() {}",
			stacks{"F:2": 1000, "G:3": 1000}, stacks{"F:2": 1000, "G:3": 1200}, "",
		},
		"the same growth where no edit ran, as from a newer library": {
			"func F() {}|func G() {}", "func F() {}|func G() {}",
			stacks{"F:2": 1000, "G:3": 1000}, stacks{"F:2": 1000, "G:3": 1200}, "app.G 10000-12000",
		},
		"the scheduler, beside a cause": {
			"func F() {}", "func F() {}", stacks{"F:2": 300}, stacks{"F:2": 600, "runtime.mcall runtime.schedule": 100}, "app.F 3000-6000",
		},
		"the scheduler alone": {
			"func F() {}", "func F() {}", stacks{"F:2": 300}, stacks{"F:2": 300, "runtime.mcall runtime.schedule": 100}, "goroutine scheduling 0-1000",
		},
		"set-up": {
			"func F() {}|func setUp() {}", "func F() {}|func setUp() { more() }",
			stacks{"F:2": 300, "untimed testing.(*B).runN setUp:3": 100},
			stacks{"F:2": 600, "untimed testing.(*B).runN setUp:3": 900}, "app.F 3000-6000",
		},
	} {
		if got := summarizeCause(explainCPUTime(t, attribution.NewChange(newTreeFromLines(test.base), newTreeFromLines(test.head)), test.before, test.after, newEmptyAllocationRecordings())); got != test.expected {
			t.Errorf("%s: got %q, expected %q", name, got, test.expected)
		}
	}
}

func TestGarbageCollectionIsAttributedToAllocatingFunction(t *testing.T) {
	change := attribution.NewChange(newTreeFromLines("func F() {}|func G() {}"), newTreeFromLines("func F() {}|func G() {}"))
	before, after := stacks{"F:2": 300, "runtime.gcBgMarkWorker": 100}, stacks{"F:2": 300, "runtime.gcBgMarkWorker": 400}
	usual := newRecording(stacks{"F:2": 1000}, 64)
	additional := newRecording(stacks{"F:2": 1000, "G:3": 3000}, 64)
	if got := summarizeCause(explainCPUTime(t, change, before, after, attribution.Recordings{usual, additional})); got != "app.G 0-3000" {
		t.Errorf("with more garbage: %s", got)
	}
	if got := summarizeCause(explainCPUTime(t, change, before, after, attribution.Recordings{usual, usual})); got != "garbage collection 0-3000" {
		t.Errorf("with the same garbage: %s", got)
	}
}

// A slowdown spread evenly over twenty edited functions is attributed to none of them.
func TestSamplingErrorAloneNamesNoFunction(t *testing.T) {
	var sources [2][]string
	for i := range 20 {
		sources[0], sources[1] = append(sources[0], fmt.Sprintf("func f%d() {}", i)), append(sources[1], fmt.Sprintf("func f%d() { x() }", i))
	}
	change, random := attribution.NewChange(newTree(sources[0]...), newTree(sources[1]...)), rand.New(rand.NewPCG(1, 2))
	draw := func(samples int) stacks {
		counts := stacks{}
		for range samples {
			counts[fmt.Sprint("f:", 2+random.IntN(20))]++
		}
		return counts
	}
	blamed := 0
	for range 100 {
		if c := explainCPUTime(t, change, draw(400), draw(450), newEmptyAllocationRecordings()); len(c.Functions) > 0 {
			blamed++
		} else if !strings.Contains(c.Summary, "no one function") || len(c.Lines) > 0 {
			t.Fatalf("got %+v", c)
		}
	}
	if blamed > 5 {
		t.Errorf("%d of 100 name a function", blamed)
	}
}

func TestExplainAllocationsExcludesEarlierAllocations(t *testing.T) {
	after := newRecording(stacks{"F:2": 3000, "G:3": 9000}, 16)
	after.Before = newRecording(stacks{"G:3": 9000}, 16).Parts[0]
	change := attribution.NewChange(newTreeFromLines("func F() {}|func G() {}"), newTreeFromLines("func F() {}|func G() {}"))
	for unit, expected := range map[string]string{"allocs/op": "app.F 1-3", "B/op": "app.F 16-48"} {
		c, err := change.ExplainAllocations(attribution.Regression{Base: 1, Head: 3}, unit, attribution.Recordings{newRecording(stacks{"F:2": 1000}, 16), after})
		if err != nil || summarizeCause(c) != expected {
			t.Errorf("%s: got %+v, %v", unit, c, err)
		}
	}
}

func TestExplainAllocationsFindsUndercountedTinyAllocations(t *testing.T) {
	change := attribution.NewChange(newTreeFromLines("func F() {}"), newTreeFromLines("func F() {}"))
	c, err := change.ExplainAllocations(attribution.Regression{Head: 16}, "allocs/op", attribution.Recordings{newRecording(nil, 0), newRecording(stacks{"F:2": 1000}, 16)})
	if err != nil || c.Summary != "app.F adds at least 1 allocation to an operation." {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestExplainWaitingReportsOffCPUTime(t *testing.T) {
	const idle, sleep = "idle:2 runtime.gopark", "F:4 time.Sleep runtime.gopark"
	for name, test := range map[string]struct {
		base, head        string
		cores             [2]float64
		before, after     stacks
		summary, expected string
	}{
		"a new sleep": {
			"a()", "time.Sleep(d)", [2]float64{1, 0.5}, stacks{idle: 200}, stacks{idle: 200, sleep: 100},
			"The time went to waiting", "app.F 0-4000, line 4",
		},
		"a longer sleep": {
			"time.Sleep(d)", "time.Sleep(2*d)", [2]float64{0.02, 0.01}, stacks{idle: 200, sleep: 200}, stacks{idle: 200, sleep: 200},
			"The time went to waiting", "app.F 4000-8000, line 4",
		},
		"a lock": {
			"a()", "lock()", [2]float64{2, 1}, nil, stacks{"F:4 sync.Lock runtime.gopark": 200},
			"Parallelism was lost: the work kept 2.0 cores busy, and now keeps 1.0", "app.F 0-8000, line 4",
		},
		"a sleep in parallel work": {
			"a()", "time.Sleep(d)", [2]float64{2, 0.5}, nil, stacks{sleep: 300}, "The time went to waiting", "app.F 0-12000, line 4",
		},
		"goroutines made serial": {"go a()", "a()", [2]float64{2, 1}, nil, nil, "Parallelism was lost", "app.F 4000-8000, line 4"},
		"no slowdown this time":  {"a()", "b()", [2]float64{1, 1}, stacks{idle: 200}, stacks{idle: 200}, "The profiles show nothing clear", ""},
	} {
		change := attribution.NewChange(newTreeFromLines("func idle() {}|func F() {|"+test.base+"|}"), newTreeFromLines("func idle() {}|func F() {|"+test.head+"|}"))
		var cpu attribution.Recordings
		for side := range cpu {
			cpu[side] = newCPURecording(stacks{"F:4": int64(400 * test.cores[0])})
			cpu[side].Elapsed = time.Duration(float64(cpu[side].TimedCPU) / test.cores[side])
		}
		slowdown := attribution.Regression{Base: 4000, Head: 8000}
		c, err := change.ExplainWaiting(slowdown, cpu, attribution.Recordings{newWaitingRecording(test.before), newWaitingRecording(test.after)})
		if err != nil || attribution.IsCPUBound(slowdown, cpu) || !strings.HasPrefix(c.Summary, test.summary) || summarizeCause(c) != test.expected {
			t.Errorf("%s: got %q, %q, %v", name, c.Summary, summarizeCause(c), err)
		}
	}
}

func TestExplainWaitingNamesAddedWorkDespiteNoisyTotals(t *testing.T) {
	change := attribution.NewChange(newTreeFromLines("func F() {|a()|}"), newTreeFromLines("func F() {|a()|b()|}"))
	cpu := attribution.Recordings{newCPURecording(stacks{"F:3": 200, "lib.rest": 240}), newCPURecording(stacks{"F:3": 185, "F:4": 45, "lib.rest": 220})}
	slowdown := attribution.Regression{Base: 4000, Head: 4600}
	c, err := change.ExplainWaiting(slowdown, cpu, attribution.Recordings{newWaitingRecording(nil), newWaitingRecording(nil)})
	if err != nil || attribution.IsCPUBound(slowdown, cpu) || c.Summary != "app.F adds 450 ns of CPU time to an operation." {
		t.Errorf("got %q, %v", c.Summary, err)
	}
}

func TestIsCPUBoundSeparatesSpinLockFromSerialWork(t *testing.T) {
	for samples, expected := range map[int64]bool{1040: false, 1200: true} {
		cpu := attribution.Recordings{newCPURecording(stacks{"F:2": 800}), newCPURecording(stacks{"F:2": samples})}
		cpu[0].Elapsed, cpu[1].Elapsed = 4000*ops, 8000*ops
		if got := attribution.IsCPUBound(attribution.Regression{Base: 4000, Head: 8000}, cpu); got != expected {
			t.Errorf("with %d ns of CPU time: got %t", 10*samples, got)
		}
	}
}

func TestFlameGraphIsPrunedAndProfilesOmitTemporaryPaths(t *testing.T) {
	const harness = "runtime.goexit testing.(*B).runN "
	c := explainCPUTime(t, attribution.NewChange(newTreeFromLines("func F() {}"), newTreeFromLines("func F() {}")),
		stacks{harness + "F:2 F:2 a/lib.G": 500}, stacks{harness + "F:2 F:2 F:2 a/lib.G": 999, harness + "F:2 lib.rare": 1}, newEmptyAllocationRecordings())
	if got := fmt.Sprint(*c.Flame); got != "{{all 5000 10000} [{{app.F 5000 10000} [{{lib.G 5000 9990} []}]}]}" {
		t.Errorf("flame: %s", got)
	}
	for name, expected := range map[string]int64{"cpu.base.pprof": 5000 * ops, "cpu.head.pprof": 10000 * ops} {
		p, err := profile.ParseData(c.Profiles[name])
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range p.Sample {
			expected -= s.Value[0]
		}
		if text := p.String(); expected != 0 || strings.Contains(text, "/tmp") || !strings.Contains(text, " app/app.go:2") {
			t.Errorf("%s is %d ns short, or has wrong paths:\n%s", name, expected, text)
		}
	}
}

func TestCorruptProfileReturnsError(t *testing.T) {
	for _, parts := range [][][]byte{nil, {nil}, {[]byte("no profile")}} {
		bad := attribution.Recording{Parts: parts, Ops: 1}
		if _, err := attribution.NewChange(newTree(), newTree()).ExplainAllocations(attribution.Regression{}, "B/op", attribution.Recordings{bad, bad}); err == nil {
			t.Errorf("%q was accepted", parts)
		}
	}
}
