package baseline

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
)

func newResults(cpu string, values map[string]float64) *bench.Results {
	r := &bench.Results{Schema: bench.Schema, Host: host.Record{CPU: cpu}}
	for name, value := range values {
		r.Results = append(r.Results, bench.Result{Suite: "s", Name: name, Unit: "ns", Value: value, Samples: []float64{value}})
	}
	return r
}

func readVersion1Fixture(t testing.TB) string {
	data, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDecodeRejectsTooManyResults(t *testing.T) {
	oversized := `{"version":1,"results":[` + strings.Repeat("{},", maxEntries) + "{}]}"
	if _, err := Decode(strings.NewReader(oversized), "b.json"); err == nil || !strings.Contains(err.Error(), "b.json: results has more than") {
		t.Errorf("got %v", err)
	}
}

// testdata/v1.json must never change: users have files like it.
func TestVersion1RoundTrips(t *testing.T) {
	b, err := Decode(strings.NewReader(readVersion1Fixture(t)), "v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	if err := b.Encode(&again); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(readVersion1Fixture(t), again.String()); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeAcceptsBOMAndCRLFAndUTF16(t *testing.T) {
	expected, _ := Decode(strings.NewReader(readVersion1Fixture(t)), "")
	utf16 := []byte{0xff, 0xfe}
	for _, r := range readVersion1Fixture(t) {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for _, variant := range []string{"\ufeff\r\n" + strings.ReplaceAll(readVersion1Fixture(t), "\n", "\r\n"), string(utf16)} {
		if got, err := Decode(strings.NewReader(variant), ""); err != nil || !cmp.Equal(got, expected) {
			t.Errorf("%.10q: %v", variant, err)
		}
	}
}

func TestDecodeErrorsNameLocationAndCause(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                       "b.json:1: not a usable baseline: unexpected end",
		"{\n\"version\": 1,\n\"results\": 7}":    "b.json:3: not a usable baseline",
		`{"schema":1,"results":[]}`:              `no "version"`,
		`{"results":"changed","version":3}`:      "format 3 is newer",
		`{"version":1,"commit":"--upload-pack"}`: "is not a hash",
		`{"version":1,"kept":{"source":"../x"}}`: "is not a hash",
		`{"version":1,"results":[{"name":"A"}]}`: "lacks a name or samples",
	} {
		if _, err := Decode(strings.NewReader(text), "b.json"); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
	if _, err := Decode(io.LimitReader(spaceReader{}, 2*MaxBytes), "b.json"); err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("got %v", err)
	}
}

type spaceReader struct{}

func (spaceReader) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte(" "), len(p))), nil
}

func TestHistoryIsBoundedAndSeparatesMachines(t *testing.T) {
	b := New(newResults("old", map[string]float64{"Gone": 1}), nil)
	for i := range maxHistoryRuns {
		b = New(newResults([]string{"even", "odd"}[i%2], map[string]float64{"Work": float64(i)}), b)
	}
	values := b.History.NewValueLookup(host.Record{CPU: "odd"})(bench.Key{Suite: "s", Name: "Work", Unit: "ns"})
	if len(b.History.Runs) != maxHistoryRuns || len(b.History.Series) != 1 || len(values) != maxHistoryRuns/2 || !slices.Equal(values[:2], []float64{1, 3}) {
		t.Errorf("%d runs, %d series, values %v", len(b.History.Runs), len(b.History.Series), values)
	}
}

func TestFailedSavePreservesPreviousBaseline(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	if err := store.Save("main", New(newResults("cpu", map[string]float64{"Work": 1}), nil)); err != nil {
		t.Fatal(err)
	}
	if store.Save("main", New(newResults("cpu", map[string]float64{"Work": math.NaN()}), nil)) == nil {
		t.Fatal("saved what cannot be read back")
	}
	b, err := store.Load("main")
	if files, _ := os.ReadDir(store.Dir); err != nil || b.Results.Results[0].Value != 1 || len(files) != len([]string{"kept", "main.json"}) {
		t.Errorf("got %v, with files %v", err, files)
	}
	if _, err := store.Load("mian"); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "it has main") {
		t.Errorf("got %v", err)
	}
}

func TestKeptSourceIsRemovedWithLastReference(t *testing.T) {
	store, project := Store{Dir: t.TempDir()}, t.TempDir()
	if err := os.WriteFile(filepath.Join(project, "run"), []byte("code"), 0o755); err != nil {
		t.Fatal(err)
	}
	hash, err := store.KeepSource(t.Context(), project, []string{"run"})
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		name, source string
		kept         bool
	}{{"a", hash, true}, {"b", hash, true}, {"a", "", true}, {"b", "", false}} {
		b := New(newResults("cpu", nil), nil)
		b.Kept.Source = step.source
		if err := store.Save(step.name, b); err != nil {
			t.Fatal(err)
		}
		restored := t.TempDir()
		err := store.RestoreSource(t.Context(), hash, restored)
		if code, _ := os.ReadFile(filepath.Join(restored, "run")); (string(code) == "code") != step.kept {
			t.Errorf("after %+v: restored %q, %v", step, code, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(readVersion1Fixture(f))
	f.Fuzz(func(t *testing.T, text string) {
		b, err := Decode(strings.NewReader(text), "b.json")
		if err != nil {
			return
		}
		// Every baseline that decodes can be compared and extended.
		bench.CompareStored(&b.Results, &b.Results, b.History.NewValueLookup(b.Host), bench.DefaultOptions())
		b.ListTrends(bench.DefaultOptions())
		if err := New(&b.Results, b).History.validate(); err != nil {
			t.Error(err)
		}
	})
}
