package mcp

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
)

func createOptions(t *testing.T, behavior string, calls ...Call) Options {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Options{Command: `"` + self + `"`, Dir: t.TempDir(), Env: append(os.Environ(), "SERVER="+behavior), Batches: []Batch{{"turn", calls}}}
}

func createArguments(n int) map[string]any { return map[string]any{"n": n} }

func mustCreateSuite(t *testing.T, opts Options) bench.Suite {
	t.Helper()
	s, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// sampleCases takes one sample of each named case, in one session.
func sampleCases(t *testing.T, opts Options, timeout time.Duration, names ...string) (all []bench.Measurement, err error) {
	t.Helper()
	session, err := mustCreateSuite(t, opts).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ctx, cancel := bench.WithTimeout(t.Context(), timeout)
	defer cancel()
	for _, name := range names {
		got, err := session.Sample(ctx, name, 1)
		if err != nil {
			return nil, err
		}
		all = append(all, got.Measurements...)
	}
	return all, nil
}

func TestSampleReportsAllRowsDespiteLogsOnStdout(t *testing.T) {
	t.Parallel()
	opts := createOptions(t, "verbose", Call{"text", createArguments(100)}, Call{"barrier", createArguments(1)}, Call{"text", createArguments(300_100)})
	got, err := sampleCases(t, opts, time.Minute, "startup", "turn/sequential", "turn/concurrent")
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, m := range got {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(m.Name, " ", m.Unit, " ", m.Mode)))
		if m.Total <= 0 || m.Stalled > m.Total {
			t.Errorf("got %+v", m)
		}
	}
	expected := []string{
		"startup ns", "turn/sequential ns sequential", "turn/tool/text ns", "turn/tool/text B",
		"turn/tool/barrier ns", "turn/tool/barrier B", "turn/concurrent ns concurrent",
	}
	if !slices.Equal(rows, expected) {
		t.Fatalf("got %q", rows)
	}
	if text, empty := got[3].Total/got[3].Ops, got[5].Total/got[5].Ops; text-empty != 150_100 {
		t.Errorf("responses of %v and %v bytes", text, empty)
	}
}

func TestConcurrentBatchHasAllCallsInFlight(t *testing.T) {
	t.Parallel()
	if _, err := sampleCases(t, createOptions(t, "", slices.Repeat([]Call{{"barrier", createArguments(200)}}, 200)...), time.Minute, "turn/concurrent"); err != nil {
		t.Error(err)
	}
}

func TestSampleErrorNamesOperationAndCause(t *testing.T) {
	for _, c := range []struct {
		behavior, tool string
		timeout        time.Duration
		reason, output string
		code           bench.ReasonCode
	}{
		{"", "reject", time.Minute, "tool reject failed: no such city", "", bench.ReasonRunFailed},
		{"", "txet", time.Minute, "tool txet failed: the server lists no such tool", "text", bench.ReasonRunFailed},
		{"", "crash", time.Minute, "tool crash failed: the server ended with exit status 2", "simulated crash", bench.ReasonRunFailed},
		{"", "hang", 300 * time.Millisecond, "failed: timed out after 300ms", "", bench.ReasonTimeout},
		{"missing", "text", time.Minute, "the handshake failed: the server ended with exit status 3", "no module named server", bench.ReasonRunFailed},
	} {
		t.Run(c.behavior+c.tool, func(t *testing.T) {
			t.Parallel()
			_, err := sampleCases(t, createOptions(t, c.behavior, Call{Tool: c.tool}), c.timeout, "turn/sequential")
			if run, ok := errors.AsType[*bench.RunError](err); !ok || run.ReasonCode != c.code || !strings.HasSuffix(run.Reason, c.reason) || !strings.Contains(run.Output, c.output) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestCasesIsolatesFailedBatchAndSkipsFilteredBatch(t *testing.T) {
	t.Parallel()
	opts := createOptions(t, "locked", Call{Tool: "crash"})
	opts.Batches = []Batch{{"bad", []Call{{Tool: "reject"}}}, {"good", []Call{{Tool: "text"}}}, {"excluded", []Call{{Tool: "touch"}}}}
	opts.Filter = func(name string) bool { return !strings.HasPrefix(name, "excluded") }
	cases, err := mustCreateSuite(t, opts).Cases(t.Context(), time.Minute)
	if err != nil || len(cases) != 4 || cases[1].Err == nil || cases[2].Err != nil || cases[2].Warmup == 0 {
		t.Fatalf("got %+v, %v", cases, err)
	}
	for _, file := range []string{"touched", "lock"} {
		if _, err := os.Stat(filepath.Join(opts.Dir, file)); err == nil {
			t.Errorf("%s exists", file)
		}
	}
}

func TestCasesSupportsServerWithoutHandshake(t *testing.T) {
	t.Parallel()
	cases, err := mustCreateSuite(t, createOptions(t, "stateless", Call{Tool: "any"})).Cases(t.Context(), time.Minute)
	if err != nil || len(cases) != 2 || cases[1].Err != nil {
		t.Errorf("got %+v, %v", cases, err)
	}
}

func TestMeasureWarmupStopsAtSteadyState(t *testing.T) {
	for name, c := range map[string]struct {
		batchDuration func(i int) time.Duration
		expected      int
	}{
		"steady":         {func(int) time.Duration { return time.Millisecond }, 4},
		"compiled at 20": {func(i int) time.Duration { return time.Duration(max(1, 21-i)) * 100 * time.Microsecond }, 28},
		"never steady":   {func(i int) time.Duration { return time.Millisecond / time.Duration(i+1) }, int(maxWarmupDuration / minSampleDuration)},
		"slow":           {func(int) time.Duration { return time.Second }, 1},
	} {
		i := -1
		if got, _, err := measureWarmup(func() (time.Duration, error) { i++; return c.batchDuration(i), nil }); err != nil || got != c.expected {
			t.Errorf("%s: got %d, %v, expected %d", name, got, err, c.expected)
		}
	}
}

func TestNewRejectsInvalidBatches(t *testing.T) {
	one := []Call{{Tool: "t"}}
	for expected, batches := range map[string][]Batch{
		"at least one call":  {{Name: "a"}},
		`are named "a"`:      {{"a", one}, {"a", one}},
		"the arguments of t": {{"a", []Call{{"t", map[string]any{"n": math.NaN()}}}}},
	} {
		if _, err := New(Options{Batches: batches}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}
