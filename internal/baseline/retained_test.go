package baseline

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
)

func describeParts(b *Baseline) (parts []string) {
	for _, part := range b.SplitByCode() {
		description := fmt.Sprintf("commit %.1s source %.1s on %s:", part.Commit, part.Kept.Source, part.Host.CPU)
		for _, r := range part.Results.Results {
			description += fmt.Sprintf(" %s=%g", r.Name, r.Value)
		}
		parts = append(parts, description)
	}
	return parts
}

func TestRetainedResultsKeepTheirCodeAndMachine(t *testing.T) {
	var b *Baseline
	for _, step := range []struct {
		commit, cpu, name string
		expected          []string
	}{
		{"a", "x", "A", []string{"commit a source  on x: A=1"}},
		{"a", "x", "B", []string{"commit a source  on x: B=2 A=1"}},
		{"b", "x", "C", []string{"commit b source  on x: C=3", "commit a source  on x: B=2 A=1"}},
		{"b", "y", "A", []string{"commit b source  on y: A=4", "commit b source  on x: C=3", "commit a source  on x: B=2"}},
	} {
		runCount := 1
		if b != nil {
			runCount += len(b.History.Runs)
		}
		measured := newResults(step.cpu, map[string]float64{step.name: float64(runCount)})
		measured.Commit = strings.Repeat(step.commit, 40)
		next := New(measured, b)
		if b != nil {
			next.RetainResults(b, func(r bench.Result) bool { return r.Name == step.name })
		}
		var encoded strings.Builder
		err := next.Encode(&encoded)
		if err == nil {
			b, err = Decode(strings.NewReader(encoded.String()), "b.json")
		}
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(step.expected, describeParts(b)); diff != "" {
			t.Errorf("after saving %s: %s", step.name, diff)
		}
		for _, series := range b.History.Series {
			if isRecorded := series.Values[runCount-1] != nil; isRecorded != (series.Name == step.name) {
				t.Errorf("saving %s: the history has a new value of %s: %v", step.name, series.Name, isRecorded)
			}
		}
	}
}

func TestVersion2Opens(t *testing.T) {
	file, err := os.Open("testdata/v2.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	b, err := Decode(file, "v2.json")
	if err != nil || b.HistoryErr != nil {
		t.Fatal(err, b)
	}
	expected := []string{"commit b source  on x: A=2", "commit  source c on x: B=1"}
	if diff := cmp.Diff(expected, describeParts(b)); diff != "" || len(b.History.Runs) != 2 {
		t.Errorf("%d runs; %s", len(b.History.Runs), diff)
	}
}

func TestVersion1WithKeptSourceIsNotItsCommit(t *testing.T) {
	b := New(newResults("x", map[string]float64{"A": 1}))
	b.Commit, b.Kept.Source = strings.Repeat("a", 40), strings.Repeat("c", 64)
	if diff := cmp.Diff([]string{"commit  source c on x: A=1"}, describeParts(b)); diff != "" {
		t.Error(diff)
	}
}

func TestFailureStoredWithoutReasonCodeIsNotRetainedTwice(t *testing.T) {
	previous := New(&bench.Results{Failures: []bench.Failure{{Suite: "s", Reason: "does not build"}}})
	b := New(&bench.Results{Failures: []bench.Failure{{Suite: "s", Reason: "does not build", ReasonCode: bench.ReasonBuildFailed}}}, previous)
	if b.RetainResults(previous, func(bench.Result) bool { return false }); len(b.Failures) != 1 {
		t.Errorf("got failures %+v, expected one", b.Failures)
	}
}
