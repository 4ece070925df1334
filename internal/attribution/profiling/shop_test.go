package profiling_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/gotest"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/attribution"
	"github.com/org/fathom-bench/internal/attribution/profiling"
)

const shop = "example.com/shop"

// buildShop builds both sides of testdata/shop.txtar.
func buildShop(tb testing.TB) profiling.Options {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("there are no resident processes on Windows")
	}
	env := append(os.Environ(), "GOWORK=off", "SHOP_LOCK="+filepath.Join(tb.TempDir(), "lock"))
	var suites [2]bench.Suite
	var trees [2]attribution.Tree
	for side, other := range []string{"head", "base"} {
		archive, err := txtar.ParseFile("testdata/shop.txtar")
		if err != nil {
			tb.Fatal(err)
		}
		for i, file := range archive.Files {
			archive.Files[i].Data = regexp.MustCompile(`(?m)^.*// `+other+`\n`).ReplaceAll(file.Data, nil)
		}
		root, err := filepath.EvalSymlinks(tb.TempDir())
		if err != nil {
			tb.Fatal(err)
		}
		if err := txtar.Write(archive, root); err != nil {
			tb.Fatal(err)
		}
		found, err := gotest.Find(tb.Context(), gotest.Options{Root: root, Dir: root, Temp: tb.TempDir(), Env: env})
		if err != nil {
			tb.Fatal(err)
		}
		suites[side], trees[side] = found[0], attribution.Tree{Files: os.DirFS(root), Dir: root}
	}
	return profiling.Options{
		Pairs: []bench.Pair{{Name: shop, Base: suites[0], Head: suites[1]}}, Change: attribution.NewChange(trees[0], trees[1]),
		Budget: time.Hour, Timeout: time.Minute,
	}
}

// BenchmarkFindingTheFault compares the slowdowns of testdata/shop.txtar and profiles those that
// regressed. It reports how many rows have the edited function in their top three, and the longest
// profiling time of one benchmark.
func BenchmarkFindingTheFault(b *testing.B) {
	edited := map[string]string{
		"BenchmarkMoreComputing": "text.Checksum", "BenchmarkSlowLibraryCall": "text.HasNumber", "BenchmarkMoreAllocations": "text.Label",
		"BenchmarkMapGrowth": "shop.Index", "BenchmarkHelperCalledTwice": "shop.Fingerprint", "BenchmarkGenericMethod": "shop.(*Shelf).Has",
		"BenchmarkClosure": "shop.Rank", "BenchmarkConstant": "shop.Stretch", "BenchmarkMoreGarbage": "shop.Print", "BenchmarkNewHelper": "shop.Total",
		"BenchmarkSleep": "shop.Pay", "BenchmarkLock": "shop.Scan", "BenchmarkSerial": "shop.Restock",
	}
	opts := buildShop(b)
	var rows, found, first float64
	var longest time.Duration
	for b.Loop() {
		c, err := bench.Compare(b.Context(), opts.Pairs, bench.DefaultOptions())
		if err != nil || c.Verdict != bench.Fail {
			b.Fatalf("the faults did not fail the comparison: %v", err)
		}
		last := time.Now()
		opts.Progress = func(bench.Progress) { longest, last = max(longest, time.Since(last)), time.Now() }
		c = profiling.ProfileRegressions(b.Context(), c, opts)
		opts.Progress(bench.Progress{})
		for _, row := range c.Rows {
			if row.Verdict != verdict.Regressed {
				continue
			}
			rank := slices.IndexFunc(row.Cause.Functions, func(f bench.Function) bool { return f.Name == edited[row.Name] })
			b.Logf("%s, %.0f to %.0f %s, rank %d: %s %v", row.Name, *row.Base, *row.Head, row.Unit, rank+1, row.Cause.Summary, row.Cause.Lines)
			rows++
			if rank >= 0 {
				found++
			}
			if rank == 0 {
				first++
			}
		}
	}
	b.ReportMetric(rows, "rows")
	b.ReportMetric(found, "in-top-three")
	b.ReportMetric(first, "first")
	b.ReportMetric(longest.Seconds(), "s-longest")
}
