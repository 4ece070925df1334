package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

// An observation is one sample of every case.
type observation struct {
	// rows maps "NAME UNIT" to a value.
	rows    map[string]float64
	sources map[string]string
	skipped map[string]string
}

func observeScenario(t *testing.T, name string, opts scenario.Options) (observation, error) {
	t.Helper()
	o := observation{map[string]float64{}, map[string]string{}, map[string]string{}}
	opts.Temp = t.TempDir()
	suite, err := scenario.New(name, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		err := suite.Close()
		if left, _ := os.ReadDir(opts.Temp); err != nil || len(left) > 0 {
			t.Errorf("Close returned %v and left %v", err, left)
		}
	}()
	cases, err := suite.Cases(t.Context(), time.Minute)
	if err != nil {
		return o, err
	}
	session, err := suite.Open(t.Context())
	if err != nil {
		return o, err
	}
	defer session.Close()
	for _, c := range cases {
		if o.sources[c.Name] = c.Source; errors.Is(c.Err, bench.ErrSkipped) {
			o.skipped[c.Name] = c.Err.Error()
			continue
		}
		sample, err := session.Sample(t.Context(), c.Name, 1)
		if err != nil {
			return o, err
		}
		finalMeasurements, err := session.(bench.Finisher).Finish(t.Context())
		if err != nil {
			return o, err
		}
		for _, m := range append(sample.Measurements, finalMeasurements...) {
			o.rows[m.Name+" "+m.Unit] = m.Total / m.Ops
		}
	}
	return o, nil
}

