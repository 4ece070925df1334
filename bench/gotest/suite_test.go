package gotest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/fathom-bench/bench"
)

// createProject extracts archive, applies edits (pairs of file name and content), and returns the project's
// suites.
func createProject(t *testing.T, archive string, opts Options, edits ...string) []*Suite {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.ParseFile(filepath.Join("testdata", archive))
	if err != nil {
		t.Fatal(err)
	}
	for edit := range slices.Chunk(edits, 2) {
		files.Files = slices.DeleteFunc(files.Files, func(f txtar.File) bool { return f.Name == edit[0] })
		files.Files = append(files.Files, txtar.File{Name: edit[0], Data: []byte(edit[1])})
	}
	if err := txtar.Write(files, root); err != nil {
		t.Fatal(err)
	}
	opts.Root, opts.Dir, opts.Temp, opts.Env = root, root, t.TempDir(), append(os.Environ(), "GOWORK=off")
	suites, err := Find(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return suites
}

func listCaseOutcomes(t *testing.T, s *Suite, timeout time.Duration) (got []string) {
	t.Helper()
	cases, err := s.Cases(t.Context(), timeout)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		switch failure, failed := errors.AsType[*bench.RunError](c.Err); {
		case failed:
			got = append(got, fmt.Sprintf("%s: %s, %s, %t", c.Name, failure.Reason, failure.ReasonCode, strings.Contains(failure.Output, "because")))
		case errors.Is(c.Err, bench.ErrSkipped):
			got = append(got, c.Name+": skipped")
		default:
			got = append(got, c.Name)
		}
	}
	return got
}

func runInBothModes(t *testing.T, test func(*testing.T, Options)) {
	t.Parallel()
	for name, ordinary := range map[string]bool{"resident": false, "ordinary": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, Options{Ordinary: ordinary})
		})
	}
}

func TestCasesIsolatesEachFailure(t *testing.T) {
	runInBothModes(t, func(t *testing.T, opts Options) {
		expected := []string{
			"BenchmarkPanics: panicked, run_failed, true", "BenchmarkExits: exited early (exit status 3), run_failed, true",
			"BenchmarkHangs: timed out after 5s, timeout, true", "BenchmarkSkips: skipped",
			"BenchmarkParent/fails: failed, run_failed, true", "BenchmarkParent/size-8", "BenchmarkParent/size-8#01", "BenchmarkLast",
		}
		if diff := cmp.Diff(expected, listCaseOutcomes(t, createProject(t, "failures.txtar", opts)[0], 5*time.Second)); diff != "" {
			t.Error(diff)
		}
	})
}

func openSession(t *testing.T, opts Options) (*Suite, bench.Session) {
	t.Helper()
	s := createProject(t, "styles.txtar", opts)[0]
	listCaseOutcomes(t, s, time.Minute)
	if !opts.Ordinary && !s.isResident {
		if runtime.GOOS == "windows" {
			t.Skip("there are no resident processes on Windows")
		}
		t.Fatalf("the driver does not support %s", s.Toolchain())
	}
	session, err := s.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return s, session
}

