package artifacts

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/report"
)

func TestEnvelopeOfVersion1StillOpens(t *testing.T) {
	stored, err := os.ReadFile("testdata/envelope-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	e, err := DecodeEnvelope(stored)
	if err != nil {
		t.Fatal(err)
	}
	expected := workflow.Invocation{Name: "Benchmarks / bench", Variant: "linux", JobIndex: 1, JobCount: 2, Comment: "always", FailOn: config.FailOn("regression")}
	if e.Invocation != expected || e.PullRequest != 7 || e.Comparison.Verdict != bench.Fail {
		t.Errorf("envelope: %+v", e)
	}
	if row := e.Comparison.Rows[0]; row.Name != "Count" || row.Verdict != verdict.Regressed || *row.Change != 0.25 {
		t.Errorf("row: %+v", row)
	}
	if _, err = DecodeEnvelope(bytes.Replace(stored, []byte(`"version": 1`), []byte(`"version": 2`), 1)); err == nil {
		t.Fatal("a newer envelope was opened")
	}
	if !strings.Contains(err.Error(), "format 2, which is newer") {
		t.Errorf("error for version 2: %v", err)
	}
}

func TestValidRowRendersWhicheverNumbersItLacks(t *testing.T) {
	for _, v := range listRowVerdicts() {
		for present := range 1 << 7 {
			row := bench.Row{Suite: "s", Name: "n", Unit: bench.Nanoseconds, Verdict: v, Cause: &bench.Cause{Functions: []bench.Function{{}}}, Trend: new(bench.Trend)}
			for i, number := range []**float64{&row.Base, &row.Head, &row.Change, &row.Low, &row.High} {
				if present>>i&1 == 1 {
					*number = new(-float64(present >> 5 & 1))
				}
			}
			if present>>6 == 1 {
				row.Kind = bench.Noisy
			}
			if validateRow(row) != nil {
				continue
			}
			c := bench.AppendRows(&bench.Comparison{Rows: []bench.Row{row}})
			if err := report.Comparison(io.Discard, c, report.Options{Format: report.Markdown}); err != nil {
				t.Errorf("%+v: %v", row, err)
			}
		}
	}
}
