package pipeline

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites"
)

// fileSizeFactory is a minimal kind of suite: size = "FILE" measures the size of a file.
type fileSizeFactory struct{}

func (fileSizeFactory) Describe() suites.Descriptor {
	return suites.Descriptor{Kind: "size", SelectingKeys: []suites.Key{{Name: "size"}}}
}

func (fileSizeFactory) CreateSuites(_ context.Context, r suites.Request) ([]suites.Suite, error) {
	path := filepath.Join(r.Environment.Dir, r.Spec.Values["size"])
	return []suites.Suite{{Name: r.Spec.Name, Benchmarks: fileSizeSampler{path}}}, nil
}

// fileSizeSampler is both a bench.Suite and its bench.Session.
type fileSizeSampler struct{ path string }

func (fileSizeSampler) Cases(context.Context, time.Duration) ([]bench.Case, error) {
	return []bench.Case{{Name: "file", Exact: true}}, nil
}
func (s fileSizeSampler) Open(context.Context) (bench.Session, error) { return s, nil }
func (fileSizeSampler) Close() error                                  { return nil }

func (s fileSizeSampler) Sample(context.Context, string, int64) (bench.Sample, error) {
	content, err := os.ReadFile(s.path)
	metric := bench.Metric{Unit: "B", Kind: bench.Count}
	return bench.Sample{Measurements: []bench.Measurement{{Metric: metric, Total: float64(len(content)), Ops: 1}}}, err
}