func mustObserveScenario(t *testing.T, name string, opts scenario.Options) observation {
	t.Helper()
	o, err := observeScenario(t, name, opts)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// getDeterministicRows returns o.rows with the host-dependent values set to 0.
func (o observation) getDeterministicRows() map[string]float64 {
	rows := map[string]float64{}
	for name, value := range o.rows {
		if rows[name] = value; strings.HasSuffix(name, " ns") || strings.HasSuffix(name, " x") {
			rows[name] = 0
		}
	}
	return rows
}

func TestBuiltInAndServedExecutorsGiveTheSameRows(t *testing.T) {
	inFlight := map[string]map[string]float64{
		"dispatch":     {"batch-of-8": 8},
		"parallel-io":  {"read-16-files": 16},
		"parallel-cpu": {"parse-8-pages": 8},
		"mixed":        {"read-write-grep": 5},
		"extract-json": {"last-key": 4},
		"feed-parse":   {"parse-8-feeds": 8},
		"code-map":     {"repo-map": 2, "grep": 2, "glob": 2, "symbols-of-8-folders": 8},
		"memory":       {"5-searches-of-1000": 5, "digest-of-1000": 2},
	}
	for _, name := range scenario.ListNames() {
		t.Run(name, func(t *testing.T) {
			builtIn, served := mustObserveScenario(t, name, scenario.Options{}), mustObserveScenario(t, name, createHelperOptions(t, "complete"))
			if diff := cmp.Diff(builtIn.getDeterministicRows(), served.getDeterministicRows()) + cmp.Diff(builtIn.sources, served.sources); diff != "" {
				t.Error(diff)
			}
			if len(builtIn.rows) == 0 || len(builtIn.skipped)+len(served.skipped) > 0 {
				t.Errorf("got %v and %v", builtIn, served)
			}
			for workload, expected := range inFlight[name] {
				if got := builtIn.rows[workload+"/in-flight calls"]; got != expected {
					t.Errorf("%s has %v calls in flight, expected %v", workload, got, expected)
				}
			}
		})
	}
}

func TestInFlightCountDetectsLostParallelism(t *testing.T) {
	for fault, expected := range map[string][2]float64{"exclusive": {1, 8}, "capped": {3, 0}} {
		rows := mustObserveScenario(t, "dispatch", createHelperOptions(t, fault)).rows
		if got := [2]float64{rows["batch-of-8/in-flight calls"], rows["batch-of-8/exclusive calls"]}; got != expected {
			t.Errorf("%s: in flight and exclusive are %v, expected %v", fault, got, expected)
		}
	}
}

func TestBasicExecutorIsTimedByReportedTimestamps(t *testing.T) {
	o := mustObserveScenario(t, "parallel-io", createHelperOptions(t, "basic"))
	delete(o.rows, "read-16-files/limit x")
	expected := map[string]float64{
		"read-16-files/sequential ns":         16 * basicCallTime,
		"read-16-files/parallel ns":           basicCallTime,
		"read-16-files/marked-parallel calls": 16,
		"read-16-files/input B":               16 * 28_728 * 73,
	}
	if diff := cmp.Diff(expected, o.rows); diff != "" || !strings.Contains(o.skipped["read-16-files/concurrent"], "no concurrent mode") {
		t.Errorf("skipped %v\n%s", o.skipped, diff)
	}
}

func TestMissingToolsAreSkipped(t *testing.T) {
	for _, program := range []string{"basic", "exclusive"} {
		o := mustObserveScenario(t, "extract-json", createHelperOptions(t, program))
		if len(o.rows) > 0 || o.skipped["wildcard"] != "skipped: the executor has no tool extract_json" {
			t.Errorf("%s: got %v", program, o)
		}
	}
}

func TestFaultyProgramsFailWithTheCause(t *testing.T) {
	for fault, expected := range map[string]string{
		"crash":    "ended with exit status 3 before it answered\nsimulated crash",
		"banner":   "logs belong on standard error",
		"newer":    "protocol version 2, which is newer",
		"broken":   "file_read failed\nerror",
		"short":    "answered 8 calls with 7 results",
		"reversed": "results must be in call order",
		"untimed":  "not its times in nanoseconds",
		"reorders": `file_read gave a wrong answer: it lacks "revision-`,
	} {
		_, err := observeScenario(t, "mixed", createHelperOptions(t, fault))
		if _, ok := errors.AsType[*bench.RunError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", fault, err, expected)
		}
	}
	_, err := observeScenario(t, "dispatch", scenario.Options{Command: []string{filepath.Join(t.TempDir(), "absent")}})
	if runErr, ok := errors.AsType[*bench.RunError](err); !ok || runErr.ReasonCode != bench.ReasonProgramNotFound || !strings.Contains(err.Error(), "did not start") {
		t.Errorf("got %v", err)
	}
}

func TestUnresponsiveExecutorIsStopped(t *testing.T) {
	opts := createHelperOptions(t, "silent")
	opts.Temp = t.TempDir()
	suite, err := scenario.New("dispatch", opts)
	if err != nil {
		t.Fatal(err)
	}
	defer suite.Close()
	if _, err := suite.Cases(t.Context(), 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "timed out after 50ms") || bench.NewFailure("", "", err).ReasonCode != bench.ReasonTimeout {
		t.Errorf("got %v", err)
	}
	session, err := suite.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := session.Sample(ctx, "one-call", 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNewListsScenariosForUnknownName(t *testing.T) {
	if _, err := scenario.New("warp", scenario.Options{}); err == nil || !strings.Contains(err.Error(), "dispatch, parallel-io") {
		t.Errorf("got %v", err)
	}
}

func TestExampleExecutorsPass(t *testing.T) {
	for name, command := range map[string][]string{
		"go":     {"go", "run", "../../../examples/executor-go"},
		"python": {"python3", "../../../examples/executor-python/executor.py"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "python" && exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run() != nil {
				t.Skip("needs Python 3.10")
			}
			if o := mustObserveScenario(t, "mixed", scenario.Options{Command: command}); len(o.rows) != 3 {
				t.Errorf("got %v", o)
			}
		})
	}
}

func Example() {
	suite, err := scenario.New("dispatch", scenario.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer suite.Close()
	options := bench.DefaultOptions()
	options.Iterations = 1
	results, err := bench.Measure(context.Background(), []bench.Named{{Name: "dispatch", Suite: suite}}, options)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, r := range results.Results {
		if r.Kind == bench.Count {
			fmt.Println(r.Name, r.Value, r.Unit)
		}
	}
	// Output: batch-of-8/in-flight 8 calls
}