// sampleValues runs benchmark name once for each of batchSizes, and returns the last value of each unit.
func sampleValues(t *testing.T, session bench.Session, name string, batchSizes ...int64) map[string]float64 {
	t.Helper()
	var all []bench.Measurement
	for _, ops := range batchSizes {
		sample, err := session.Sample(t.Context(), name, ops)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		all = append(all, sample.Measurements...)
	}
	if finisher, ok := session.(bench.Finisher); ok {
		finalMeasurements, err := finisher.Finish(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		all = append(all, finalMeasurements...)
	}
	got := map[string]float64{}
	for _, m := range all {
		got[m.Unit] = m.Total / m.Ops
	}
	return got
}

func TestSampleCountsAllocationsInEveryBenchmarkStyle(t *testing.T) {
	runInBothModes(t, func(t *testing.T, opts Options) {
		_, session := openSession(t, opts)
		// The order is deliberate: an earlier benchmark requires a new process.
		for _, name := range []string{"BenchmarkParallel", "BenchmarkLoop", "BenchmarkN", "BenchmarkTimers", "BenchmarkTree/a/b"} {
			got := sampleValues(t, session, name, 100, 2000)
			if got[bench.Nanoseconds] <= 0 || int(got[allocsUnit]+0.5) != 2 || got[bytesUnit] < 128 || got[bytesUnit] > 136 || got["objects/op"] != 2 {
				t.Errorf("%s: got %v, expected 2 objects of 64 bytes", name, got)
			}
		}
	})
}

func TestResidentSessionManagesProcessState(t *testing.T) {
	t.Parallel()
	s, session := openSession(t, Options{})
	t.Run("set-up runs once, and b.N ends as the total", func(t *testing.T) {
		if got := sampleValues(t, session, "BenchmarkSetup/loop", 5, 7, 9); got["setups"] != 2 || got["total"] != 21 {
			t.Errorf("got %v", got)
		}
	})
	t.Run("no collection is forced between batches", func(t *testing.T) {
		if got := sampleValues(t, session, "BenchmarkCollections", 1, 1, 1, 1); got["forced"] != 0 {
			t.Errorf("got %v", got)
		}
	})
	t.Run("a sub-benchmark may use what an earlier one left", func(t *testing.T) {
		if got := sampleValues(t, session, "BenchmarkStages/read", 3); got["length"] != 5 {
			t.Errorf("got %v", got)
		}
	})
	t.Run("a large retained heap restarts the process", func(t *testing.T) {
		sampleValues(t, session, "BenchmarkRetains", 1)
		if got := sampleValues(t, session, "BenchmarkAfterRetention", 1); got["retained"] != 0 {
			t.Errorf("got %v", got)
		}
	})
	t.Run("background work stops between batches", func(t *testing.T) {
		readTickCount := func() float64 {
			sample, err := session.Sample(t.Context(), "BenchmarkTicks", 1)
			if err != nil {
				t.Fatal(err)
			}
			last := sample.Measurements[len(sample.Measurements)-1]
			return last.Total
		}
		before := readTickCount()
		time.Sleep(time.Second)
		// A timer of 50 ms fires once on waking, and 20 times if never paused.
		if during := readTickCount() - before; during > 15 {
			t.Errorf("it ticked %v times while paused", during)
		}
	})
	t.Run("closing lets TestMain clean up", func(t *testing.T) {
		marker := filepath.Join(s.dir, "running")
		if _, err := os.Stat(marker); err != nil {
			t.Fatal(err)
		}
		_ = session.Close()
		if _, err := os.Stat(marker); err == nil {
			t.Error("TestMain was killed before its clean-up")
		}
	})
	t.Run("another layout is another binary that still runs", func(t *testing.T) {
		before, _ := os.ReadFile(s.binary)
		if err := s.Shuffle(t.Context(), 7); err != nil {
			t.Fatal(err)
		}
		if after, _ := os.ReadFile(s.binary); slices.Equal(before, after) || sampleValues(t, session, "BenchmarkN", 1)["objects/op"] != 2 {
			t.Error("the binary is the same, or broken")
		}
	})
}

func TestPatchRejectsUnknownTestingPackage(t *testing.T) {
	if _, err := patchTestingPackage("package testing\n\nfunc (b *B) runN(n int) {\n\truntime.GC()\n}\n"); !errors.Is(err, errUnpatchable) {
		t.Errorf("got %v", err)
	}
}

func FuzzParseOrdinary(f *testing.F) {
	f.Add("BenchmarkA\nnoise BenchmarkA-2 \t 10\t 5.5 ns/op\t 8 B/op\n--- FAIL: BenchmarkA\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, run := range parseOrdinary(strings.NewReader(output)) {
			if !strings.Contains(output, run.name) || slices.ContainsFunc(run.values, func(m bench.Measurement) bool { return m.Ops <= 0 }) {
				t.Errorf("%+v is not in the output", run)
			}
		}
	})
}

func FuzzParseBatchReply(f *testing.F) {
	f.Add("2000000 3 48 1000 4000000 1.5 hits/op")
	f.Fuzz(func(t *testing.T, reply string) {
		if sample, err := parseBatchReply(reply, 3, nil); err == nil && (len(sample.Measurements) < 3 || sample.Measurements[0].Unit != bench.Nanoseconds) {
			t.Errorf("got %+v", sample)
		}
	})
}
